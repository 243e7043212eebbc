import random
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from plain_games import places
from test_minimax import cost, families, random_words, value

import guessgym
from guessgym.envs.core.engine import PASS, WAIT
from guessgym.envs.errors import GuessGymError
from guessgym.envs.hangman.hosts import HOSTS, checked_answer
from guessgym.games import ADVERSARIAL_HANGMAN, HANGMAN

CHEATER = ADVERSARIAL_HANGMAN.env_id
WORDS = ["bat", "cat", "tab", "tot"]


class Borrowed:
    """A built-in host, asked as a user's would be."""

    def __init__(self, name):
        self.answer = HOSTS[name].answer


class Scripted:
    def __init__(self, reply):
        self.reply, self.asked = reply, []

    def answer(self, letter, families):
        self.asked.append((letter, families))
        return self.reply


def dealt(game, held, **arguments):
    engine = game.make_engine(len(held), {"words": WORDS, "split": "all", **arguments})
    engine.streams.seed(0, np.arange(len(held)))
    engine.deal(np.arange(len(held)), {"word": held})
    return engine


def test_a_host_gets_the_letter_and_the_words_of_each_answer():
    host = Scripted(0b101)
    env = gym.make(CHEATER, words=WORDS, adversary=host)
    env.reset(seed=0, options={"word": "bat"})
    env.step(env.unwrapped.alphabet.index("t"))
    assert host.asked == [("t", {0b100: ["bat", "cat"], 0b001: ["tab"], 0b101: ["tot"]})]
    assert env.unwrapped.engine.view(0).shown == "t_t"


@pytest.mark.parametrize("reply", [0, 2, -1, None, "4", 4.0, True, [4]])
def test_an_answer_that_no_word_fits_is_refused_and_changes_nothing(reply):
    engine = dealt(ADVERSARIAL_HANGMAN, ["bat"], adversary=Scripted(reply))
    before = engine.observations()
    with pytest.raises(GuessGymError, match="no fitting word gives"):
        engine.play(np.array([engine.setup.alphabet.index("t")]))
    assert (engine.observations() == before).all()
    assert engine.fitting_counts[0] == len(WORDS)


def test_a_host_may_change_the_lists_that_it_is_given():
    class Emptying:
        def answer(self, letter, families):
            answer = HOSTS["largest-family"].answer(letter, families)
            for words in families.values():
                words.clear()
            families.clear()
            return answer

    families = {0: ["bat"], 4: ["tab", "cab"]}
    assert [checked_answer(Emptying(), "b", families) for _ in range(2)] == [4, 4]


@pytest.mark.parametrize("line", ["raise KeyError(7)", "sys.exit(0)"])
def test_a_host_that_stops_fails_the_command_at_its_own_line(tmp_path, cli, line):
    path = tmp_path / "host.py"
    path.write_text(f"import sys\nclass Host:\n    def answer(self, *_):\n        {line}\n")
    setting = f"adversary={path}:Host"
    done = cli("eval", "adversarial-hangman", "unigram", "--set", setting, "--allow-code")
    assert done.status != 0
    assert "line 4 of host.py" in done.err


@pytest.mark.parametrize("adversary", [Scripted, 3, None, len])
def test_a_host_needs_an_answer_method(adversary):
    with pytest.raises(GuessGymError, match=r"answer\(letter, families\)"):
        gym.make(CHEATER, words=WORDS, adversary=adversary)


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize(("letters", "length", "count"), [("abcdef", 4, 90), ("abc", 9, 700)])
def test_a_built_in_host_plays_the_same_games_as_an_object(name, letters, length, count):
    words = sorted(random_words(random.Random(1), letters, length, count))
    first, second = (
        guessgym.evaluate("random", CHEATER, words=words, adversary=host, episodes=12).per_episode
        for host in (name, Borrowed(name))
    )
    assert first.scores.tolist() == second.scores.tolist()


