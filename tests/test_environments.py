"""What every registered id owes to Gymnasium and stable-baselines3."""

import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as vector_wrappers

from guessgym import GuessGymError

IDS = [env_id for env_id in gym.registry if env_id.startswith("guessgym/")]
SWEEP = [(env_id, {}) for env_id in IDS] + [
    ("guessgym/AdversarialHangman-v0", {"ghost": True, "transparent": True, "length": 4}),
    ("guessgym/GuessWho-v0", {"opponent": "naive", "rules": "official"}),
    ("guessgym/GuessWho-v0", {"opponent": None}),
]


def trace(env, steps=60):
    generator = np.random.default_rng(0)
    seen = []
    for _ in range(steps):
        seen.append(env.step(generator.integers(env.action_space.n)))
        if seen[-1][2] or seen[-1][3]:
            seen.append(env.reset())
    return seen


def test_four_ids_are_registered():
    assert len(IDS) == 4


@pytest.mark.parametrize(("env_id", "arguments"), SWEEP)
def test_checkers_determinism_and_pickling(env_id, arguments):
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        env = gym.make(env_id, **arguments)
        check_env(env.unwrapped)
        check_for_sb3(env, skip_render_check=False)
        twin, other = gym.make(env_id, **arguments), gym.make(env_id, **arguments)
        for each, seed in ((env, 3), (twin, 3), (other, 4)):
            each.reset(seed=seed)
        copies = [twin, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        expected = trace(env)
        for each in copies:
            assert data_equivalence(trace(each), expected, exact=True)
        assert not data_equivalence(trace(other), expected, exact=True)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(("env_id", "arguments"), SWEEP)
def test_a_batch_plays_as_gymnasiums_own_vector_of_singles(env_id, arguments, mode):
    native = gym.make_vec(env_id, 5, autoreset_mode=mode, **arguments)
    looped = gym.make_vec(env_id, 5, "sync", {"autoreset_mode": mode}, **arguments)
    assert native.observation_space == looped.observation_space
    assert np.array_equal(native.reset(seed=9)[0], looped.reset(seed=9)[0])
    native = pickle.loads(pickle.dumps(native))
    native.action_space.seed(0)
    for _ in range(80):
        actions = native.action_space.sample()
        *ours, our_info = native.step(actions)
        *theirs, their_info = looped.step(actions)
        assert data_equivalence(ours, theirs, exact=True)
        for key in [key for key in our_info if key[0] != "_" and key != "final_info"]:
            present = our_info[f"_{key}"]
            assert present.tolist() == list(their_info.get(f"_{key}", [False] * 5))
            for game in np.flatnonzero(present):
                assert np.array_equal(our_info[key][game], their_info[key][game])


@pytest.mark.parametrize("env_id", IDS)
def test_without_autoreset_a_finished_game_waits_for_a_partial_reset(env_id):
    envs = gym.make_vec(env_id, 4, autoreset_mode="Disabled")
    envs.reset(seed=0)
    for _ in range(50):
        last, _, terminated, _, _ = envs.step([0] * 4)
    still, rewards, terminated, _, _ = envs.step([1] * 4)
    assert terminated.all()
    assert not rewards.any()
    assert np.array_equal(still, last)
    chosen = np.array([True, False, True, False])
    fresh, _ = envs.reset(options={"reset_mask": chosen})
    assert (fresh != last).any(axis=1).tolist() == chosen.tolist()


@pytest.mark.parametrize("env_id", IDS)
def test_gymnasiums_vector_wrappers_accept_a_batch(env_id):
    envs = vector_wrappers.FlattenObservation(gym.make_vec(env_id, 3))
    envs = vector_wrappers.RecordEpisodeStatistics(envs)
    envs.reset(seed=0)
    infos = [envs.step(np.zeros(3, np.uint8))[4] for _ in range(30)]
    assert any("episode" in info for info in infos)


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("action", [-1, 99, 2**63, 1.0, "e", None, True, [0, 1]])
def test_a_bad_action_raises_and_changes_nothing(env_id, action):
    env = gym.make(env_id).unwrapped
    before, _ = env.reset(seed=0)
    with pytest.raises(GuessGymError, match="action"):
        env.step(action)
    assert np.array_equal(env.engine.observations()[0], before)
    assert env.step(np.array(0))[4]["action_mask"][0] == 0


@pytest.mark.parametrize("env_id", IDS)
def test_a_step_before_reset_is_refused(env_id):
    with pytest.raises(gym.error.ResetNeeded):
        gym.make_vec(env_id, 2).step([0, 0])


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("Hangman-v0", {"lifes": 3}, "'lifes'.*did you mean 'lives'"),
        ("Hangman-v0", {"split": "dev"}, "split 'dev'"),
        ("Hangman-v0", {"lives": 0}, "lives"),
        ("Hangman-v0", {"lives": 27}, "lives .* 1 to 26"),
        ("Hangman-v0", {"reward": "points"}, "reward 'points'"),
        ("Hangman-v0", {"length": 31}, "no word in play has length 31"),
        ("Hangman-v0", {"length": (5, 3)}, "length"),
        ("Hangman-v0", {"length": "5"}, "length"),
        ("Hangman-v0", {"test_size": 10**6}, "test_size"),
        ("Hangman-v0", {"words": ["cat"], "split": "test"}, "test split .* empty"),
        ("Hangman-v0", {"hard_rate": 0.5}, "hard_words"),
        ("Hangman-v0", {"hard_words": ["swallowing"]}, "'train': 'swallowing'"),
        ("AdversarialHangman-v0", {"adversary": "evil"}, "adversary 'evil'"),
        ("AdversarialHangman-v0", {"cheat": "no"}, "cheat must be true or false"),
        ("AdversarialHangman-v0", {"cheat_threshold": -1}, "cheat_threshold"),
        ("GuessWho-v0", {"rules": "house"}, "rules 'house'"),
        ("GuessWho-v0", {"opponent": "gredy"}, "opponent 'gredy'.*'greedy'"),
        ("GuessWho-v0", {"opponent": 3}, "predict"),
        ("GuessWho-v0", {"opponent": "best-response"}, "best-response"),
    ],
)
def test_a_bad_argument_is_named(name, arguments, named):
    for make in (gym.make, gym.make_vec):
        with pytest.raises(GuessGymError, match=named):
            make(f"guessgym/{name}", **arguments)
