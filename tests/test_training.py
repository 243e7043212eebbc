import json
import random
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from filelock import FileLock
from tiny_policies import (
    BRIEF_RL,
    BRIEF_WARM_START,
    NATIVE_RL,
    SMALL,
    WORDS,
    curve_of,
    random_policy,
)
from tiny_policies import training_config as config

import guessgym
from guessgym import GuessGymError
from guessgym.agents.policies.archive import read_policy
from guessgym.agents.policies.policy import Policy
from guessgym.agents.training import curve
from guessgym.agents.training.config import load_train_config
from guessgym.agents.training.environments import Batch, Environments
from guessgym.agents.training.run import train
from guessgym.agents.training.torch_network import find_device
from guessgym.agents.training.trainer import Trainer, private_globals
from guessgym.envs.core.players import Chance, chance_of
from guessgym.envs.hangman.setup import hangman_setup

ALGORITHMS = "native-ppo", "maskable-ppo", "ppo", "dqn"
write_picture = curve.write_picture


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    """Drawing would take longer than these trainings."""
    monkeypatch.setattr(curve, "write_picture", lambda *arguments: None)


LEARNING_RL = {"steps": 8_000, "rounds": 2, "envs": 64, "rollout": 4, "batch_size": 128}
LEARNING_RL |= {"learning_rate": 0.03, "gamma": 0.0}
LEARNING_WARM_START = {"steps": 8_000, "rounds": 2, "batch_size": 128, "learning_rate": 0.03}


@pytest.mark.parametrize(
    ("kind", "learning"),
    [
        ("convolution", {"warm_start": LEARNING_WARM_START}),
        ("windows", {"warm_start": LEARNING_WARM_START | {"spliced": 0.5, "analogies": 0.5}}),
        ("mlp", {"warm_start": LEARNING_WARM_START | {"teacher": "candidates"}}),
        *(("pairs", {"rl": LEARNING_RL | {"algorithm": name}}) for name in ALGORITHMS[:-1]),
        (
            "mlp",
            {"rl": LEARNING_RL | {"algorithm": "dqn", "steps": 16_000, "final_exploration": 0.5}},
        ),
    ],
    ids=["words", "made-up words", "imitation", *ALGORITHMS],
)
def test_a_short_training_learns_to_read_the_board(tmp_path, kind, learning):
    policy = train(config(network={"kind": kind, "width": 16, "rows": 4096}, **learning), tmp_path)
    learned, unigram = (
        guessgym.evaluate(agent, "hangman", **SMALL["hangman"]).mean_mistakes
        for agent in (policy, "unigram")
    )
    figures = [float(row["mean_mistakes"]) for row in curve_of(tmp_path)]
    assert learned < unigram - 1 < figures[0]
    assert learned == pytest.approx(min(figures), abs=1e-3)


def test_guess_who_learns_to_split(tmp_path):
    rl = {"steps": 20_000, "rounds": 2, "envs": 64, "rollout": 8, "learning_rate": 0.01}
    rl["algorithm"] = "native-ppo"
    policy = train(config("guess-who", env={"opponent": "none"}, rl=rl), tmp_path)
    assert guessgym.evaluate(policy, "guess-who", opponent=None).mean_questions < 5.2
    assert float(curve_of(tmp_path)[0]["mean_questions"]) > 6


@pytest.mark.parametrize(
    ("settings", "stops"),
    [
        (config(warm_start=BRIEF_WARM_START, rl=BRIEF_RL), [10, 700, 1290, 1400]),
        (config("adversarial-hangman", rl=BRIEF_RL | {"algorithm": "dqn"}), [140]),
        (
            config(
                "guess-who",
                opponents={"self": 2, "naive": 1},
                warm_start=BRIEF_WARM_START | {"steps": 64},
                rl=BRIEF_RL | {"algorithm": "ppo"},
            ),
            [40, 200],
        ),
        (config("guess-who", opponents=["self", "naive"], rl=NATIVE_RL), [140]),
    ],
    ids=["words and maskable-ppo", "dqn", "imitation and self-play", "native-ppo"],
)
def test_an_interrupted_training_ends_as_an_unbroken_one(tmp_path, settings, stops):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    train(settings, whole)
    for stop in stops:

        def interrupt(done, total, stop=stop):
            if done >= stop:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            train(settings, broken, interrupt)
        assert not (broken / "policy.npz").exists()
    steps = []
    train(settings, broken, lambda done, total: steps.append(done))
    assert steps[0] > steps[-1] / 2
    last_states = [
        torch.load(folder / "checkpoint.pt")["states"]["rl"] for folder in (whole, broken)
    ]
    torch.testing.assert_close(*(state["policy"] for state in last_states), rtol=0, atol=0)
    np.testing.assert_equal(*(read_policy(f / "policy.npz").weights for f in (whole, broken)))
    assert len(curve_of(whole)) == len(curve_of(broken))


