"""Plays every deal between deterministic players, on the environment's own rules."""

from collections.abc import Sequence

import numpy as np

from ...envs.arrays import Floats, Ints
from ...envs.errors import GuessGymError
from ...envs.guess_who.rules import AGENT, OPPONENT
from ...envs.guess_who.setup import GuessWhoSetup
from ...envs.guess_who.table import Table
from ...envs.players import Seat


def dealt(setup: GuessWhoSetup, mine: Ints, theirs: Ints) -> Table:
    table = Table(len(mine), setup)
    table.characters[AGENT], table.characters[OPPONENT] = mine, theirs
    setup.standing(table.sheets)[:] = setup.opponent_standing(table.sheets)[:] = 1
    np.put_along_axis(setup.own_character(table.sheets), table.characters[..., None], 1, axis=2)
    return table


def every_deal(setup: GuessWhoSetup) -> Table:
    size = len(setup.board)
    return dealt(setup, *np.divmod(np.arange(size * size), size))


def copied(table: Table, games: Ints) -> Table:
    copy = Table(len(games), table.setup)
    copy.characters[:], copy.sheets[:] = table.characters[:, games], table.sheets[:, games]
    copy.winners[:] = table.winners[games]
    return copy


def no_luck() -> Floats:
    raise GuessGymError("of the random players, only naive has exact figures; use evaluate")


def play_out(table: Table, order: Sequence[tuple[int, Seat]]) -> Ints:
    """Let the seats take turns in `order` to the end. Returns the questions of the agent's seat."""
    games = np.arange(table.count)
    questions = np.zeros(table.count, np.int64)
    for seat, player in list(order) * table.setup.turn_limit:
        games = games[table.undecided(games)]
        if not len(games):
            break
        actions = player.moves(table.sheets[seat, games], no_luck)
        table.move(seat, games, actions)
        questions[games] += (actions < table.setup.question_count) * (seat == AGENT)
    return questions
