import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv
from tiny_policies import SMALL, batch

from guessgym import GuessGymError, make_agent
from guessgym.agents.vec_env import BatchVecEnv
from guessgym.envs.core.spec import GAMES
from guessgym.envs.wrappers import DictObservation, VectorDictObservation


def dummy(game, settings, wrap=lambda env: env):
    env_id = GAMES[game].env_id
    envs = [Monitor(wrap(gym.make(env_id, **SMALL[game] | each))) for each in settings]
    return DummyVecEnv([lambda env=env: env for env in envs])


def assert_same_play(ours, theirs, steps=50, options=None):
    """Returns the infos of the finished games."""
    for env in (ours, theirs):
        env.seed(3)
        env.set_options(options)
    np.testing.assert_equal(ours.reset(), theirs.reset(), strict=True)
    generator, endings = np.random.default_rng(0), []
    for _ in range(steps):
        np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)
        np.testing.assert_equal(ours.env_method("action_masks"), theirs.env_method("action_masks"))
        actions = generator.integers(ours.action_space.n, size=ours.num_envs)
        actions[0] = 0
        *arrays, infos = ours.step(actions)
        *expected_arrays, expected_infos = theirs.step(actions)
        for array, expected in zip(arrays, expected_arrays, strict=True):
            np.testing.assert_equal(array, expected, strict=True)
        for info in infos + expected_infos:
            assert "episode" not in info or info["episode"].pop("t") >= 0
        np.testing.assert_equal(infos, expected_infos)
        endings += [info for info in infos if "terminal_observation" in info]
    assert endings
    return endings


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("hangman", {"lives": 6}),
        ("hangman", {"lives": 4, "max_episode_steps": 5}),
        ("adversarial-hangman", {"transparent": True, "ghost": True}),
        ("guess-who", {"opponent": "naive", "rules": "official"}),
    ],
)
def test_it_plays_the_games_of_a_dummy_vec_env(game, settings):
    assert_same_play(BatchVecEnv(batch(game, 4, **settings)), dummy(game, [settings] * 4))


def test_dict_observations_train_and_rewards_are_logged():
    ours = BatchVecEnv(*(VectorDictObservation(batch("guess-who", count)) for count in (1, 3)))
    assert_same_play(ours, dummy("guess-who", [{}] * 4, DictObservation))
    model = PPO("MultiInputPolicy", ours, n_steps=16, n_epochs=1).learn(128)
    assert model.ep_info_buffer
    assert {episode["r"] for episode in model.ep_info_buffer} <= {-1, 1}


def test_one_game_is_asked_as_in_a_dummy_vec_env():
    ours = BatchVecEnv(*(VectorDictObservation(batch("adversarial-hangman", 2)) for _ in "ab"))
    theirs = dummy("adversarial-hangman", [{}] * 4, DictObservation)
    for ask in (
        lambda env: (env.seed(0), env.reset()),
        lambda env: env.step(np.arange(4))[0],
        lambda env: env.get_attr("action_space", 0),
        lambda env: env.get_attr("observation_space", 3)[0]["observation"],
        lambda env: [masks() for masks in env.get_attr("action_masks", [1, 2])],
        lambda env: env.env_method("get_wrapper_attr", "action_masks", indices=3)[0](),
        lambda env: env.env_method("has_wrapper_attr", "nonsense"),
        lambda env: env.env_method("set_wrapper_attr", "cheat", False, indices=[2, 3]),
        lambda env: env.env_method("get_wrapper_attr", "cheat"),
        lambda env: env.env_method("reset", indices=3, seed=5),
        lambda env: env.step(np.arange(4) + 4)[0],
        lambda env: env.env_is_wrapped(Monitor),
        lambda env: env.metadata["render_fps"],
    ):
        np.testing.assert_equal(ask(ours), ask(theirs))


def test_truncation_is_marked():
    alone = {"opponent": None}
    ours = BatchVecEnv(batch("guess-who", 3, **alone))
    endings = assert_same_play(ours, dummy("guess-who", [alone] * 3))
    assert {info["TimeLimit.truncated"] for info in endings} == {True, False}


def test_joined_batches_give_each_game_its_own_opponent():
    settings = [{"opponent": "naive"}] * 2 + [{"opponent": "greedy"}]
    ours = BatchVecEnv(batch("guess-who", 2, opponent="naive"), batch("guess-who", 1))
    assert_same_play(ours, dummy("guess-who", settings))


@pytest.mark.parametrize("options", [{"word": "jazz"}, [{"word": "jazz"}, {}, {"word": "of"}]])
def test_options_are_used_once(options):
    ours, theirs = BatchVecEnv(batch("hangman", 3)), dummy("hangman", [{}] * 3)
    assert_same_play(ours, theirs, options=options)
    np.testing.assert_array_equal(ours.reset(), theirs.reset())


def test_observations_are_never_overwritten():
    env = BatchVecEnv(batch("hangman"))
    first = env.reset()
    kept = first.copy()
    env.step(np.zeros(8, int))
    np.testing.assert_array_equal(first, kept)


def test_attributes_methods_and_pictures():
    env = BatchVecEnv(batch("adversarial-hangman", 4, render_mode="rgb_array"))
    assert make_agent("unigram", env).predict(env.reset())[0].shape == (4,)
    assert env.has_attr("action_masks")
    assert not env.has_attr("nonsense")
    assert len(env.env_method("action_masks", indices=[1, 3])) == 2
    assert env.render().ndim == 3
    env.set_attr("cheat", False)
    assert env.get_attr("cheat", 2) == [False]
    with pytest.raises(GuessGymError, match="whole batch"):
        env.set_attr("cheat", True, indices=0)
    with pytest.raises(GuessGymError, match="expected 4 actions"):
        env.step(np.zeros(5, int))


def test_what_it_cannot_adapt_is_refused():
    for batches, message in (
        ([], "make_vec"),
        ([gym.make("guessgym/GuessWho-v0")], "make_vec"),
        ([batch("hangman", autoreset_mode="SameStep")], "autoreset_mode"),
        ([batch("hangman"), batch("guess-who")], "same"),
    ):
        with pytest.raises(GuessGymError, match=message):
            BatchVecEnv(*batches)