def test_results_are_never_overwritten(tmp_path):
    settings = config(rl=BRIEF_RL)
    content = train(settings, tmp_path).read_bytes()
    train(settings, tmp_path, lambda done, total: pytest.fail("it trained again"))
    with pytest.raises(GuessGymError, match="another config"):
        train(config(rl=BRIEF_RL, seed=1), tmp_path)
    with FileLock(tmp_path / ".lock"), pytest.raises(GuessGymError, match="another training is"):
        train(settings, tmp_path)
    checkpoint = tmp_path / "checkpoint.pt"
    checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    with pytest.raises(GuessGymError, match="damaged"):
        train(settings, tmp_path)
    torch.save({"version": 99}, checkpoint)
    with pytest.raises(GuessGymError, match="newer"):
        train(settings, tmp_path)
    checkpoint.unlink()
    with pytest.raises(GuessGymError, match="no checkpoint"):
        train(settings, tmp_path)
    assert (tmp_path / "policy.npz").read_bytes() == content


def test_a_folder_is_refused_once_a_policy_that_the_config_names_has_changed(tmp_path):
    def base(seed):
        return train(config("guess-who", rl=BRIEF_RL, seed=seed), tmp_path / str(seed))

    first, second = base(1), base(2)
    settings = {"game": "guess-who", "opponents": [str(first), str(second)], "rl": BRIEF_RL}
    policy = train(settings, tmp_path / "out")
    assert len(read_policy(policy).metadata.settings["opponents"]) == 2
    (tmp_path / "out/curve.csv").unlink()
    train(settings, tmp_path / "out")
    assert len(curve_of(tmp_path / "out")) == 4
    second.write_bytes(first.read_bytes())
    with pytest.raises(GuessGymError, match="another config or other data"):
        train(settings, tmp_path / "out")


def test_the_callers_random_generators_are_left_alone(tmp_path):
    def states():
        return random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()  # noqa: NPY002

    before = states()
    train(config(rl=BRIEF_RL), tmp_path)
    np.testing.assert_equal(states(), before)


def test_a_gpu_is_taken_only_where_it_works_and_computes_in_full_precision(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert find_device("auto").type != "cuda"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.random, "fork_rng", lambda *given, **named: nullcontext())
    cudnn = torch.backends.cudnn
    with private_globals(1, "auto"):
        assert not cudnn.allow_tf32
        cudnn.deterministic = True  # As stable-baselines3 does.
    assert (cudnn.allow_tf32, cudnn.deterministic) == (True, False)


def test_test_and_validation_words_stay_out_of_training():
    setup = hangman_setup(WORDS, test_size=8)
    env = {"words": WORDS, "test_size": 8, "hard_words": setup.pool.words, "hard_rate": 0.5}
    envs = Environments(config(env=env, validation={"words": 5}))
    judged = set()

    class Spy:
        def predict(self, observations):
            judged.add(len(observations))
            return np.zeros(len(observations), int), None

    envs.validate(Spy())
    (training,) = envs.batches(1)
    assert set(training.words) < set(setup.pool.words)
    assert (len(training.words), max(judged)) == (len(WORDS) - 8 - 5, 5)


