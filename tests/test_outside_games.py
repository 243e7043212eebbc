"""A game and an agent that a user's script registers. examples/mastermind tests entry points."""

import ast
import pickle
from dataclasses import dataclass
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import guessgym
from guessgym.envs.core.spec import GAMES
from guessgym.experiments.config import load_experiment
from guessgym.experiments.running.schedule import Schedule

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Dice(guessgym.Setup):
    action_count = 4
    observation_space = gym.spaces.MultiDiscrete([4])


class Copying(guessgym.Engine):
    """One move: three points for naming the number shown."""

    def __init__(self, count, *, points=3):
        super().__init__(count, Dice())
        self.shown, self.points = np.zeros(count, np.int64), points

    def deal(self, games, options=None):
        self.shown[games] = self.streams.below(4, games)
        self.terminated[games] = self.won[games] = False

    def play(self, actions):
        right = ~self.over & (actions == self.shown)
        self.won |= right
        self.terminated[:] = True
        return right * float(self.points)

    def observations(self):
        return self.shown[:, None].copy()

    def scores(self):
        return self.won * self.points


class Copier(guessgym.Agent):
    def choose(self, observations):
        return observations[:, 0]


class Zero(guessgym.Agent):
    def choose(self, observations):
        return np.zeros(len(observations), np.int64)


def forget(spec):
    del GAMES[spec.name], gym.registry[spec.env_id]


@pytest.fixture
def copying():
    spec = guessgym.GameSpec(
        name="copying",
        env_id="test/Copying-v0",
        score="points",
        higher_is_better=True,
        engine=Copying,
        agents={"copier": Copier},
    )
    guessgym.register_game(spec)
    guessgym.register_agent("copying", "zero", Zero)
    yield spec
    forget(spec)


def test_it_is_played_and_scored_under_its_own_names(copying):
    result = guessgym.evaluate("copier", "test/Copying-v0", episodes=9, points=5)
    assert (result.mean_points, result.mean_mistakes) == (5, None)
    env = gym.make("test/Copying-v0")
    shown, _ = env.reset(seed=0)
    assert env.step(shown[0])[4]["points"] == 3


