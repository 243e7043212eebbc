import inspect
import json

import numpy as np
import pytest

from guessgym import GuessGymError
from guessgym.envs.wrappers import tool_environment

WORDS = {"words": ["aab", "aba", "xyz"], "split": "all"}
BOARD = {"board": "random:characters=5,traits=4"}


def test_only_the_moves_are_tools():
    for game, tools in [("hangman", {"guess"}), ("guess-who", {"ask", "name"})]:
        members = inspect.getmembers(tool_environment(game)(), inspect.ismethod)
        assert {name for name, _ in members if name[0] != "_"} == {"reset", "get_reward", *tools}
    with pytest.raises(GuessGymError, match="no optimum"):
        tool_environment("hangman", split="test", regret=True)


@pytest.mark.parametrize(("regret", "reward"), [(False, -3), (True, -7 / 3)])
def test_a_game_is_played_by_calls(regret, reward):
    env = tool_environment("hangman", regret=regret, lives=None, **WORDS)()
    assert "Call a tool" in env.reset(seed=0, word="aab", prompt=[{"role": "user", "content": ""}])
    assert env.guess("x").startswith("Your guess x is not in the word.")
    assert "could not be read" in env.guess("a or b")
    assert "you won" in [env.guess(letter) for letter in "qab"][-1]
    assert env.guess("z") == "The game is over."
    assert env.get_reward() == pytest.approx(reward)


@pytest.mark.parametrize(
    ("game", "arguments"),
    [
        ("hangman", WORDS),
        ("hangman", WORDS | {"reward": "win"}),
        ("hangman", WORDS | {"lives": None, "regret": True}),
        ("adversarial-hangman", WORDS),
        ("guess-who", BOARD | {"rules": "official", "opponent": "random"}),
        ("guess-who", BOARD | {"rules": "official", "opponent": None}),
        ("guess-who", BOARD | {"regret": True}),
    ],
)
def test_stopping_never_beats_playing_on(game, arguments):
    env, random = tool_environment(game, **arguments)(), np.random.default_rng(0)
    play, moves = (env.ask, "1234567?") if game == "guess-who" else (env.guess, "abxyzqrs?")
    for seed in range(10):
        text, rewards = env.reset(seed=seed), [env.get_reward()]
        while "The game is over" not in text:
            text = play(random.choice(list(moves)))
            rewards.append(env.get_reward())
        assert (np.diff(rewards) > 0).all()


def test_exported_calls_are_the_chat_that_the_environment_has(cli, tmp_path):
    out = tmp_path / "calls.jsonl"
    settings = ["--set", "rules=official", "--set", "opponent=none", "--format", "tools"]
    assert (
        cli("export", "guess-who", "greedy", "--episodes", 1, "--out", out, *settings).status == 0
    )
    last = json.loads(out.read_text().splitlines()[-1])
    chat = last["prompt"] + last["completion"]
    calls = [message["tool_calls"][0]["function"] for message in chat[1::2]]
    env = tool_environment("guess-who", rules="official", opponent=None)()
    texts = [env.reset(secrets=("Alex", calls[-1]["arguments"]["character"]))]
    texts += [getattr(env, call["name"])(**call["arguments"]) for call in calls]
    assert [message["content"] for message in chat[::2]] == texts[:-1]
    assert [message["role"] for message in chat[:3]] == ["user", "assistant", "tool"]
    assert env.get_reward() == 1 - len(calls)