@pytest.mark.parametrize("held_out", [0, 12])
def test_validation_and_training_follow_the_weights_of_words(tmp_path, held_out):
    weights = {word: 1 + number**2 for number, word in enumerate(WORDS)}
    env = SMALL["hangman"] | {"word_weights": weights}
    settings = config(env=env, validation={"words": held_out}, warm_start=BRIEF_WARM_START)
    policy = train(settings, tmp_path)
    trained_on = Environments(settings).batches(1)[0].words
    judged = {word: weights[word] for word in WORDS if not held_out or word not in trained_on}
    only = SMALL["hangman"] | {"words": list(judged)}
    result = guessgym.evaluate(policy, "hangman", **only, word_weights=judged)
    even = guessgym.evaluate(policy, "hangman", **only)
    best = min(float(row["mean_mistakes"]) for row in curve_of(tmp_path)[1:])
    assert len(judged) == (held_out or len(WORDS))
    assert best == pytest.approx(result.mean_mistakes, abs=1e-3) != even.mean_mistakes
    assert WORDS[0] not in read_policy(policy).metadata.model_dump_json()


@pytest.mark.parametrize(
    ("game", "changes", "expected"),
    [
        ("guess-who", {"opponents": ["self", "naive"]}, ["naive"]),
        ("guess-who", {"env": {"opponent": None}}, []),
        ("guess-who-boards", {"opponents": ["self"]}, ["greedy"]),
        ("adversarial-hangman", {}, ["largest-family"]),
        ("hangman", {}, []),
    ],
)
def test_a_policy_says_whom_its_best_round_was_chosen_against(tmp_path, game, changes, expected):
    policy = train(config(game, rl=NATIVE_RL | {"rounds": 1}, **changes), tmp_path)
    metadata = read_policy(policy).metadata
    assert metadata.chosen_against == expected
    assert all(name in metadata.validated_on for name in expected)
    assert metadata.sampled == ("self" in changes.get("opponents", ()))


SMALL_BOARD = {"board": "random:characters=8,traits=6,seed=1"}


def test_self_play_samples_on_both_sides_and_keeps_its_safest_round(tmp_path):
    changes = {"rl.steps": 40_000, "rl.rounds": 3, "rl.envs": 256, "rl.batch_size": 512}
    settings = load_train_config("guess-who-self", changes | {"env": SMALL_BOARD})
    policy = train(settings, tmp_path)
    start, *rounds = (float(row["win_rate"]) for row in curve_of(tmp_path))
    review = guessgym.review(policy, "guess-who", episodes=8, **SMALL_BOARD)
    assert review.worst_case_exact
    assert review.worst_case == pytest.approx(max(rounds), abs=1e-4)
    assert review.worst_case > start + 0.03
    assert read_policy(policy).metadata.chosen_against == ["its hardest opponent"]
    (copies,) = Trainer(settings).phases[0].next_batches()
    assert chance_of(copies.opponent) is Chance.STATED


def test_a_policy_that_sees_its_character_is_judged_by_a_real_opponent():
    game = {"env": SMALL_BOARD, "validation": {}}
    envs = Environments(config("guess-who", opponents=["self"], **game))
    policy = Policy(envs.setup, random_policy(envs.setup, "guess-who"))
    policy.sampled = True
    usual = Environments(config("guess-who", **game)).validate(policy)
    assert envs.validate(policy)["win_rate"] < usual["win_rate"]


def test_a_curve_that_another_program_holds_open_costs_no_round(tmp_path, monkeypatch):
    def held_open(*arguments):
        raise PermissionError

    settings = config(rl=NATIVE_RL)
    with monkeypatch.context() as patch:
        patch.setattr(curve, "write_table", held_open)
        with pytest.raises(PermissionError):
            train(settings, tmp_path)
    train(settings, tmp_path, lambda done, total: pytest.fail("it trained again"))
    assert len(curve_of(tmp_path)) == 4


def test_opponents_get_their_shares_of_the_games():
    envs = Environments(config("guess-who", opponents={"greedy": 2, "binary-search": 1, "self": 1}))
    copies = [guessgym.make_agent("naive", envs.batches(1)[0]) for _ in range(2)]
    shares = [(type(env.opponent).__name__, env.num_envs) for env in envs.batches(16, copies)]
    assert shares == [("Greedy", 8), ("BinarySearch", 4), ("Naive", 2), ("Naive", 2)]


