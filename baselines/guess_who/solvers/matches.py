"""Plays every deal, and every move that chance can bring, on the environment's own rules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Floats, Ints
from ....envs.core.players import Actor, Chance
from ....envs.guess_who.positions import state_at
from ....envs.guess_who.rules import AGENT, OPPONENT, UNDECIDED, GuessWhoState, numbered_deals
from ....envs.guess_who.setup import GuessWhoSetup
from ..equilibrium import EQUILIBRIA
from ..strategy import baseline_kind
from .limits import Budget
from .sets import distinct_rows

MOST_BRANCHES = 10_000_000
_GAMES_AT_ONCE = 30_000


def dealt(
    setup: GuessWhoSetup, mine: Ints, theirs: Ints, first: Ints | int = AGENT
) -> GuessWhoState:
    state = GuessWhoState(len(mine), setup)
    state.start(np.arange(len(mine)), mine, theirs, first)
    return state


def every_deal(setup: GuessWhoSetup, first_movers: int = 1) -> GuessWhoState:
    size = len(setup.board)
    return dealt(setup, *numbered_deals(size, np.arange(first_movers * size**2)))


def games_of(state: GuessWhoState, games: Ints) -> GuessWhoState:
    """New games that start where these undecided ones stand."""
    setup, (mine, theirs) = state.setup, state.observations
    return state_at(
        setup, mine[games], state.characters[OPPONENT, games], setup.asked(theirs)[games]
    )


def no_draws() -> Floats:
    """For `Actor.act`, with a player that states no chances."""
    raise AssertionError("a player with chances must be asked for them")


def likely_moves(player: Actor, observations: Array) -> tuple[Ints, Ints, Floats]:
    """Every move that the player may make: its row, its action and its chance."""
    if player.chance is not Chance.STATED:
        count = len(observations)
        return np.arange(count), player.act(observations, no_draws), np.ones(count)
    chances = player.chances(observations)
    rows, actions = chances.nonzero()
    return rows, actions, chances[rows, actions]


class Ends(NamedTuple):
    """For each game, the expected wins and questions of the agent's seat."""

    wins: Floats
    questions: Floats


class _Branches(NamedTuple):
    """Some `games` of a state, the games that they come from, and their chances."""

    state: GuessWhoState
    games: Ints
    origins: Ints
    chances: Floats
    moves_made: int

    def merged(self, seat: int) -> "_Branches":
        """Where this seat heeds the set that it has left, and not which questions left it."""
        state = self.state
        state.setup.asked(state.observations[seat])[:] = 0
        positions = distinct_rows(np.hstack(list(state.observations[:, self.games])))[1]
        keys = self.origins * len(self.games) + positions
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        chances: Array = np.bincount(places, self.chances)
        return self._replace(
            games=self.games[firsts], origins=self.origins[firsts], chances=chances
        )

    def in_batches(self) -> Iterator["_Branches"]:
        for start in range(0, len(self.games), _GAMES_AT_ONCE):
            part = slice(start, start + _GAMES_AT_ONCE)
            games, origins, chances = self.games[part], self.origins[part], self.chances[part]
            yield self._replace(games=games, origins=origins, chances=chances)


def play_out(start: GuessWhoState, order: Sequence[tuple[int, Actor]]) -> Ends:
    """Let the seats take turns in `order` to the end. `start` stays as it is."""
    setup, budget = start.setup, Budget(MOST_BRANCHES, "moves in the games that chance can bring")
    ends = Ends((start.winners == AGENT).astype(np.float64), np.zeros(start.count))
    games = np.flatnonzero(start.winners == UNDECIDED)
    pending = list(_Branches(start, games, games, np.ones(len(games)), 0).in_batches())
    while pending:
        state, games, origins, chances, moves_made = pending.pop()
        seat, player = order[moves_made % len(order)]
        rows, actions, likelihoods = likely_moves(player, state.observations[seat, games])
        budget.spend(len(rows))
        state = games_of(state, games[rows])
        state.move(seat, np.arange(len(rows)), actions)
        origins, chances = origins[rows], chances[rows] * likelihoods
        asking = (actions < setup.question_count) & (seat == AGENT)
        ends.questions[:] += np.bincount(origins, chances * asking, start.count)
        ends.wins[:] += np.bincount(origins, chances * (state.winners == AGENT), start.count)
        if moves_made + 1 < setup.turn_limit * len(order):
            games = np.flatnonzero(state.winners == UNDECIDED)
            later = _Branches(state, games, origins[games], chances[games], moves_made + 1)
            if baseline_kind(setup, player.player, EQUILIBRIA):
                later = later.merged(seat)
            pending += later.in_batches()
    return ends
