"""The words, hosts, settings and users' code that go into a training."""

import shutil

import numpy as np
import pytest
from tiny_policies import BRIEF_RL, BRIEF_WARM_START, NATIVE_RL, SMALL, WORDS, batch, curve_of
from tiny_policies import training_config as config

import guessgym
from guessgym import GuessGymError, train
from guessgym.agents.loading.consent import consenting
from guessgym.agents.policies.metadata import fingerprints
from guessgym.agents.training import curve
from guessgym.agents.training.environments import Environments
from guessgym.agents.training.trainer import Trainer
from guessgym.envs.hangman.engine import HangmanEngine
from guessgym.envs.hangman.setup import hangman_setup
from guessgym.envs.hangman.words import decode

LETTERS = hangman_setup(WORDS).alphabet
CODE = """
import numpy as np
from torch import nn
from sizes import HIDDEN

class Net(nn.Module):
    def __init__(self, setup):
        super().__init__()
        self.metadata = nn.Embedding(setup.action_count + 2, HIDDEN)
        self.norm, self.out = nn.BatchNorm1d(3 * HIDDEN), nn.Linear(3 * HIDDEN, setup.action_count)

    def forward(self, observations):
        return self.out(self.norm(self.metadata(observations[:, :3]).flatten(1)).relu())

def Narrow(setup):
    return nn.Sequential(nn.Embedding(99, 2), nn.Flatten())

class Last:
    def __init__(self, setup):
        self.setup = setup

    def predict(self, observations):
        return self.setup.allowed(observations).cumsum(1).argmax(1), None

    def answer(self, letter, families):
        return max(families)
"""


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr(curve, "write_picture", lambda *arguments: None)


@pytest.fixture
def code(tmp_path):
    (folder := tmp_path / "code").mkdir()
    (folder / "sizes.py").write_text("HIDDEN = 16")
    (folder / "mine.py").write_text(CODE)
    return folder / "mine.py"


def test_the_users_module_learns_and_travels_in_the_policy(tmp_path, code):
    warm_start = {"steps": 8000, "rounds": 1, "batch_size": 128, "learning_rate": 0.03}
    rl = BRIEF_RL | {"learning_rate": 1e-4, "rounds": 1}
    settings = config(network={"kind": f"{code}:Net"}, warm_start=warm_start, rl=rl)
    policy = train(settings, tmp_path / "out", allow_code=True)
    with pytest.raises(GuessGymError, match="Narrow must give scores of shape"):
        train(config(network={"kind": f"{code}:Narrow"}), tmp_path / "other", allow_code=True)
    shutil.rmtree(code.parent)
    with pytest.raises(GuessGymError, match=r"mine\.py:Net.*allow-code"):
        guessgym.evaluate(policy, "hangman", **SMALL["hangman"])
    learned, unigram = (
        guessgym.evaluate(agent, "hangman", allow_code=True, **SMALL["hangman"]).mean_mistakes
        for agent in (policy, "unigram")
    )
    assert learned < unigram - 1
    settings = config(network=None, start_from=str(policy), rl=NATIVE_RL)
    assert train(settings, tmp_path / "on", allow_code=True).exists()


@pytest.mark.parametrize("game", ["guess-who", "adversarial-hangman"])
def test_code_is_a_teacher_and_the_other_side(tmp_path, code, game):
    warm_start = {"teacher": f"{code}:Last", "steps": 640, "batch_size": 16, "learning_rate": 0.1}
    settings = config(
        game,
        network={"kind": "mlp", "width": 8, "depth": 1},
        opponents=[f"{code}:Last"],
        warm_start=warm_start | {"rounds": 1},
    )
    policy, env = train(settings, tmp_path / "out", allow_code=True), batch(game, 1)
    opening = guessgym.make_agent(policy, env).predict(env.reset(seed=0)[0])[0]
    assert opening == env.setup.action_count - 1
    with consenting(code=True):
        other_side = Environments(settings).batches(1)[0].engine.other_side()
    assert "Last" in [type(each).__name__ for each in other_side.values()]
    code.with_name("sizes.py").write_text("HIDDEN = 17")
    with pytest.raises(GuessGymError, match="other data"):
        train(settings, tmp_path / "out", allow_code=True)


def test_hosts_get_their_shares_of_the_games():
    envs = Environments(config("adversarial-hangman", opponents={"largest-family": 3, "dodge": 1}))
    shares = [(env.engine.adversary, env.num_envs) for env in envs.batches(16)]
    assert shares == [("largest-family", 12), ("dodge", 4)]


