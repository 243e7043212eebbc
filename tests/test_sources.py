"""Every kind of source in every role: code runs with the user's consent, and never without."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest
from joblib.externals.loky import get_reusable_executor
from tiny_policies import BRIEF_WARM_START

import guessgym
from guessgym import GuessGymError
from guessgym.agents.models import make_model
from guessgym.envs.core.spec import GAMES
from guessgym.experiments.running import entrants

pytestmark = pytest.mark.filterwarnings("ignore:.*would go unnoticed")

CODE = """
import os, pathlib, sys

pathlib.Path(os.environ["SIGN"]).touch()

def network(setup):
    import torch

    class Net(torch.nn.Linear):
        def forward(self, observations):
            return super().forward(observations.float())

    return Net(setup.observation_space.shape[0], setup.action_count)

class Player:
    def predict(self, observations, action_masks):
        from late_neighbour import first
        return first(action_masks), None

    def answer(self, letter, families):
        return min(families)

def wrapper(env):
    return env

class Raises:
    def predict(self, *unused):
        return 1 / 0
    answer = predict

class Exits:
    def predict(self, *unused):
        sys.exit(0)
    answer = predict
"""
GAME = """
import dataclasses, os, pathlib
import gymnasium, numpy, guessgym
from sides import SIDES

pathlib.Path(os.environ["SIGN"]).touch()

@dataclasses.dataclass(frozen=True)
class DieSetup(guessgym.Setup):
    action_count = SIDES
    observation_space = gymnasium.spaces.MultiBinary(SIDES)

    def allowed(self, observations):
        return observations == 0

class Die(guessgym.Engine):
    def __init__(self, count):
        super().__init__(count, DieSetup())
        self.secret, self.tried = numpy.zeros(count, int), numpy.zeros((count, SIDES), "i1")

    def deal(self, games, options=None):
        self.secret[games], self.tried[games] = self.streams.below(SIDES, games), 0
        self.terminated[games] = self.won[games] = False

    def play(self, actions):
        live = ~self.over
        self.tried[live, actions[live]] = 1
        self.won |= live & (actions == self.secret)
        self.terminated |= self.won
        return 0.0 - live

    def observations(self):
        return self.tried.copy()

    def scores(self):
        return self.tried.sum(axis=1)

DIE = guessgym.GameSpec(name="die", env_id="tests/Die-v0", score="tries", engine=Die)
"""
TRAINING = {
    "game": "guess-who",
    "warm_start": BRIEF_WARM_START | {"steps": 32, "rounds": 1, "teacher": "greedy"},
    "validation": {"games": 4},
}


class Signs:
    """Makes the sign as it is unpickled."""

    def __reduce__(self):
        return eval, ("open(__import__('os').environ['SIGN'], 'w').close() or (lambda env: env)",)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    (folder / "mine.py").write_text(CODE)
    (folder / "late_neighbour.py").write_text("def first(masks):\n    return masks.argmax(axis=1)")
    (folder / "die.py").write_text(GAME)
    (folder / "sides.py").write_text("SIDES = 6")
    (folder / "stats.pkl").write_bytes(pickle.dumps(Signs()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIGN", str(folder / "sign"))
        guessgym.train(TRAINING, folder / "plain")
        config = TRAINING | {"network": {"kind": f"{folder}/mine.py:network"}}
        guessgym.train(config, folder / "own", allow_code=True)
        model = make_model(gym.make("guessgym/GuessWho-v0"), network={"width": 4})
        model.signs = Signs()
        model.save(folder / "model.zip")
    return folder


@pytest.fixture
def sign(tmp_path, monkeypatch):
    """The file that a user's code makes as soon as it runs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGN", str(tmp_path / "sign"))
    entrants._policy.cache_clear()
    yield tmp_path / "sign"
    GAMES.pop("die", None)
    gym.registry.pop("tests/Die-v0", None)


def run(own=None, jobs=1, **study):
    plain = {"name": "s", "game": "guess-who", "episodes": 4, "reference": "greedy"}
    agents = {"mine": own} if own else {}
    config = {"agents": agents, "study": [plain | {"agents": [*agents] or ["naive"]} | study]}

    def do(**consent):
        assert not guessgym.run_experiment(config, "out", jobs=jobs, **consent).failures

    return do


def evaluate(agent="greedy", game="guess-who", **arguments):
    return lambda **consent: guessgym.evaluate(agent, game, episodes=4, **arguments, **consent)


def train(**changes):
    return lambda **consent: guessgym.train(TRAINING | changes, "out", **consent)


def train_in_a_run(**changes):
    return run({"train": TRAINING | changes, "seeds": [0]})


def make_agent(source):
    env = gym.make("guessgym/GuessWho-v0")
    return lambda **consent: guessgym.make_agent(source, env, **consent)


def taught_by(source):
    return {"warm_start": TRAINING["warm_start"] | {"teacher": source}}


