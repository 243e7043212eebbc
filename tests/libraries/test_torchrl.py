import gymnasium as gym
import pytest
from torchrl.envs import GymEnv, GymWrapper, PettingZooWrapper, check_env_specs

from guessgym.envs import guess_who, hangman
from guessgym.envs.wrappers import VectorDictObservation
from guessgym.envs.wrappers.two_players import EvenInfo


def test_the_example_learns_from_both_sources(gains):
    ahead = gains("torchrl_ppo.py")
    assert ahead["GymEnv"] > 3
    assert ahead["native batch"] > 3


@pytest.mark.parametrize("name", ["Hangman", "AdversarialHangman", "GuessWho"])
def test_gym_env_opens_every_id(name):
    check_env_specs(GymEnv(f"guessgym/{name}-v0"))


@pytest.mark.parametrize(("mode", "masked"), [("SameStep", 0), ("Disabled", 0), ("Disabled", 1)])
def test_a_batch_shows_how_games_ended_and_starts_them_again(mode, masked):
    envs = gym.make_vec("guessgym/Hangman-v0", 4, autoreset_mode=mode, lives=2)
    env = GymWrapper(VectorDictObservation(envs) if masked else envs)
    env.set_seed(0)
    steps = env.rollout(30, break_when_any_done=False)
    ended = steps["next", "done"][..., 0] & (steps["next", "reward"][..., 0] < 0)
    assert set(steps["next", "observation"][ended][:, -1].tolist()) == {0}
    assert set(steps["observation"][:, 1:][ended[:, :-1]][:, -1].tolist()) == {2}


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
@pytest.mark.parametrize("game", [hangman, guess_who])
def test_both_two_player_games_run_to_a_winner(game):
    env = PettingZooWrapper(EvenInfo(game.aec_env()), use_mask=True, seed=0)
    check_env_specs(env)
    steps = env.rollout(200)["next"]
    assert steps["done"][-1]
    assert steps["player_0", "reward"].sum() == -steps["player_1", "reward"].sum() != 0
    assert sum(steps[player, "info", "is_success"].sum() for player in env.possible_agents) == 1
