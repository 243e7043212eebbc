import copy
import importlib.util
import pickle

import gymnasium as gym
import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import guessgym
from guessgym import GuessGymError
from guessgym.envs import guess_who, hangman

FORMS = [
    lambda **more: guess_who.aec_env(**more),
    lambda **more: guess_who.aec_env(rules="official", name_questions=True, **more),
    lambda **more: hangman.aec_env(words="common", lives=8, **more),
]


def play(env, players, **reset):
    """Each player's total reward and last info."""
    env.reset(**reset)
    totals, infos = dict.fromkeys(env.agents, 0), {}
    for player in env.agent_iter():
        seen, reward, terminated, truncated, infos[player] = env.last()
        assert seen in env.observation_space(player)
        totals[player] += reward
        env.step(None if terminated or truncated else players[int(player[-1])](seen))
    return list(totals.values()), [infos[player] for player in totals]


def seated(name, env):
    agent = guessgym.make_agent(name, env, seed=0)
    return lambda seen: agent.predict(seen)[0]


def play_alone(env, name, seed):
    agent, total, over = guessgym.make_agent(name, env), 0, False
    observation, _ = env.reset(seed=seed)
    while not over:
        observation, reward, over, _, info = env.step(agent.predict(observation)[0])
        total += reward
    return total, info


@pytest.mark.filterwarnings(
    "error", "ignore:.*different", "ignore:Observation (space for each|is not a NumPy)"
)
@pytest.mark.parametrize("make", FORMS)
def test_pettingzoo_checks(make):
    api_test(make(), num_cycles=100)
    seed_test(make)


@pytest.mark.parametrize("make", FORMS)
def test_copies_are_independent_and_render(make):
    env = make(render_mode="ansi").unwrapped
    env.reset(seed=0)
    start = env.render()
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        twin.step(0)
        twin.step(0)
        assert twin.render() != start == env.render()
    env = make(render_mode="rgb_array")
    env.reset(seed=0)
    assert env.render().shape[2] == 3


@pytest.mark.parametrize("rules", ["narrow", "official"])
def test_guess_who_agrees_with_the_gymnasium_form(rules):
    env = guess_who.aec_env(rules=rules)
    alone = gym.make("guessgym/GuessWho-v0", rules=rules, opponent="greedy-static")
    players = seated("greedy", env), seated("greedy-static", env)
    for seed in range(40):
        (mine, theirs), infos = play(env, players, seed=seed)
        total, info = play_alone(alone, "greedy", seed)
        assert (mine, theirs, infos[0]["character"]) == (total, -total, info["character"])
        assert [info["is_success"] for info in infos] == [mine > 0, theirs > 0]


def test_the_seats_are_alike():
    env = guess_who.aec_env()
    players = seated("optimal", env), seated("greedy-static", env)
    for pair in zip(env.unwrapped.board.names, env.unwrapped.board.names[::-1], strict=True):
        one, _ = play(env, players, options={"secrets": pair, "first": "player_0"})
        other, _ = play(env, players[::-1], options={"secrets": pair[::-1], "first": "player_1"})
        assert one == other[::-1]


def test_guess_who_shows_no_secret_and_truncates():
    env = guess_who.aec_env(render_mode="ansi")
    shown = set()
    for secrets in [("Alex", "Anne"), ("Bill", "Tom")]:
        env.reset(options={"secrets": secrets, "first": "agent"})
        shown.add(env.render() + repr(env.infos))
    assert len(shown) == 1
    rewards, infos = play(env, [lambda seen: 0] * 2, seed=0)
    assert (rewards, [info["is_success"] for info in infos]) == ([0, 0], [False, False])


@pytest.mark.parametrize("adversary", ["largest-family", "dodge"])
def test_a_host_can_play_as_the_cheaters_do(adversary):
    env = hangman.aec_env(words="common")
    alone = gym.make("guessgym/AdversarialHangman-v0", words="common", adversary=adversary)

    def host(seen):
        answers = env.infos["player_1"]["answers"]
        assert seen["action_mask"].sum() == len(answers)
        return answers.index(0) if adversary == "dodge" and 0 in answers else 0

    for seed in range(10):
        rewards, infos = play(env, [seated("candidates", env), host], seed=seed)
        total, info = play_alone(alone, "candidates", seed)
        assert (rewards, infos[1]["word"]) == ([total, -total], info["word"])


def test_whatever_the_host_does_its_answers_fit_a_word():
    env = hangman.aec_env(words="common", length=6)
    generator = np.random.default_rng(0)
    # Masked actions and repeated letters included.
    players = lambda seen: generator.integers(26), lambda seen: generator.integers(4)
    for seed in range(20):
        rewards, infos = play(env, players, seed=seed)
        word, seen = infos[0]["word"], env.unwrapped.observe("player_0")["observation"]
        codes = [ord(letter) - ord("a") for letter in word]
        assert seen[:6].tolist() == [2 + code if seen[32 + code] else 1 for code in codes]
        assert rewards[1] == infos[0]["mistakes"]


def test_the_host_sees_the_guess_and_its_families():
    env = hangman.aec_env(words=["aa", "ab", "ac", "bc"])
    env.reset()
    env.step(0)
    seen = env.observe("player_1")["observation"]
    assert env.infos["player_1"]["answers"] == (0b01, 0, 0b11)
    assert seen[59:].tolist() == [1] + [0] * 25 + [0.5, 0.25, 0.25] + [1, 0, 2]


def test_mistakes_are_named(monkeypatch):
    with pytest.raises(GuessGymError, match="takes no opponent"):
        guess_who.aec_env(opponent="greedy")
    with pytest.raises(GuessGymError, match="did you mean 'lives'"):
        hangman.aec_env(live=3)
    env = guess_who.aec_env()
    env.reset()
    with pytest.raises(GuessGymError, match="outside the action space"):
        env.step(21)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(GuessGymError, match="multiagent"):
        hangman.aec_env()