SAFE = ["greedy", "plain/policy.npz"]
PLAYERS = [*SAFE, "own/policy.npz", "model.zip", "mine.py:Player"]
FILES, POLICIES = PLAYERS[1:4], PLAYERS[1:3]
WRAPPERS = ["mine.py:wrapper", "stats.pkl"]
CHEATER = {"game": "adversarial-hangman", "agents": ["unigram"], "reference": "unigram"}
DIE = {"agents": ["random"], "reference": "random"}
ROLES = {
    "make_agent": (PLAYERS, make_agent),
    "agent": (PLAYERS, evaluate),
    "opponent": (PLAYERS, lambda source: evaluate(opponent=source)),
    "wrapper": (WRAPPERS, lambda source: evaluate(wrappers=[source])),
    "host": (PLAYERS[-1:], lambda s: evaluate("unigram", "adversarial-hangman", adversary=s)),
    "game": (["die.py:DIE"], lambda source: evaluate("random", source)),
    "teacher": (PLAYERS, lambda source: train(**taught_by(source))),
    "start_from": (POLICIES, lambda source: train(start_from=source)),
    "trained opponent": (PLAYERS, lambda source: train(opponents={source: 1})),
    "network": (["mine.py:network"], lambda source: train(network={"kind": source})),
    "trained game": (["die.py:DIE"], lambda source: train(game=source, **taught_by("random"))),
    "run agent": (PLAYERS, lambda source: run(agents=[source])),
    "run policy": (FILES, lambda source: run({"policy": source})),
    "run code": (PLAYERS[-1:], lambda source: run({"code": source})),
    "run reference": (PLAYERS, lambda source: run(reference=source)),
    "run opponent": (PLAYERS, lambda source: run(env={"opponent": source})),
    "run host": (PLAYERS[-1:], lambda source: run(env={"adversary": source}, **CHEATER)),
    "run game": (["die.py:DIE"], lambda source: run(game=source, **DIE)),
    "run teacher": (PLAYERS[2:], lambda source: train_in_a_run(**taught_by(source))),
    "run start_from": (POLICIES, lambda source: train_in_a_run(start_from=source)),
}


@pytest.mark.parametrize(
    ("role", "source"), [(role, source) for role in ROLES for source in ROLES[role][0]]
)
def test_code_runs_with_consent_and_never_without(folder, sign, role, source):
    do = ROLES[role][1](source if source == "greedy" else f"{folder}/{source}")
    if source in SAFE:
        do()
        return
    path = list(sys.path)
    for attempt in ("beginning", "resuming"):
        with pytest.raises(GuessGymError, match="--allow-code"):
            do()
        assert not sign.exists()
        do(allow_code=True)
        assert sign.exists() or attempt == "resuming"
        sign.unlink(missing_ok=True)
    assert sys.path == path


def test_consent_to_pickles_is_for_models_alone(folder, sign):
    evaluate(folder / "model.zip")(allow_pickle=True)
    for source in ("own/policy.npz", "mine.py:Player"):
        with pytest.raises(GuessGymError, match="--allow-code"):
            evaluate(f"{folder}/{source}")(allow_pickle=True)


def test_an_environment_runs_no_code_and_says_what_does(folder, sign):
    with pytest.raises(GuessGymError, match="make_agent"):
        gym.make("guessgym/GuessWho-v0", opponent=f"{folder}/own/policy.npz")
    assert not sign.exists()


def test_a_game_and_a_player_from_files_reach_workers_and_a_change_is_noticed(folder, sign):
    for name in ("die.py", "sides.py", "mine.py", "late_neighbour.py"):
        Path(name).write_bytes((folder / name).read_bytes())
    do = run({"code": "mine.py:Player"}, jobs=2, game="die.py:DIE", reference="random")
    get_reusable_executor().shutdown()  # An earlier test's workers would lack this test's sign.
    try:
        do(allow_code=True)
    finally:  # These workers would keep it.
        get_reusable_executor().shutdown()
    Path("sides.py").write_text("SIDES = 8")
    with pytest.raises(GuessGymError, match=r"sides\.py"):
        do(allow_code=True)


@pytest.mark.parametrize(("name", "text"), [("Raises", "return 1 / 0"), ("Exits", "sys.exit(0)")])
def test_a_player_that_fails_is_reported_with_its_own_line(folder, sign, cli, name, text):
    source, number = f"{folder}/mine.py:{name}", CODE[: CODE.index(text)].count("\n") + 1
    hosted = "adversarial-hangman", "unigram", "--set", f"adversary={source}"
    for arguments in (
        ("eval", "guess-who", source),
        ("eval", "guess-who", "naive", "--set", f"opponent={source}"),
        ("eval", *hosted, "--episodes", 2),
        ("solve", hosted[0], *hosted[2:], "--set", "length=15"),
    ):
        done = cli(*arguments, "--allow-code")
        assert done.status != 0
        assert f"line {number} of mine.py" in done.err
    study = {"name": "s", "game": "guess-who", "agents": [source], "episodes": 2}
    [failure] = guessgym.run_experiment({"study": [study]}, "out", allow_code=True).failures
    assert f"line {number} of mine.py" in failure


def test_no_audit_hook_is_installed_for_our_own_players(tmp_path):
    script = """
import sys, guessgym
hooks = []
sys.addaudithook = hooks.append
study = {"name": "s", "game": "guess-who", "agents": ["naive"], "reference": "naive", "episodes": 2}
guessgym.run_experiment({"study": [study]}, "out")
assert not hooks
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ, check=True)


def test_the_version_is_printed(cli):
    assert cli("--version")[:2] == (0, f"guessgym {guessgym.__version__}\n")