@pytest.mark.parametrize("name", ["largest-family", "dodge"])
def test_the_kernel_keeps_the_family_that_the_host_names(name):
    engines = [
        ADVERSARIAL_HANGMAN.make_engine(24, {"adversary": host, "length": (8, 14)})
        for host in (name, Borrowed(name))
    ]
    chance = random.Random(0)
    orders = [chance.sample([4, 8, 13, 18, 19, 0, 14, 17, 11], 9) for _ in range(24)]
    for engine in engines:
        engine.streams.seed(0, np.arange(24))
        engine.deal(np.arange(24))
    for letters in np.array(orders).T.copy():
        for engine in engines:
            engine.play(letters)
        assert (engines[0].observations() == engines[1].observations()).all()
        assert engines[0].case_names() == engines[1].case_names()


def test_the_cache_of_the_first_release_is_read(tmp_path, monkeypatch):
    from guessgym.envs.solver_cache import load_value

    shutil.copytree(Path(__file__).parent / "stored" / "v1" / "cache", tmp_path / "cache")
    monkeypatch.setenv("GUESSGYM_CACHE", str(tmp_path / "cache"))
    files = list(tmp_path.rglob("*.json"))
    assert files
    for file in files:
        assert f'"value": {load_value("minimax", file.stem)},' in file.read_text()


@pytest.mark.parametrize("reward", ["mistakes", "win"])
def test_each_game_of_a_batch_takes_its_own_kind_of_move(reward):
    engine = dealt(HANGMAN, ["tot"] * 6, reward=reward)
    before, t = engine.observations(), engine.setup.alphabet.index("t")
    rewards = engine.play_moves([t, PASS, WAIT, "tot", "tab", "a much longer guess"])
    assert rewards.tolist() == ([0, 0, 0, 1, 0, 0] if reward == "win" else [0, -1, 0, 0, -1, -1])
    assert engine.scores().tolist() == [0, 1, 0, 0, 1, 1]
    assert [engine.view(g).shown for g in range(6)] == ["t_t", "___", "___", "tot", "___", "___"]
    assert engine.won.tolist() == engine.over.tolist() == [False] * 3 + [True, False, False]
    assert (engine.observations()[[1, 2, 4, 5], :-1] == before[0, :-1]).all()
    assert not engine.play_moves([WAIT] * 3 + ["bat", WAIT, WAIT]).any()


@pytest.mark.parametrize("adversary", [*HOSTS, Borrowed("dodge")])
def test_the_cheater_denies_each_word_until_it_is_the_last(adversary):
    engine = dealt(ADVERSARIAL_HANGMAN, WORDS, adversary=adversary)
    for left, word in zip((3, 2, 1), WORDS, strict=False):
        held = engine.case_names()
        assert engine.play_moves([word] * 4).tolist() == [-1] * 4
        assert engine.fitting_counts.tolist() == [left] * 4
        assert set(engine.case_names()) <= set(WORDS[-left:])
        assert [engine.swapped_from(g) for g in range(4)] == [
            w if w == word else None for w in held
        ]
    engine.play_moves(["tot"] * 4)
    assert engine.won.all()


@pytest.mark.parametrize("fair", [{"cheat": False}, {"cheat_threshold": 3}])
def test_a_host_that_plays_fair_admits_its_word_and_drops_a_wrong_one(fair):
    engine = dealt(ADVERSARIAL_HANGMAN, ["bat", "cat"], **fair)
    engine.play_moves(["bat", "bat"])
    assert engine.won.tolist() == [True, False]
    assert engine.families(1, engine.setup.alphabet.index("b")) == {0: 2, 0b100: 1}


@pytest.mark.parametrize("seed", range(8))
def test_the_minimax_host_is_perfect_after_denying_words(seed):
    chance = random.Random(seed)
    standing = tuple(sorted(random_words(chance, "abcdefg", 3, 60)))
    engine = dealt(ADVERSARIAL_HANGMAN, standing[:1], words=standing, adversary="minimax")
    guessgym.evaluate("minimax", CHEATER, words=standing, adversary="minimax", episodes=1)
    for letter in chance.sample("abcdefg", 7):
        for word in chance.sample(standing, min(len(standing) // 4, 3)):
            engine.play_moves([word])
            standing = tuple(w for w in standing if w != word)
        worst = cost(standing, letter)
        engine.play_moves([engine.setup.alphabet.index(letter)])
        answer = places(engine.view(0).shown, letter)
        standing = families(standing, letter)[answer]
        assert value(standing) + (not answer) == worst
