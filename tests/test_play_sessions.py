import string
from itertools import pairwise

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st
from play_helpers import WORDS

from guessgym.app.games.guess_who.terminal import SecretCharacter
from guessgym.app.games.hangman.session import places_in
from guessgym.app.games.hangman.terminal import SecretWord
from guessgym.envs.errors import GuessGymError
from guessgym.envs.guess_who.board import Board
from guessgym.games import ADVERSARIAL_HANGMAN, GUESS_WHO, HANGMAN

letter_orders = st.permutations(string.ascii_lowercase)


def open_session(game, settings, seed=None):
    return game.part("play").session(game, settings, seed)


def started(game, seed=0, options=None, **settings):
    session = open_session(game, settings, seed)
    session.start(options)
    return session


@given(st.integers(0, 1000), letter_orders)
def test_a_session_plays_as_the_environment_and_records_it_truly(seed, letters):
    session = started(ADVERSARIAL_HANGMAN, seed)
    env = gym.make(ADVERSARIAL_HANGMAN.env_id, words="common", transparent=True, ghost=True)
    env.reset(seed=seed)
    for letter in letters:
        before = session.turns[-1]
        session.hint("random")
        session.move(session.action_for(letter.upper()))
        _, _, over, _, info = env.step(string.ascii_lowercase.index(letter))
        turn = session.turns[-1]
        assert (turn.held, turn.given_up) == (info["ghost"], info.get("swapped_from"))
        assert sum(turn.families.values()) == before.fitting
        assert turn.families[turn.view.shown] == turn.fitting
        assert session.over == over
        if over:
            break


@pytest.mark.parametrize(
    ("words", "typed", "letter"),
    [
        (["οδός", "σοφία"], "Σ", "σ"),
        (["οδός", "σοφία"], "ς", "ς"),
        (["ılık", "iki"], "I", "ı"),
        (["ılık", "iki"], "İ", "i"),
        (["café"], "E\u0301", "é"),
    ],
)
def test_capitals_mean_the_lists_own_letters(words, typed, letter):
    session = started(HANGMAN, words=words)
    assert session.label(session.action_for(typed)) == letter


@pytest.mark.parametrize("rules", ["narrow", "official"])
@pytest.mark.parametrize("opponent", ["naive", "binary-search", "equilibrium"])
def test_both_players_turns_are_recorded(rules, opponent):
    for seed in range(10):
        session = started(GUESS_WHO, seed, rules=rules, opponent=opponent)
        while not session.over:
            session.move(session.hint("greedy"))
        setup, view, turns = session.engine.setup, session.view, session.turns
        assert all(one.mine != other.mine for one, other in pairwise(turns))
        for turn in turns:
            sought = view.sought if turn.mine else view.own_character
            named = turn.action - setup.question_count
            assert turn.yes == (
                setup.answers[turn.action, sought] if named < 0 else named == sought
            )


def test_an_opponent_that_wins_on_its_first_move_ends_the_game_at_once():
    pair = Board(["Ann", "Bob"], ["hat"], [[True], [False]])
    session = started(GUESS_WHO, options={"first": "opponent"}, board=pair)
    assert session.over
    assert session.verdict().startswith("Lost")
    assert [turn.mine for turn in session.turns] == [False]


@given(st.text(string.ascii_lowercase, min_size=1, max_size=32), letter_orders)
def test_true_answers_about_any_word_are_never_a_contradiction(word, letters):
    secret = SecretWord(open_session(ADVERSARIAL_HANGMAN, {"words": WORDS}), len(word))
    real = started(HANGMAN, options={"word": word}, words=WORDS, lives=None)
    for letter in letters:
        if not real.over:
            secret.answer(real.action_for(letter), places_in(word, letter))
            real.move(real.action_for(letter))
            assert (secret.session.engine.observations() == real.engine.observations()).all()
    secret.check(word)


def test_a_blank_that_no_letter_is_left_for_is_a_contradiction():
    secret = SecretWord(open_session(HANGMAN, {"words": WORDS, "lives": None}), 2)
    secret.answer(0, 0b01)
    for letter in range(1, 25):
        secret.answer(letter, 0)
    with pytest.raises(GuessGymError, match=r"contradicts.*place 2"):
        secret.answer(25, 0)
    secret.answer(25, 0b10)
    assert secret.session.won


def test_answers_that_fit_nobody_are_refused_and_can_be_taken_back():
    session = open_session(GUESS_WHO, {"opponent": None})
    secret = SecretCharacter(session)
    secret.answer(session.action_for("female"), True)
    with pytest.raises(GuessGymError, match="contradicts"):
        secret.answer(session.action_for("beard"), True)
    assert len(session.view.standing) == 5
    secret.undo()
    secret.answer(session.action_for("beard"), True)
    assert len(session.view.standing) == 4
