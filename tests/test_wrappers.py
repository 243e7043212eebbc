import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from guessgym import GuessGymError
from guessgym.envs.wrappers import (
    DictObservation,
    OneHotObservation,
    TextGame,
    VectorDictObservation,
    VectorOneHotObservation,
)

HANGMAN, CHEATER, GUESS_WHO = IDS = [
    f"guessgym/{name}-v0" for name in ("Hangman", "AdversarialHangman", "GuessWho")
]
ENGLISH = "abcdefghijklmnopqrstuvwxyz"


def for_rllib(env):
    return DictObservation(OneHotObservation(env), "rllib")


@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped")
@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("wrap", [DictObservation, OneHotObservation, for_rllib, TextGame])
def test_gymnasium_accepts_the_wrappers(env_id, wrap):
    check_env(wrap(gym.make(env_id)), skip_render_check=True)


@pytest.mark.parametrize("env_id", IDS)
def test_forms(env_id):
    env = gym.make(env_id)
    raw, info = env.reset(seed=0)
    seen, _ = DictObservation(env).reset(seed=0)
    assert (seen.keys(), seen["action_mask"].dtype) == ({"observation", "action_mask"}, np.int8)
    assert (seen["observation"] == raw).all()
    seen, _ = for_rllib(env).reset(seed=0)
    assert seen["action_mask"].dtype == seen["observations"].dtype == np.float32
    assert (seen["action_mask"] == info["action_mask"]).all()
    assert (seen["observations"] == gym.spaces.flatten(env.observation_space, raw)).all()


@pytest.mark.parametrize("env_id", [HANGMAN, GUESS_WHO])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_vector_wrappers_agree_with_single_ones(env_id, mode):
    native = gym.make_vec(env_id, num_envs=3, autoreset_mode=mode)
    ours = VectorDictObservation(VectorOneHotObservation(native), "rllib")
    theirs = gym.vector.SyncVectorEnv(
        [lambda: for_rllib(gym.make(env_id))] * 3, autoreset_mode=mode
    )
    assert ours.observation_space == theirs.observation_space
    np.testing.assert_equal(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    finals = 0
    for turn in range(30):
        actions = np.full(3, turn % 21)
        (seen, *_, info), (expected, *_, expected_info) = ours.step(actions), theirs.step(actions)
        assert seen in ours.observation_space
        np.testing.assert_equal(seen, expected)
        np.testing.assert_equal(*(list(i.get("final_obs", ())) for i in (info, expected_info)))
        finals += "final_obs" in info
    assert bool(finals) == (mode is AutoresetMode.SAME_STEP)


def test_wrong_wrapping_is_named():
    for wrap, env, message in [
        (DictObservation, gym.make_vec(HANGMAN), "takes VectorDictObservation"),
        (OneHotObservation, DictObservation(gym.make(HANGMAN)), "innermost"),
        (DictObservation, TextGame(gym.make(HANGMAN)), "Discrete"),
        (TextGame, gym.make("CartPole-v1"), "one guessgym game"),
        (lambda env: DictObservation(env, "rlib"), gym.make(HANGMAN), "did you mean 'rllib'"),
    ]:
        with pytest.raises(GuessGymError, match=message):
            wrap(env)
