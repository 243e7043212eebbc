import gymnasium as gym
import pytest
from awkward_replies import NO_MARK, ONE_MARK, SEVERAL_MARKS, rows
from hypothesis import given
from hypothesis import strategies as st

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


def misread(table, **options):
    envs = games(**options)
    read = [(reply, meant, read_in(envs[setting], reply)) for setting, meant, reply in rows(table)]
    return [(reply, move) for reply, meant, move in read if (move or "-") != meant]


@pytest.mark.parametrize("strict", [False, True])
def test_every_reply_with_one_mark_is_read_and_the_last_line_settles_several(strict):
    assert misread(ONE_MARK + SEVERAL_MARKS.lstrip(), strict=strict) == []


def test_without_a_mark_only_the_short_forms_are_read():
    assert misread(NO_MARK) == []
    strict = games(strict=True)
    assert not any(read_in(strict[setting], reply) for setting, _, reply in rows(NO_MARK))


@pytest.fixture(scope="module")
def envs():
    return games()


PROSE = st.text(st.characters(exclude_characters="[]［］【】<{"))


@given(PROSE, PROSE, st.sampled_from([("hangman", "q", "q"), ("official", "12", "hat")]))
def test_no_prose_changes_a_marked_move(envs, before, after, case):
    setting, mark, move = case
    assert read_in(envs[setting], f"{before}[{mark}]{after}") == move


@pytest.mark.parametrize(
    ("setting", "made", "reply", "move"),
    [
        ("hangman", "[e]", "[e] missed, so [t]", "t"),
        ("hangman", "[a]", "[t]\nI have found [a].", "t"),
        ("hangman", "[e]", "[e]", "e"),
        ("hangman", "[e]", "[e] missed, so [t] or [s]", None),
        ("words", "[a]", "Not [fuzz] but [jazz]", "jazz"),
        ("official", "[12]", "After [12], I ask [15].", "glasses"),
    ],
)
def test_a_move_already_made_counts_only_alone(envs, setting, made, reply, move):
    read_in(envs[setting], made)
    assert envs[setting].step(reply)[-1].get("move") == move


def test_the_next_prompt_says_that_a_question_was_turned_round(envs):
    envs["official"].reset(options={"secrets": ("Tom", "Max")})
    prompt = envs["official"].step("Is it a man?")[0]
    assert "turned into its opposite, female. You asked female: no." in prompt


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (" ", "it was empty"),
        ("<think>[e]", "it had nothing but reasoning"),
        ("I don't know", "it had no move in square brackets"),
        ("[e] or [t]", "it did not settle on one move"),
    ],
)
def test_the_model_is_told_why_a_reply_was_refused(envs, reply, reason):
    envs["hangman"].reset()
    assert reason in envs["hangman"].step(reply)[0]


def test_synonyms_and_opposites_belong_to_the_classic_board():
    board = Board(["Ada", "Ben"], ["female", "ginger_hair"], [[1, 0], [0, 1]])
    env = TextGame(gym.make(GUESS_WHO, board=board, opponent=None))
    assert read_in(env, "female") == "female"
    assert not any(read_in(env, reply) for reply in ("Is it a woman?", "a man?", "red hair"))


def test_a_word_of_small_talk_is_played_where_the_position_shows_it():
    env = TextGame(gym.make(HANGMAN, words=["sure"]), whole_words=True)
    assert read_in(env, "Sure!") is None
    env.step("[u]")
    assert env.step("Sure!")[-1]["is_success"]
