import gymnasium as gym
import numpy as np
import pytest

import guessgym  # noqa: F401
from guessgym.envs.guess_who.board import Board
from guessgym.envs.guess_who.board_sources import load_board
from guessgym.envs.guess_who.portrait import portrait

MODES = ["ansi", "rgb_array"]


def frame(name, mode, options, actions, **arguments):
    env = gym.make(f"guessgym/{name}", render_mode=mode, **arguments)
    env.reset(seed=0, options=options)
    for action in actions:
        env.step(action)
    return env.render()


@pytest.mark.parametrize("mode", MODES)
def test_the_word_shows_only_at_the_end_or_as_a_ghost(mode):
    def alike(name, actions, **arguments):
        frames = [frame(name, mode, {"word": w}, actions, **arguments) for w in ("cat", "bat")]
        return np.array_equal(*frames)

    assert alike("Hangman-v0", [0, 25])
    assert not alike("Hangman-v0", [0, 25], lives=1)
    assert alike("AdversarialHangman-v0", [25])
    assert not alike("AdversarialHangman-v0", [25], ghost=True)


@pytest.mark.parametrize("mode", MODES)
def test_the_board_shows_answers_but_not_the_secret(mode):
    def seen(theirs):
        return frame("GuessWho-v0", mode, {"secrets": ("Sam", theirs), "first": "agent"}, [0])

    assert np.array_equal(seen("Tom"), seen("Max"))
    assert not np.array_equal(seen("Tom"), seen("Anne"))


def test_the_text_of_a_hangman_game():
    text = frame("Hangman-v0", "ansi", {"word": "jazz"}, [25, 4, 19])
    assert all(part in text for part in ("_ _ z z", "misses: e t", "lives: 4 of 6"))


def test_each_letter_of_other_alphabets_has_its_own_glyph():
    letters = "äßñжяλως"
    pictures = {
        frame("Hangman-v0", "rgb_array", {"word": c}, [i], words=list(letters)).tobytes()
        for i, c in enumerate(sorted(letters))
    }
    assert len(pictures) == len(letters)


def test_every_classic_face_is_different():
    board = load_board("classic")
    assert len({portrait(board, row, 48).tobytes() for row in range(24)}) == 24


def test_a_large_board_with_awkward_names_fits_the_same_frame():
    names = [f"{number}\x1b[31m\n{'long ' * 9}" for number in range(128)]
    board = Board(names, "abcdefg", (np.arange(128)[:, None] >> np.arange(7)) & 1)
    picture = frame("GuessWho-v0", "rgb_array", None, [0], board=board)
    assert picture.shape == frame("GuessWho-v0", "rgb_array", None, []).shape
    assert "\x1b" not in frame("GuessWho-v0", "ansi", None, [0], board=board)


def test_a_batch_renders_each_game():
    envs = gym.make_vec("guessgym/Hangman-v0", 2, render_mode="ansi")
    envs.reset(options={"word": ["a", "be"]})
    assert [text.count("_") for text in envs.render()] == [1, 2]


def test_human_mode_prints_where_there_is_no_screen(capsys):
    import matplotlib

    matplotlib.use("agg")
    frame("Hangman-v0", "human", {"word": "jazz"}, [25])
    assert "_ _ z z" in capsys.readouterr().out
