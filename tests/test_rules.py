"""Single and batched play against the plain rules."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from plain_games import PlainCheater, PlainGuessWho, PlainHangman, first_useful

import guessgym  # noqa: F401
from guessgym.envs.guess_who.setup import guess_who_setup

GAMES = 6


class FirstUseful:
    def __init__(self, setup):
        self.size = len(setup.board)
        self.questions = [set(np.flatnonzero(row)) for row in setup.answers]

    def predict(self, observations):
        standing = (set(np.flatnonzero(row[: self.size])) for row in observations)
        return [first_useful(group, self.questions) for group in standing], None


def guess_who(rules, name_questions):
    opponent = FirstUseful(guess_who_setup("classic", rules, name_questions))
    return "GuessWho-v0", {"rules": rules, "name_questions": name_questions, "opponent": opponent}


GREEK = ["αβγ", "ββα", "γαγα", "δ", "αβγδ" * 8, "δαδα"]
VARIANTS = [
    ("Hangman-v0", {}),
    ("Hangman-v0", {"lives": None, "reward": "win", "length": (3, 5)}),
    ("Hangman-v0", {"words": GREEK, "lives": 2, "reward": "win"}),
    ("AdversarialHangman-v0", {}),
    ("AdversarialHangman-v0", {"adversary": "dodge", "lives": 12, "reward": "win"}),
    ("AdversarialHangman-v0", {"words": GREEK}),
    guess_who("narrow", False),
    guess_who("official", False),
    guess_who("official", True),
]


def plain_copy(env, game, arguments):
    """The plain form of a game that was just dealt."""
    games, setup = env.unwrapped.engine, env.unwrapped.setup
    if hasattr(games, "state"):
        secrets, first = games.state.characters[:, game].tolist(), games.state.first_movers[game]
        return PlainGuessWho(setup.board, secrets, first, setup.official, setup.name_questions)
    word, reward = games.secrets(game)["word"], arguments.get("reward", "mistakes")
    lives = arguments.get("lives", None if hasattr(games, "adversary") else 6)
    lives = lives or len(setup.alphabet)
    if hasattr(games, "adversary"):
        adversary = arguments.get("adversary", "largest-family")
        return PlainCheater(setup.words.words, len(word), setup.alphabet, lives, adversary, reward)
    return PlainHangman(word, setup.alphabet, lives, reward)


def some_action(generator, mask):
    """Mostly open actions, with some wasted turns."""
    weights = np.array(mask) + 0.1
    return generator.choice(len(weights), p=weights / weights.sum())


@pytest.mark.parametrize(("name", "arguments"), VARIANTS)
def test_single_play_follows_the_plain_rules(name, arguments):
    env = gym.make(f"guessgym/{name}", **arguments)
    generator = np.random.default_rng(0)
    for seed in range(12):
        observation, info = env.reset(seed=seed)
        plain = plain_copy(env, 0, arguments)
        assert observation.tolist() == plain.observation()
        while not plain.over:
            action = some_action(generator, plain.mask())
            observation, reward, terminated, truncated, info = env.step(action)
            assert (reward, terminated, truncated) == (plain.step(action), plain.over, False)
            assert observation.tolist() == plain.observation()
            assert info["action_mask"].tolist() == plain.mask()
            assert env.unwrapped.action_masks().tolist() == plain.mask()
            assert terminated or set(info) == {"action_mask"}
        assert info["is_success"] is plain.won
        if "Hangman" in name:
            assert info["mistakes"] == plain.mistakes
            assert info["word"] in plain.fitting


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(("name", "arguments"), VARIANTS)
def test_batched_play_follows_the_plain_rules(name, arguments, mode):
    envs = gym.make_vec(f"guessgym/{name}", GAMES, autoreset_mode=mode, **arguments)
    assert envs.metadata["autoreset_mode"] is mode
    generator = np.random.default_rng(1)
    envs.reset(seed=5)
    plains = [plain_copy(envs, game, arguments) for game in range(GAMES)]
    ended = 0
    for _ in range(70):
        actions = [some_action(generator, plain.mask()) for plain in plains]
        observations, rewards, terminated, truncated, info = envs.step(actions)
        assert not truncated.any()
        for game, plain in enumerate(plains):
            if plain.over:
                assert (rewards[game], terminated[game]) == (0, False)
                plains[game] = plain_copy(envs, game, arguments)
            else:
                assert (rewards[game], terminated[game]) == (plain.step(actions[game]), plain.over)
            if terminated[game]:
                ended += 1
                last = info.get("final_info", info)
                assert last["_is_success"].tolist() == terminated.tolist()
                assert last["is_success"][game] == plain.won
                if mode is AutoresetMode.SAME_STEP:
                    assert info["final_obs"][game].tolist() == plain.observation()
                    plains[game] = plain_copy(envs, game, arguments)
            assert observations[game].tolist() == plains[game].observation()
            assert info["action_mask"][game].tolist() == plains[game].mask()
    assert ended >= GAMES
