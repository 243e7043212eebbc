"""Reads a Hangman position as a person types it, and ranks its letters."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.arrays import Array, Floats, Ints
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError, a_few, quoted
from ...envs.hangman.observation import BLANK, FIRST_LETTER, PLACES
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.slurs import without_slurs
from ...envs.hangman.spelling import normalize, playable
from ...envs.hangman.word_index import fitting_rows, word_index
from ..advice import Advice, texts
from .language.model import language_model


def advise(
    game: GameSpec, position: object, missed: object = (), **arguments: Any
) -> tuple[Any, Array, Advice]:
    """The engine, the position as its observation, and the ranking."""
    arguments = game.part("engine").for_scoring(arguments)
    engine = game.make_engine(1, {"split": "all", "lives": None} | arguments)
    observation = _observation(engine.setup, position, missed)
    listed = arguments.get("words", engine.default_of("words"))
    among = Path(listed).name if isinstance(listed, str | Path) else ""
    return engine, observation, replace(rank(engine.setup, observation), among=among)


def _observation(setup: HangmanSetup, position: object, missed: object) -> Array:
    alphabet = setup.alphabet
    shown = board_of(position, alphabet) if isinstance(position, str) else ""
    if not 1 <= len(shown) <= PLACES:
        raise GuessGymError(
            f"give the word so far, as in _a__a_, in 1 to {PLACES} places; not {quoted(position)}"
        )
    misses = set(re.sub(r"[\s,;]", "", spelt(" ".join(texts(missed)), alphabet)))
    # A miss that no listed word has tells nothing, and is no slip.
    odd = {miss for miss in misses if not playable(f"a{miss}")}
    if odd := odd | set(shown).difference(alphabet, "_"):
        raise GuessGymError(f"not in the list's alphabet, {alphabet}: {a_few(sorted(odd))}")
    if both := misses.intersection(shown):
        raise GuessGymError(f"{a_few(sorted(both))} cannot be both missed and shown in {shown}")
    guessed = [letter in misses or letter in shown for letter in alphabet]
    if "_" in shown and all(guessed):
        raise GuessGymError(f"every letter is shown or missed, so none fits a blank of {shown}")
    lives = setup.lives - len(misses.intersection(alphabet))
    if lives < 1:
        raise GuessGymError(f"with lives={setup.lives}, these misses have lost the game already")
    places = [BLANK if one == "_" else FIRST_LETTER + alphabet.index(one) for one in shown]
    padding = [0] * (PLACES - len(shown))
    return np.array([*places, *padding, *guessed, lives], np.int16)


def rank(setup: HangmanSetup, observation: Array) -> Advice:
    """By the chance of a hit among the known words that fit; by `bayes`'s where none does."""
    known = setup.known
    rows, weights = _fitting(setup, observation)
    holds = np.zeros((len(rows), FIRST_LETTER + setup.action_count), np.bool_)
    np.put_along_axis(holds, known.codes[rows], True, axis=1)
    counts = holds[:, FIRST_LETTER:].sum(axis=0).tolist()
    chances = np.zeros(setup.action_count)
    if len(rows):
        chances = np.average(holds[:, FIRST_LETTER:], axis=0, weights=weights)
    elif BLANK in observation[:PLACES]:
        chances = language_model(known).letter_chances(observation)
    useful = np.flatnonzero(setup.allowed(observation) & (chances > 0)).tolist()
    moves = [
        {
            "move": setup.alphabet[action],
            "action": action,
            "chance": float(chances[action]),
            "words": counts[action],
        }
        for action in sorted(useful, key=lambda action: -chances[action])
    ]
    fitting = without_slurs(known.words[row] for row in rows)
    agent = "candidates" if len(rows) else "bayes"
    return Advice(moves, fitting, agent, withheld=len(rows) - len(fitting))


def _fitting(setup: HangmanSetup, observation: Array) -> tuple[Ints, Floats | None]:
    """Rows and weights of the fitting words that the host can deal; if none, of all that fit."""
    rows = fitting_rows(word_index(setup.known), observation)
    if setup.weights is None or not setup.weights[rows].any():
        return rows, None
    dealt = rows[setup.weights[rows] > 0]
    return dealt, setup.weights[dealt]


def spelt(text: str, alphabet: str) -> str:
    """Typed text in a list's own letters."""
    return normalize(text.replace("I", "ı") if "ı" in alphabet else text)


def board_of(text: str, alphabet: str) -> str:
    """A typed board, with an underscore for each blank."""
    board = re.sub(r"[-?.*]", "_", "".join(text.replace("…", "...").split()))
    # Python would take a capital sigma before a blank for the last letter of a word.
    board = re.sub("Σ$", "ς", board) if "ς" in alphabet else board
    return spelt(board.replace("Σ", "σ"), alphabet)
