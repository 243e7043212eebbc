"""What other libraries and NumPy hand to the single, vector and two-player forms."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test

from guessgym import GuessGymError
from guessgym.envs import guess_who, hangman
from guessgym.envs.wrappers import EvenInfo, two_players

HANGMAN = "guessgym/Hangman-v0"
GAMES = [
    (HANGMAN, {"lives": 3}),
    ("guessgym/AdversarialHangman-v0", {"lives": 5, "transparent": True, "ghost": True}),
    ("guessgym/GuessWho-v0", {"opponent": "naive"}),
]
FORMS = [lambda: gym.make(HANGMAN), lambda: gym.make_vec(HANGMAN, 2), hangman.aec_env]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(("env_id", "arguments"), GAMES)
def test_a_step_limit_acts_as_time_limit_does(env_id, arguments, mode):
    arguments = arguments | {"max_episode_steps": 4}
    native = gym.make_vec(env_id, 8, autoreset_mode=mode, **arguments)
    singles = gym.make_vec(env_id, 8, "sync", {"autoreset_mode": mode}, **arguments)
    np.testing.assert_equal(native.reset(seed=0)[0], singles.reset(seed=0)[0])
    generator, endings = np.random.default_rng(0), set()
    for _ in range(30):
        actions = generator.integers(native.single_action_space.n, size=8)
        *ours, info = native.step(actions)
        *theirs, expected = singles.step(actions)
        np.testing.assert_equal(ours, theirs)
        scored = (i.get("final_info", i).get("_is_success", False) for i in (info, expected))
        assert np.equal(*scored).all()
        endings |= set(zip(*ours[2:], strict=True))
    assert (False, True) in endings


@pytest.mark.parametrize(("env_id", "arguments"), GAMES)
def test_without_autoreset_a_game_cut_short_stands_still(env_id, arguments):
    envs = gym.make_vec(env_id, 2, autoreset_mode="Disabled", max_episode_steps=2, **arguments)
    envs.reset(seed=0)
    envs.step([0, 0])
    last = envs.step([1, 1])[0][0]
    envs.reset(options={"reset_mask": np.array([False, True])})
    seen, rewards, _, truncated, _ = envs.step([2, 2])
    assert (seen[0].tolist(), rewards[0], truncated.tolist()) == (last.tolist(), 0, [True, False])


@pytest.mark.parametrize("make", FORMS)
def test_each_environment_has_its_own_metadata(make):
    changed = make()
    changed.metadata["render_fps"] = 99
    changed.metadata["render_modes"].append("mine")
    assert make().metadata["render_fps"] == 2
    assert "mine" not in make().metadata["render_modes"]


@pytest.mark.parametrize("make", FORMS)
@pytest.mark.parametrize("as_numpy", [np.array, lambda value: np.array(value)[()]])
def test_numpy_scalars_deal_as_pythons_do(make, as_numpy):
    env = make()

    def dealt(**arguments):
        env.reset(**arguments)
        return env.unwrapped.engine.case_names()

    assert dealt(seed=as_numpy(7)) == dealt(seed=7) != dealt(seed=9)
    assert set(dealt(options={"word": as_numpy("jazz")})) == {"jazz"}
    assert len(dealt(options={"length": as_numpy(11)})[0]) == 11
    for seed in (as_numpy(1.5), as_numpy(-1), "12"):
        with pytest.raises(GuessGymError, match="seed must be a whole number"):
            env.reset(seed=seed)


def test_a_numpy_seed_also_seeds_a_batchs_np_random():
    envs = gym.make_vec(HANGMAN, 2)
    envs.reset(seed=np.int64(7))
    assert envs.np_random_seed == 7


def test_bad_shapes_and_sizes_are_named():
    envs = gym.make_vec(HANGMAN, 4)
    envs.reset()
    with pytest.raises(GuessGymError, match="reset_mask"):
        envs.reset(options={"reset_mask": [True, [False], True, True]})
    with pytest.raises(GuessGymError, match=r"\(2, 2\)"):
        envs.step(np.zeros((2, 2), int))
    for name, value in (("num_envs", 10**12), ("max_episode_steps", 0)):
        with pytest.raises(GuessGymError, match=name):
            gym.make_vec(HANGMAN, **{name: value})


def test_frameskip_is_refused_in_the_words_that_torchrl_looks_for():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gym.make(HANGMAN, frameskip=1)


@pytest.mark.parametrize(("env_id", "arguments"), GAMES)
def test_even_infos_hold_all_that_the_plain_ones_do_and_no_secret(env_id, arguments):
    plain, even = gym.make(env_id, **arguments), EvenInfo(gym.make(env_id, **arguments))
    pairs, over = [(plain.reset(seed=0)[1], even.reset(seed=0)[1])], False
    while not over:
        *_, over, _, info = plain.step(len(pairs))
        pairs.append((info, even.step(len(pairs))[-1]))
    score = plain.unwrapped.engine.game.score
    for info, filled in pairs:
        assert filled.keys() == {name for each, _ in pairs for name in each}
        np.testing.assert_equal(filled | info, filled)
        assert not any(filled[name] for name in filled.keys() - info.keys() - {score})
    assert pairs[0][1][score] == 0 < pairs[-2][1][score]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("game", [hangman, guess_who])
def test_two_players_with_even_infos_pass_pettingzoos_check(game):
    env = two_players.EvenInfo(game.aec_env())
    api_test(env, num_cycles=20)
    env.reset(seed=0)
    assert env.infos == {player: {"is_success": False} for player in env.agents}
