"""Improves on given strategies against a deterministic opponent, by trying moves in every deal.

All deals are played side by side. Those that look the same to me must get the same move, and are
exactly what I should believe: so the book also reads what the opponent's questions give away.
"""

from collections.abc import Sequence

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.core.players import Actor
from ...envs.guess_who.rules import AGENT, OPPONENT
from ...envs.guess_who.setup import GuessWhoSetup
from ...envs.guess_who.state import GuessWhoState
from ..agent import RandomAgent
from .matches import copied, every_deal, no_draws, play_out
from .sets import distinct_rows

# The work grows with the square of the characters, so a larger board gets no book.
MOST_CHARACTERS = 32
EVEN_QUESTIONS_TRIED = 4

Playbook = dict[bytes, int]


def write_playbook(setup: GuessWhoSetup, opponent: Actor, strategies: Sequence[Actor]) -> Playbook:
    """A move for each observation that arises; none if the opponent turns out to be random."""
    if len(setup.board) > MOST_CHARACTERS or not _repeats_itself(setup, opponent, strategies[-1]):
        return {}
    deals = every_deal(setup)
    state = copied(deals, np.arange(2 * deals.count) // 2)
    games = np.arange(state.count)
    _reply(state, opponent, games[::2])
    book: Playbook = {}
    for _ in range(len(setup.board)):
        games = games[state.undecided(games)]
        if not len(games):
            break
        seen, groups = distinct_rows(state.observations[AGENT, games])
        actions = _best_tried(copied(state, games), opponent, strategies, seen, groups)
        book.update(zip(map(bytes, seen), actions.tolist(), strict=True))
        state.move(AGENT, games, actions[groups])
        _reply(state, opponent, games)
    return book


def _best_tried(
    state: GuessWhoState, opponent: Actor, strategies: Sequence[Actor], seen: Array, groups: Ints
) -> Ints:
    """For each row of `seen`, the move that wins most when one of the strategies takes over."""
    setup, rows = state.setup, np.arange(len(seen))
    standing = setup.standing(seen).astype(np.float32)
    yeses = standing @ setup.answers.T
    smaller = np.minimum(yeses, standing.sum(axis=1, keepdims=True) - yeses)
    even = np.argsort(-smaller, axis=1, kind="stable")[:, :EVEN_QUESTIONS_TRIED]
    tried = np.zeros((len(seen), setup.action_count), np.bool_)
    tried[:, : setup.question_count][rows[:, None], even] = smaller[rows[:, None], even] > 0
    usual = [strategy.act(seen, no_draws) for strategy in strategies]
    for actions in usual:
        tried[rows, actions] = True

    wins = np.where(tried, 0, -1)
    games, actions = tried[groups].nonzero()
    for strategy in strategies:
        trial = copied(state, games)
        trial.move(AGENT, np.arange(len(games)), actions)
        play_out(trial, [(OPPONENT, opponent), (AGENT, strategy)])
        won = np.zeros_like(wins)
        np.add.at(won, (groups[games], actions), trial.winners == AGENT)
        wins[tried] = np.maximum(wins, won)[tried]
    if setup.official:
        names = wins[:, setup.question_count :]
        names[:] = 0
        np.add.at(names, (groups, state.characters[OPPONENT]), 1)
    return np.where(wins[rows, usual[0]] == wins.max(axis=1), usual[0], wins.argmax(axis=1))


def _reply(state: GuessWhoState, opponent: Actor, games: Ints) -> None:
    games = games[state.undecided(games)]
    if len(games):
        state.move(OPPONENT, games, opponent.act(state.observations[OPPONENT, games], no_draws))


def _repeats_itself(setup: GuessWhoSetup, opponent: Actor, strategy: Actor) -> bool:
    if isinstance(opponent.player, RandomAgent):
        return False
    once, again = every_deal(setup), every_deal(setup)
    for state in (once, again):
        play_out(state, [(OPPONENT, opponent), (AGENT, strategy)])
    return np.array_equal(once.observations, again.observations) and np.array_equal(
        once.winners, again.winners
    )
