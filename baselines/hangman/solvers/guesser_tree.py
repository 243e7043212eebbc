"""Every position that a guesser with known chances can reach, on the words of one length."""

from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Bools, Floats, Ints
from ....envs.core.players import Actor
from ....envs.hangman.observation import BLANK, FIRST_LETTER, PLACES, guessed, lives_left, places
from ....envs.hangman.setup import HangmanSetup
from ....envs.hangman.words import WordList

_MOST_STEPS = 3_000_000
"""Of one turn, where a step is one guess at one position against one word."""
_MOST_OUTCOMES = 600_000
_OVER = -1


class TreeTooLargeError(Exception):
    """The guesser spreads its chances over too many letters."""


class _Front(NamedTuple):
    """The positions at the start of a turn."""

    positions: Array
    reach: Floats
    """The chance of each, against any word that fits it."""
    fit_positions: Ints
    fit_words: Ints
    """With `fit_positions`, every pair of a position and a word that fits it."""


class _Turn(NamedTuple):
    """A move is a position and a letter. An outcome is a move and an answer, in order of move."""

    move_positions: Ints
    move_chances: Floats
    outcome_moves: Ints
    outcome_costs: Floats
    outcome_positions: Ints
    """In the next turn, or `_OVER`."""


class GuesserTree:
    """A cost is a mistake, or under `reward="win"` a game lost."""

    def __init__(self, guesser: Actor, setup: HangmanSetup, words: WordList) -> None:
        self._guesser = guesser
        self._for_wins = setup.reward == "win"
        self._answers = _answers_of(words)
        self._word_costs = np.zeros(len(words))
        self._turns: list[_Turn] = []
        front = _opening(setup, words)
        while len(front.positions):
            front = self._play_turn(front)

    def word_costs(self) -> Floats:
        """The expected cost of each word, from a host that keeps to it."""
        return self._word_costs

    def cheaters_cost(self) -> float:
        """The expected cost from a host that sees each guess, and then gives the worst answer."""
        values: Array = np.zeros(0)
        for turn in reversed(self._turns):
            later = np.append(values, 0)[turn.outcome_positions]
            worst = np.zeros(len(turn.move_chances))
            np.maximum.at(worst, turn.outcome_moves, turn.outcome_costs + later)
            values = np.bincount(turn.move_positions, turn.move_chances * worst)
        return float(values[0])

    def _play_turn(self, front: _Front) -> _Front:
        chances = self._guesser.chances(front.positions)
        move_positions, letters = chances.nonzero()
        move_chances = chances[move_positions, letters]
        move_reach = front.reach[move_positions] * move_chances

        step_moves, step_words = _steps(front, move_positions)
        step_answers = self._answers[step_words, letters[step_moves]]
        outcomes, step_outcomes = np.unique(
            step_moves << PLACES | step_answers, return_inverse=True
        )
        if len(outcomes) > _MOST_OUTCOMES:
            raise TreeTooLargeError
        moves, answers = np.divmod(outcomes, 2**PLACES)

        after, missed = _answered(front.positions[move_positions[moves]], letters[moves], answers)
        lost = lives_left(after) == 0
        costs = (lost if self._for_wins else missed).astype(np.float64)
        np.add.at(self._word_costs, step_words, move_reach[step_moves] * costs[step_outcomes])

        going = np.flatnonzero(~lost & (places(after) == BLANK).any(axis=1))
        firsts, merged = _distinct(after[going])
        leads_to = np.full(len(outcomes), _OVER)
        leads_to[going] = merged
        self._turns.append(_Turn(move_positions, move_chances, moves, costs, leads_to))

        # The same words fit a position whichever way it was reached, so one way lists them.
        listing = np.isin(step_outcomes, going[firsts])
        reach = np.bincount(merged, move_reach[moves[going]]).astype(np.float64)
        fit_positions = leads_to[step_outcomes[listing]]
        return _Front(after[going[firsts]], reach, fit_positions, step_words[listing])


def _opening(setup: HangmanSetup, words: WordList) -> _Front:
    position = np.zeros((1, PLACES + setup.action_count + 1), np.int16)
    position[0, : words.lengths[0]] = BLANK
    position[0, -1] = setup.lives
    return _Front(position, np.ones(1), np.zeros(len(words), np.int64), np.arange(len(words)))


def _answers_of(words: WordList) -> Ints:
    """For each word and letter, a bit for each place that has the letter."""
    answers = np.zeros((len(words), len(words.alphabet)), np.int64)
    for place in range(words.lengths[0]):
        answers[np.arange(len(words)), words.codes[:, place] - FIRST_LETTER] |= 1 << place
    return answers


def _steps(front: _Front, move_positions: Ints) -> tuple[Ints, Ints]:
    """Every pair of a move and a word that fits its position, for moves in order of position."""
    counts = np.bincount(move_positions)[front.fit_positions]
    if counts.sum() > _MOST_STEPS:
        raise TreeTooLargeError
    first_moves = move_positions.searchsorted(front.fit_positions)
    first_steps = counts.cumsum() - counts
    moves = np.arange(counts.sum()) + np.repeat(first_moves - first_steps, counts)
    return moves, np.repeat(front.fit_words, counts)


def _answered(positions: Array, letters: Ints, answers: Ints) -> tuple[Array, Bools]:
    """The positions after these guesses, and which were mistakes, as a repeated letter is."""
    rows = np.arange(len(positions))
    missed = (answers == 0) | (guessed(positions)[rows, letters] == 1)
    for place in range(int(answers.max()).bit_length()):
        shown = answers >> place & 1 == 1
        positions[shown, place] = FIRST_LETTER + letters[shown]
    guessed(positions)[rows, letters] = 1
    positions[:, -1] -= missed
    return positions, missed


def _distinct(rows: Array) -> tuple[Ints, Ints]:
    """The first of each kind of row, and each row's kind."""
    whole = rows.astype(np.uint8).view(f"V{rows.shape[1]}").ravel()
    _, firsts, kinds = np.unique(whole, return_index=True, return_inverse=True)
    return firsts, kinds