def test_an_experiment_needs_no_reference_and_no_picture(copying, tmp_path):
    (tmp_path / "c.toml").write_text(
        '[[study]]\nname = "s"\ngame = "copying"\nagents = ["zero", "copier"]\nepisodes = 400'
    )
    run = guessgym.run_experiment(tmp_path / "c.toml", tmp_path / "run")
    points = {row["agent"]: row["mean_points"] for row in run.results}
    assert points == {"zero": pytest.approx(0.75, abs=0.2), "copier": 3}
    assert "mean points" in (run.folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("game", list(GAMES))
def test_our_games_keep_the_contract(game):
    guessgym.check_game(game)


class Listed(Copying):
    def case_count(self):
        return 4

    def case_options(self, cases):
        return {"number": list(cases)}


class Honest(Listed):
    def deal(self, games, options=None):
        super().deal(games)
        self.shown[games] = (options or {}).get("number", self.shown[games])


class CountsOn(Honest):
    def play(self, actions):
        self.won |= actions == self.shown
        return super().play(actions)


class GlobalChance(Copying):
    def deal(self, games, options=None):
        super().deal(games)
        self.shown[games] = np.random.default_rng().integers(4, size=len(games))


class DealsAll(Copying):
    def deal(self, games, options=None):
        super().deal(np.arange(self.count))


class KeepsWins(Copying):
    def deal(self, games, options=None):
        self.shown[games], self.terminated[games] = self.streams.below(4, games), False


class SharesItsArray(Copying):
    def observations(self):
        return self.shown[:, None]


class LeavesTheSpace(Copying):
    def observations(self):
        return self.shown[:, None] + 1


class Endless(Copying):
    def play(self, actions):
        return np.zeros(self.count)


class Starts(Copying):
    """A hidden bonus point, which a position does not show."""

    def __init__(self, count):
        super().__init__(count)
        self.bonus = np.zeros(count, np.int64)

    def deal(self, games, options=None):
        super().deal(games)
        self.bonus[games] = self.streams.below(2, games)

    def deal_positions(self, games, positions):
        self.deal(games)
        self.shown[games] = positions[:, 0]

    def scores(self):
        return super().scores() + self.bonus


class IgnoresThePosition(Starts):
    def deal_positions(self, games, positions):
        self.deal(games)


class KeepsTheSecret(Starts):
    def deal_positions(self, games, positions):
        Copying.deal(self, games)
        self.shown[games] = positions[:, 0]


def described(engine):
    return guessgym.GameSpec(name="other", env_id="test/Other-v0", score="points", engine=engine)


@pytest.mark.parametrize(
    ("engine", "message"),
    [
        (Listed, "honour the options"),
        (CountsOn, "must ignore actions"),
        (GlobalChance, "come from streams"),
        (DealsAll, "leave the other games"),
        (KeepsWins, "afresh"),
        (SharesItsArray, "new array"),
        (LeavesTheSpace, "observation_space"),
        (Endless, "must end"),
        (IgnoresThePosition, "show the positions given"),
        (KeepsTheSecret, "keep nothing of its last"),
    ],
)
def test_a_broken_contract_is_named(engine, message, monkeypatch):
    monkeypatch.setattr("guessgym.experiments.checker._MOST_TURNS", 20)
    with pytest.raises(guessgym.GuessGymError, match=message):
        guessgym.check_game(described(engine))
    guessgym.check_game(described(Honest))
    assert "other" not in GAMES


def test_a_game_starts_at_a_position_if_its_engine_can():
    guessgym.check_game(described(Starts))
    for engine, expected in (Starts, [3]), (Copying, None):
        guessgym.register_game(spec := described(engine))
        env = gym.make(spec.env_id)
        forget(spec)
        if expected:
            assert env.reset(seed=0, options={"position": [3]})[0].tolist() == expected
        else:
            with pytest.raises(guessgym.GuessGymError, match="no way to start at a position"):
                env.reset(options={"position": [3]})


@pytest.mark.parametrize("engine", [Listed, CountsOn])
def test_a_game_that_would_be_scored_wrongly_is_not_scored(engine):
    guessgym.register_game(spec := described(engine))
    try:
        with pytest.raises(guessgym.GuessGymError, match="breaks the contract"):
            guessgym.evaluate("random", "other")
    finally:
        forget(spec)


def test_a_game_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr("guessgym.experiments.checker._MOST_TURNS", 20)
    monkeypatch.setattr("guessgym.experiments.ledger._MOST_MOVES", 20)
    guessgym.register_game(spec := described(Endless))
    try:
        with pytest.raises(guessgym.GuessGymError, match="not ended after 20 moves"):
            guessgym.evaluate("random", "other", episodes=2)
    finally:
        forget(spec)


def test_it_has_a_random_baseline_and_no_optimum(copying):
    result = guessgym.evaluate("random", "copying", episodes=2000)
    assert result.win_rate == pytest.approx(0.25, abs=0.03)
    with pytest.raises(guessgym.GuessGymError, match="no optimum is known in copying"):
        guessgym.review("copier", "copying", episodes=9)


def test_a_worker_learns_of_the_game_and_its_agents(copying):
    study = {"name": "s", "game": "copying", "agents": ["zero"], "episodes": 2}
    [cell] = Schedule(load_experiment({"study": [study]})).cells
    sent = pickle.dumps(cell)
    forget(copying)
    assert pickle.loads(sent).match().evaluate().episodes == 2


def test_an_environment_pickles_without_the_agents_registered_for_it(copying):
    guessgym.register_agent("copying", "unpicklable", lambda setup: Zero(setup))
    env = pickle.loads(pickle.dumps(gym.make("test/Copying-v0")))
    assert env.unwrapped.engine.game is copying


def test_what_it_lacks_is_named(copying):
    env = gym.make("test/Copying-v0", render_mode="ansi")
    env.reset()
    for attempt, message in [
        (lambda: guessgym.evaluate("copier", "copying"), "copying has no list of cases"),
        (lambda: guessgym.make_agent("unigram", env), "unknown copying agent"),
        (env.render, "copying has no text"),
        (lambda: copying.part("play"), "copying has no play part"),
        (lambda: guessgym.register_agent("copying", "zero", Zero), "already"),
        (lambda: guessgym.register_game("copying"), "takes a GameSpec"),
    ]:
        with pytest.raises(guessgym.GuessGymError, match=message):
            attempt()


@pytest.mark.parametrize("layer", ["envs/core", "agents", "experiments", "app"])
def test_shared_code_imports_no_game(layer):
    def names_a_game(text):
        return any(word in text for word in ("hangman", "guess_who", "games"))

    guilty = [
        f"{path.relative_to(ROOT)}: {node.module}"
        for path in (ROOT / layer).rglob("*.py")
        if not names_a_game(str(path.relative_to(ROOT))) and path.stem not in ONE_GAMES_OWN
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and names_a_game(node.module or "")
    ]
    assert not guilty


# An old import path, the command that shows a word list or a board, and the Hangman peer.
ONE_GAMES_OWN = ("entry_points", "hardest", "inspect_data", "lives", "sections")


@pytest.mark.parametrize("env_id", [game.env_id for game in GAMES.values()])
def test_help_explains_an_environment(env_id):
    for env in (gym.make(env_id).unwrapped, gym.make_vec(env_id)):
        assert all(f"{part}:" in env.__doc__ for part in ("Actions", "Observation", "Rewards"))
    documented = env.__doc__ + gym.make("guessgym/Hangman-v0").unwrapped.__doc__
    assert all(name in documented for name in env.engine.argument_names())
