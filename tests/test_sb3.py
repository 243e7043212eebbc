"""stable-baselines3 on our games, with its own networks and with ours."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv
from tiny_policies import SMALL, batch, positions

import guessgym
from guessgym import GuessGymError
from guessgym.agents.models import export_policy, make_model
from guessgym.agents.vec_env import BatchVecEnv
from guessgym.envs.core.spec import GAMES

SHORT = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "seed": 0}


def assert_learning_moves_weights(model):
    before = torch.nn.utils.parameters_to_vector(model.policy.parameters()).clone()
    after = torch.nn.utils.parameters_to_vector(model.learn(64).policy.parameters())
    assert after.isfinite().all()
    assert not torch.equal(before, after)


def small_model(env, algorithm, kind=None):
    arguments = {"learning_starts": 0, "buffer_size": 64} if algorithm == "dqn" else SHORT
    return make_model(BatchVecEnv(env), algorithm, {"kind": kind, "width": 16}, **arguments)


@pytest.mark.parametrize("game", GAMES)
def test_ppo_trains_and_is_evaluated(game):
    model = PPO("MlpPolicy", make_vec_env(GAMES[game].env_id, 2, env_kwargs=SMALL[game]), **SHORT)
    assert_learning_moves_weights(model)
    assert guessgym.evaluate(model, game, episodes=4, **SMALL[game]).episodes == 4


@pytest.mark.parametrize("game", GAMES)
def test_maskable_ppo_trains_in_subprocesses(game):
    make = partial(gym.make, f"guessgym:{GAMES[game].env_id}", **SMALL[game])
    # Compiled before the fork, the kernels are not compiled again in each worker.
    with make() as warm:
        warm.reset(seed=0)
        warm.step(0)
    env = SubprocVecEnv([make, make], start_method="fork")
    try:
        model = MaskablePPO("MlpPolicy", env, **SHORT)
        assert_learning_moves_weights(model)
    finally:
        env.close()
    buffer = model.rollout_buffer
    assert np.take_along_axis(buffer.action_masks, buffer.actions.astype(int), axis=-1).all()
    assert not buffer.action_masks.all()


@pytest.mark.parametrize("game", GAMES)
def test_a_baseline_runs_in_evaluate_policy(game):
    settings, name = ({}, "unigram") if "hangman" in game else ({"opponent": None}, "greedy")
    env = BatchVecEnv(batch(game, 4, **settings))
    env.seed(0)
    rewards, _ = evaluate_policy(
        guessgym.make_agent(name, env), env, 8, return_episode_rewards=True
    )
    possible = guessgym.evaluate(name, game, **SMALL[game] | settings).per_episode.returns
    assert len(rewards) == 8
    assert set(rewards) <= set(possible)


@pytest.mark.parametrize(
    ("game", "algorithm", "kind", "settings"),
    [
        ("hangman", "maskable-ppo", "convolution", {"words": ["a", "banana", "z" * 32, "of"]}),
        ("hangman", "dqn", "mlp", {}),
        ("adversarial-hangman", "ppo", "convolution", {}),
        ("guess-who", "maskable-ppo", "splits", {"rules": "official", "name_questions": True}),
        ("guess-who", "dqn", "splits", {}),
        ("guess-who", "ppo", "mlp", {}),
        ("guess-who-boards", "maskable-ppo", "counts", {}),
    ],
)
def test_an_exported_policy_picks_the_torch_models_actions(
    tmp_path, game, algorithm, kind, settings
):
    env = batch(game, **settings)
    model = small_model(env, algorithm, kind)
    assert_learning_moves_weights(model)
    with torch.no_grad():
        for weight in model.policy.parameters():
            weight += 0.1 * torch.randn(weight.shape, generator=torch.Generator().manual_seed(0))
    policy = guessgym.make_agent(export_policy(model, tmp_path / "p.npz"), env)
    assert policy.metadata.game == game

    seen = positions(env, steps=12)
    allowed = env.setup.allowed(seen)
    masks = {"action_masks": allowed} if algorithm == "maskable-ppo" else {}
    expected = model.predict(seen, deterministic=True, **masks)[0]
    # PPO and DQN know no masks, and the file never wastes a turn.
    comparable = allowed[np.arange(len(seen)), expected]
    assert len(set(expected[comparable])) > 1
    np.testing.assert_array_equal(policy.predict(seen)[0][comparable], expected[comparable])


@pytest.mark.parametrize("algorithm", ["maskable-ppo", "ppo", "dqn"])
def test_a_zip_loads_only_on_request(tmp_path, algorithm):
    env, path = batch("hangman"), tmp_path / "model.zip"
    model = small_model(env, algorithm)
    model.save(path)
    with pytest.raises(GuessGymError, match="runs code"):
        guessgym.make_agent(path, env)
    loaded = guessgym.make_agent(path, env, allow_pickle=True)
    assert type(loaded) is type(model)
    seen = positions(env)
    actions = [each.predict(seen, deterministic=True)[0] for each in (model, loaded)]
    np.testing.assert_array_equal(*actions)
    assert export_policy(loaded, tmp_path / "p.npz").exists()
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(GuessGymError, match="not a whole"):
        guessgym.make_agent(path, env, allow_pickle=True)


def test_a_zip_is_an_opponent_on_request_if_it_fits_the_game(tmp_path):
    path = tmp_path / "model.zip"
    small_model(batch("guess-who"), "maskable-ppo").save(path)
    play = partial(guessgym.evaluate, "greedy", "guess-who", opponent=path, episodes=5)
    assert play(allow_pickle=True).episodes == 5
    with pytest.raises(GuessGymError, match="runs code"):
        play()
    with pytest.raises(GuessGymError, match="made for 21 actions"):
        play(allow_pickle=True, rules="official")
    QRDQN("MlpPolicy", BatchVecEnv(batch("guess-who")), buffer_size=64).save(path)
    with pytest.raises(GuessGymError, match="load it yourself"):
        play(allow_pickle=True)


@pytest.mark.parametrize("algorithm", ["maskable-ppo", "dqn"])
def test_a_model_is_refused_on_another_board_in_every_role(tmp_path, algorithm):
    model, other = small_model(batch("guess-who"), algorithm), {"board": "random:seed=1"}
    model.save(path := tmp_path / "model.zip")
    play = partial(guessgym.evaluate, env_id="guess-who", episodes=2, allow_pickle=True)
    for player in model, model.policy, path:
        assert play(player).episodes == 2
        with pytest.raises(GuessGymError, match="agent was made for another alphabet, board"):
            play(player, **other)
        with pytest.raises(GuessGymError, match="opponent was made for another alphabet, board"):
            play("greedy", opponent=player, **other)
    model.set_env(BatchVecEnv(batch("guess-who", **other)))
    with pytest.raises(GuessGymError, match="must share"):
        export_policy(model, tmp_path / "p.npz")


@pytest.mark.parametrize(
    ("game", "name", "values"),
    [
        ("guess-who", "board", ["classic", "random:seed=1"]),
        ("hangman", "words", [["да", "ад"], ["не", "ен"]]),
    ],
)
def test_games_of_different_boards_or_alphabets_make_no_one_model(game, name, values):
    settings = [SMALL[game] | {name: value} for value in values]
    with pytest.raises(GuessGymError, match="must share"):
        BatchVecEnv(*(batch(game, **each) for each in settings))
    with pytest.raises(GuessGymError, match="must share"):
        make_model(DummyVecEnv([partial(gym.make, GAMES[game].env_id, **s) for s in settings]))


@pytest.mark.parametrize(("split", "seen"), [("all", 4), ("train", 0)])
@pytest.mark.filterwarnings("ignore:this policy trained on")
def test_a_model_that_trained_on_test_words_is_flagged(split, seen):
    model = PPO("MlpPolicy", BatchVecEnv(batch("hangman", split=split)), **SHORT)
    result = guessgym.evaluate(model, "hangman", **SMALL["hangman"] | {"split": "test"})
    assert result.seen_test_words == seen


def test_other_networks_and_environments_are_refused(tmp_path):
    with pytest.raises(GuessGymError, match="make_model"):
        export_policy(PPO("MlpPolicy", BatchVecEnv(batch("guess-who"))), tmp_path / "p.npz")
    with pytest.raises(GuessGymError, match="not a guessgym environment"):
        make_model(gym.make("CartPole-v1"))


def test_a_policy_saved_without_its_model_loads(tmp_path):
    env, path = batch("guess-who"), tmp_path / "policy.pt"
    policy, seen = small_model(env, "maskable-ppo").policy, positions(env)
    policy.save(path)
    pair = policy, type(policy).load(path, "cpu")
    np.testing.assert_array_equal(*(each.predict(seen, deterministic=True)[0] for each in pair))
