import gymnasium as gym
import pytest
from awkward_replies import ROWS

from guessgym.envs.guess_who.board import Board
from guessgym.envs.wrappers import TextGame

HANGMAN, GUESS_WHO = "guessgym/Hangman-v0", "guessgym/GuessWho-v0"


def games(**options):
    jazz, alone = {"words": ["jazz"]}, {"opponent": None}
    return {
        "hangman": TextGame(gym.make(HANGMAN, **jazz), **options),
        "words": TextGame(gym.make(HANGMAN, **jazz), whole_words=True, **options),
        "official": TextGame(gym.make(GUESS_WHO, rules="official", **alone), **options),
        "pairs": TextGame(gym.make(GUESS_WHO, combine=2, name_questions=True, **alone), **options),
    }


def read_in(env, reply):
    env.reset(seed=0)
    return env.step(reply)[-1].get("move")


@pytest.mark.parametrize("strict", [False, True])
def test_no_awkward_reply_is_misread(strict):
    envs, wrong = games(strict=strict), []
    for setting, meant, reply in ROWS:
        may_refuse = strict or meant[0] in "?-"
        move = read_in(envs[setting], reply)
        if not (move == meant.lstrip("?") or (move is None and may_refuse)):
            wrong.append((reply, move))
    assert len(ROWS) >= 200
    assert wrong == []


def test_synonyms_belong_to_the_classic_board():
    board = Board(["Ada", "Ben"], ["female", "ginger_hair"], [[1, 0], [0, 1]])
    env = TextGame(gym.make(GUESS_WHO, board=board, opponent=None))
    assert [read_in(env, r) for r in ("female", "Is it a woman?", "red hair")] == [
        "female",
        None,
        None,
    ]


def test_a_word_of_small_talk_is_played_where_the_position_shows_it():
    env = TextGame(gym.make(HANGMAN, words=["letter"]), whole_words=True)
    assert read_in(env, "[letter]") is None
    env.step("[t]")
    assert env.step("[letter]")[-1]["is_success"]
