"""Improves on rollouts against a deterministic opponent, by trying moves in all deals together.

Deals that look the same to me must get the same move, so the book also reads what the opponent's
questions give away.
"""

from collections.abc import Sequence

import numpy as np

from ....envs.arrays import Array, Bools, Ints
from ....envs.core.players import Actor
from ....envs.guess_who.rules import AGENT, OPPONENT, GuessWhoState
from ....envs.guess_who.setup import GuessWhoSetup
from ..strategy import PureStrategy
from .matches import every_deal, games_of, no_draws, play_out
from .race import solved_race
from .rollouts import RolloutPlayer, let_move
from .sets import distinct_rows

# The work grows with the square of the characters, so a larger board gets no book.
MOST_CHARACTERS_IN_A_BOOK = 32
EVEN_QUESTIONS_TRIED = 4

Book = dict[bytes, int]


class _Racer(PureStrategy):
    """Takes the first of the race's best moves."""

    setup: GuessWhoSetup

    def prefer(self, observations: Array) -> Ints:
        setup, race = self.setup, solved_race(self.setup)
        rival_rows = race.rival_rows(setup.opponent_standing(observations))
        actions: Ints = race.best_moves(setup.standing(observations), rival_rows, 1).argmax(axis=1)
        return actions


def write_book(setup: GuessWhoSetup, opponent: Actor) -> Book:
    """A move for each observation that arises."""
    if len(setup.board) > MOST_CHARACTERS_IN_A_BOOK:
        return {}
    players = RolloutPlayer(setup, opponent, by_chance=False), _Racer(setup)
    strategies = [Actor(player, setup, "agent") for player in players]
    state = every_deal(setup, first_movers=2)
    games = np.arange(state.count)
    let_move(state, opponent, games[state.first_movers == OPPONENT])
    book: Book = {}
    for _ in range(len(setup.board)):
        games = games[state.undecided(games)]
        if not len(games):
            break
        firsts, groups = distinct_rows(state.observations[AGENT, games])
        seen = state.observations[AGENT, games[firsts]]
        actions = _best_tried(games_of(state, games), opponent, strategies, seen, groups)
        book.update(zip(map(bytes, seen), actions.tolist(), strict=True))
        state.move(AGENT, games, actions[groups])
        let_move(state, opponent, games)
    return book


def _best_tried(
    state: GuessWhoState, opponent: Actor, strategies: Sequence[Actor], seen: Array, groups: Ints
) -> Ints:
    """For each row of `seen`, the move that wins most when one of the strategies takes over."""
    setup, rows = state.setup, np.arange(len(seen))
    tried = _even_questions(setup, seen)
    usual = [strategy.act(seen, no_draws) for strategy in strategies]
    for actions in usual:
        tried[rows, actions] = True

    wins = np.where(tried, 0.0, -1.0)
    games, actions = tried[groups].nonzero()
    for strategy in strategies:
        trial = games_of(state, games)
        trial.move(AGENT, np.arange(len(games)), actions)
        ends = play_out(trial, [(OPPONENT, opponent), (AGENT, strategy)])
        won = np.zeros_like(wins)
        np.add.at(won, (groups[games], actions), ends.wins)
        wins[tried] = np.maximum(wins, won)[tried]
    if setup.official:
        names = wins[:, setup.question_count :]
        names[:] = 0
        np.add.at(names, (groups, state.characters[OPPONENT]), 1)
    return np.where(wins[rows, usual[0]] == wins.max(axis=1), usual[0], wins.argmax(axis=1))


def _even_questions(setup: GuessWhoSetup, seen: Array) -> Bools:
    """For each row, a mask of the few actions that split those standing most evenly."""
    standing = setup.standing(seen).astype(np.float32)
    yeses = standing @ setup.answers.T
    smaller = np.minimum(yeses, standing.sum(axis=1, keepdims=True) - yeses)
    rows = np.arange(len(seen))[:, None]
    even = np.argsort(-smaller, axis=1, kind="stable")[:, :EVEN_QUESTIONS_TRIED]
    mask = np.zeros((len(seen), setup.action_count), np.bool_)
    mask[rows, even] = smaller[rows, even] > 0
    return mask
