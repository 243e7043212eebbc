from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import guessgym
from guessgym.envs.core.engine import PASS, WAIT
from guessgym.envs.guess_who.board import Board

ID = "guessgym/GuessWho-v0"


class Always:
    def __init__(self, action):
        self.action = action

    def predict(self, observations, **ignored):
        return np.full(len(observations), self.action), None


def test_secrets_and_the_first_mover_are_drawn_independently():
    board = Board("ABC", ["x", "y"], [[0, 0], [0, 1], [1, 0]])
    envs = gym.make_vec(ID, 9000, board=board)
    envs.reset(seed=0)
    table = envs.engine.state
    counts = Counter(zip(*table.characters, table.first_movers, strict=True))
    assert len(counts) == 18
    assert all(420 < count < 580 for count in counts.values())


def test_an_opponent_that_wins_on_its_first_move_wins_at_the_first_step():
    env = gym.make(ID, board=Board("AB", ["x"], [[0], [1]]))
    for first, payoff in (("opponent", -1), ("agent", 1)):
        _, info = env.reset(options={"first": first})
        assert info["action_mask"].any()
        _, reward, terminated, _, info = env.step(0)
        assert (reward, terminated, info["is_success"]) == (payoff, True, payoff == 1)


def test_a_game_that_goes_nowhere_is_truncated():
    env = gym.make(ID, opponent=Always(0))
    env.reset(seed=0)
    steps = [env.step(0)[1:] for _ in range(env.unwrapped.setup.turn_limit)]
    assert {step[:3] for step in steps[:-1]} == {(0, False, False)}
    assert steps[-1][:3] == (0, False, True)
    assert steps[-1][3]["is_success"] is False


@pytest.mark.parametrize(("name", "payoff"), [("Tom", 0), ("Sam", -43)])
def test_solitaire_charges_for_questions_and_for_a_wrong_name(name, payoff):
    env = gym.make(ID, opponent=None, rules="official")
    env.reset(options={"secrets": ("Alex", "Tom")})
    assert [env.step(question)[1] for question in (0, 0)] == [-1, -1]
    _, reward, terminated, _, info = env.step(env.unwrapped.action_labels.index(f"it is {name}"))
    assert (reward, terminated, info["questions"]) == (payoff, True, 2)
    assert (info["character"], info["is_success"]) == ("Tom", name == "Tom")


def test_binary_search_as_opponent_turns_name_questions_on():
    assert gym.make(ID, opponent="binary-search").action_space.n == 21 + 23
    with pytest.raises(guessgym.GuessGymError, match="name_questions"):
        guessgym.make_agent("binary-search", gym.make(ID))


def test_an_opponents_bad_action_is_refused():
    with pytest.raises(guessgym.GuessGymError, match="opponent action 21 is outside"):
        gym.make(ID, opponent=Always(21)).reset(options={"first": "opponent"})


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"secrets": ("Alex", "Zed")}, "character 'Zed'"),
        ({"secrets": "Alex"}, "two names"),
        ({"first": "me"}, "first mover 'me'"),
    ],
)
def test_a_bad_option_is_named(options, named):
    with pytest.raises(guessgym.GuessGymError, match=named):
        gym.make(ID).reset(options=options)


def test_some_games_of_a_batch_pass_or_wait_while_others_play():
    engine = gym.make_vec(ID, 3).engine
    engine.deal(np.arange(3), {"secrets": ("Joe", "Anne"), "first": "agent"})
    engine.play_moves([0, PASS, WAIT])
    setup, seen = engine.setup, engine.observations()
    assert setup.standing(seen).sum(axis=1).tolist() == [5, 24, 24]
    assert setup.opponent_standing(seen).sum(axis=1).tolist() == [14, 14, 24]
    assert engine.scores().tolist() == [1, 1, 0]
    lost = gym.make_vec(ID, 1, board=Board("AB", ["x"], [[0], [1]])).engine
    lost.deal(np.arange(1), {"first": "opponent"})
    assert (lost.play_moves([WAIT])[0], lost.over[0]) == (0, False)
    assert (lost.play_moves([PASS])[0], lost.over[0]) == (-1, True)