def test_a_student_inherits_the_words_of_a_policy_that_teaches_it(tmp_path):
    def student(teacher, name, **env):
        warm_start = BRIEF_WARM_START | {"steps": 16, "teacher": teacher}
        settings = config(env={"split": "all"} | env, warm_start=warm_start)
        return train(settings, tmp_path / name)

    first = student("candidates", "first", words=[*WORDS, "longer"], length=6)
    second = student(str(first), "second", words=["other", "words"])
    assert set(np.load(second)["seen"]) == set(fingerprints(["longer", "other", "words"]))


@pytest.mark.parametrize(("split", "trained", "judged"), [("all", 48, 48), ("train", 40, 4)])
def test_known_words_are_all_trained_on_and_seen_lists_those_met(
    monkeypatch, tmp_path, split, trained, judged
):
    env = {"words": WORDS, "split": split}
    settings = config(env=env, validation={}, warm_start=BRIEF_WARM_START | {"batch_size": 64})
    policy = train(settings, tmp_path)
    met = set(words_dealt(monkeypatch, settings))
    assert len(met) == trained
    assert set(np.load(policy)["seen"]) == set(fingerprints(met))
    words = hangman_setup(**env).pool.words
    validated = [word for word in words if split == "all" or word not in met]
    result = guessgym.evaluate(policy, "hangman", words=validated, split="all", alphabet=LETTERS)
    best = min(float(row["mean_mistakes"]) for row in curve_of(tmp_path)[1:])
    assert (result.episodes, result.mean_mistakes) == (judged, pytest.approx(best, abs=1e-3))


def words_dealt(monkeypatch, settings):
    dealt, deal = [], HangmanEngine.deal_codes

    def spy(engine, games, codes, rows):
        dealt.extend(decode(word, engine.setup.alphabet) for word in codes[rows])
        deal(engine, games, codes, rows)

    phases = Trainer(settings).phases
    monkeypatch.setattr(HangmanEngine, "deal_codes", spy)
    for phase in phases:
        phase.run_round(0, phase.stride, 0, lambda done: None)
    return dealt


@pytest.mark.parametrize("game", ["hangman", "adversarial-hangman"])
def test_the_warm_start_draws_hard_words_at_their_rate(monkeypatch, game):
    env = SMALL[game] | {"hard_words": ["bad"], "hard_rate": 0.5}
    dealt = words_dealt(monkeypatch, config(game, env=env, warm_start=BRIEF_WARM_START))
    assert dealt.count("bad") / len(dealt) == pytest.approx(0.51, abs=0.1)


@pytest.mark.parametrize("held_out", [0, 5])
@pytest.mark.filterwarnings("ignore:.*test_words are in words too")
def test_test_words_never_reach_a_training(monkeypatch, tmp_path, held_out):
    env = {"words": WORDS[:30], "test_words": WORDS[20:]}
    warm_start = BRIEF_WARM_START | {"spliced": 0.5, "steps": 16}
    settings = config(env=env, validation={"words": held_out}, warm_start=warm_start, rl=NATIVE_RL)
    assert guessgym.evaluate(train(settings, tmp_path), "hangman", **env).seen_test_words == 0
    dealt = set(words_dealt(monkeypatch, settings))
    assert len(dealt) > 10
    assert dealt.isdisjoint(WORDS[20:])


def test_the_algorithms_usual_settings_reach_them(tmp_path):
    def model(**rl):
        return Trainer(config(rl=BRIEF_RL | rl)).phases[0]._model

    ppo = model(clip_range=0.1, value_weight=0.3, max_grad_norm=2)
    assert (ppo.clip_range(1), ppo.vf_coef, ppo.max_grad_norm) == (0.1, 0.3, 2)
    dqn = model(algorithm="dqn", buffer_size=64, target_update=99)
    assert (dqn.buffer_size, dqn.target_update_interval) == (64, 99)
    for clip_range in (0.001, 1):
        train(config(rl=NATIVE_RL | {"clip_range": clip_range}), tmp_path / str(clip_range))
    assert len({curve_of(folder)[-1]["policy_loss"] for folder in tmp_path.iterdir()}) == 2


def test_analogies_come_from_the_training_words(monkeypatch):
    stems = [word + "k" for word in WORDS[:12]]
    words = [stem + ending for stem in stems for ending in ("", "ed", "ing")][:-1]
    warm_start = BRIEF_WARM_START | {"analogies": 1, "batch_size": 256}
    settings = config(env={"words": words, "split": "all"}, warm_start=warm_start)
    dealt = words_dealt(monkeypatch, settings)
    assert set(dealt) - set(words) == {stems[-1] + "ing"}
    assert dealt.count(stems[-1] + "ing") < len(dealt) / 5