def test_any_shares_are_played_on_different_deals_or_refused():
    generator, refused = np.random.default_rng(0), 0
    drawn = [(generator.integers(1, 40, 3).tolist(), count) for count in range(8, 20)]
    for shares, count in [((3, 1), 64), ((999, 1), 256), ((0.9, 0.1), 10), *drawn]:
        opponents = dict(zip(("greedy", "naive", "random"), shares, strict=False))
        settings = config("guess-who", opponents=opponents, rl=NATIVE_RL | {"envs": count})
        quotas = np.array(shares) / sum(shares) * count
        if quotas.min() < 1:
            with pytest.raises(GuessGymError, match=r"rl\.envs to at least"):
                Trainer(settings)
            refused += 1
            continue
        engines = Batch(Trainer(settings).phases[0].next_batches(), seed=7).engines
        assert (abs([engine.count for engine in engines] - quotas) < 1).all()
        streams = [
            engine.streams.uniform(np.arange(engine.count)) for engine in engines for _ in "123"
        ]
        assert len(np.unique(np.concatenate(streams))) == 3 * count
    assert 1 < refused < 8


def test_training_on_from_a_policy_keeps_its_weights_and_history(tmp_path):
    first = train(config(warm_start=BRIEF_WARM_START, bfloat16=True), tmp_path / "first")
    env = {"words": ["new", "words"], "split": "all"}
    rl = BRIEF_RL | {"learning_rate": 1e-9}
    second = train(config(env=env, network=None, start_from=str(first), rl=rl), tmp_path / "second")
    before, after = read_policy(first), read_policy(second)
    assert after.metadata.method == "warm start (words), then maskable-ppo"
    assert after.metadata.temperature == before.metadata.temperature == 0.1
    assert len(after.seen) == len(WORDS) + 2
    np.testing.assert_allclose(after.weights["out_weight"], before.weights["out_weight"], atol=1e-6)
    assert str(tmp_path) not in after.metadata.model_dump_json()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"env": {"lifes": 3}}, "lifes"),
        ({"env": {"num_envs": 3}}, "num_envs"),
        ({"network": {"kind": "splits"}}, "does not fit"),
        ({"warm_start": {"teacher": "bigarm"}}, "bigram"),
        ({"validation": {"words": 48}}, "validation.words"),
        (
            {
                "env": {"words": [chr(0x4E00 + n) for n in range(101)]},
                "network": {"kind": "pairs"},
            },
            "at most 100 letters",
        ),
        ({"device": "cuda:63"}, "finds no device 'cuda:63'"),
        ({"network": {"kind": "mine.py:Net"}}, "allow-code"),
        ({"warm_start": {"teacher": "mine.py:Teacher"}}, "allow-code"),
        ({"game": "adversarial-hangman", "opponents": ["mine.py:Host"]}, "allow-code"),
        ({"game": "adversarial-hangman", "opponents": ["self"]}, "against itself"),
        ({"game": "guess-who", "validation": {"words": 3}}, "no words"),
    ],
)
def test_a_mistake_is_found_before_anything_is_written(tmp_path, changes, message):
    with pytest.raises(GuessGymError, match=message):
        train(config(**changes), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_command(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(curve, "write_picture", write_picture)
    (tmp_path / "words.txt").write_text("\n".join(WORDS))
    path, out = tmp_path / "tiny.toml", tmp_path / "out"
    path.write_text('game = "hangman"\nenv.words = "words.txt"\nwarm_start.steps = 512')
    finished = cli("train", path, "--out", out, "--seed", 5)
    assert finished.status == 0
    assert "mean mistakes" in finished.out
    assert "words=words.txt, split=4 words held out of train, lives=6" in finished.out
    assert "512 of 512" in finished.err
    assert (out / "curve.png").read_bytes().startswith(b"\x89PNG")
    summary = json.loads(cli("train", path, "--out", out, "--seed", 5, "--json").out)
    assert (summary["seed"], summary["method"]) == (5, "warm start (words)")
    assert cli("eval", "hangman", summary["policy"], "--set", "length=1").status == 0
    changes = "--set", "warm_start.steps=1024", "--set", f"env.words={tmp_path / 'words.txt'}"
    assert "1,024 of 1,024" in cli("train", path, "--out", out, "--seed", 5, *changes).err
    assert "did you mean 'steps'" in cli("train", path, "--out", out, "--set", "rl.step=1").err
    assert cli("train", "hangmen", "--out", out).status == 2
