"""Plays against an opponent that is known only by its answers, by rolling games out."""

from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Floats, Ints
from ....envs.core.players import Actor, Chance
from ....envs.guess_who.positions import retrace, state_at
from ....envs.guess_who.rules import AGENT, OPPONENT, GuessWhoState
from ....envs.guess_who.setup import GuessWhoSetup
from ..simple import Greedy
from ..strategy import PureStrategy, best_actions
from .classes import classes_of
from .deadlines import Forecasts, worths
from .matches import every_deal, games_of
from .sets import as_sets, distinct_rows

# The opponent's own character may sway it, so it is tried with up to this many that it may hold.
SECRETS_TRIED = 3
ROLLOUTS = 96
"""For each position, against an opponent that plays by chance."""
# A rollout can be wrong, so this much weight goes to finishing sooner whatever it says.
_DOUBT = 0.01
_DOUBT_DECAY = 0.7
_POSITIONS_AT_ONCE = 1024
_PRIMES = 2, 3, 5, 7, 11, 13, 17, 19, 23, 29


class _Fates(NamedTuple):
    """What became of some rollouts. The lists have, turn by turn, those that `Forecasts` counts."""

    next_boards: Ints
    """Numbers what the opponent has standing after its first move."""
    alive: list[Ints]
    warned: list[Ints]
    gifts: list[Ints]


class RolloutPlayer(PureStrategy):
    """Forecasts when the opponent will finish, and takes the best question against those odds."""

    setup: GuessWhoSetup

    def __init__(self, setup: GuessWhoSetup, opponent: Actor, by_chance: bool) -> None:
        super().__init__(setup)
        self._opponent = opponent
        self._by_chance = by_chance
        classes_of(setup)  # A board past the limits is refused now, and not during a game.

    def prefer(self, observations: Array) -> Ints:
        firsts, rows = distinct_rows(observations)
        seen, actions = observations[firsts], np.empty(len(firsts), np.int64)
        for start in range(0, len(seen), _POSITIONS_AT_ONCE):
            batch = slice(start, start + _POSITIONS_AT_ONCE)
            actions[batch] = self._best_moves(seen[batch])
        return actions[rows]

    def _best_moves(self, seen: Array) -> Ints:
        """I shall see the opponent's next move before I go on, so each has its own forecast."""
        state, positions = self._rollouts(seen)
        ranks = np.arange(state.count) - np.searchsorted(positions, positions)
        fates = self._play_on(state, ranks)
        # The few rollouts of a player without chance, taken apart, would each foretell the game.
        keys = positions * state.count + fates.next_boards * self._by_chance
        _, firsts, cases = np.unique(keys, return_index=True, return_inverse=True)
        shares = 1 / np.bincount(positions)[positions]
        forecasts = _forecasts(self.setup, fates, cases, shares)
        standing = self.setup.standing(seen)
        by_case = worths(self.setup, standing[positions[firsts]], forecasts)
        starts = np.searchsorted(positions[firsts], np.arange(len(seen)))
        asking, naming = (np.add.reduceat(worth, starts) for worth in by_case)
        return best_actions(self.setup, standing, asking, naming)

    def _play_on(self, state: GuessWhoState, ranks: Ints) -> _Fates:
        """`ranks` number the rollouts of each position."""
        setup, games = self.setup, np.arange(state.count)
        their_boards = setup.standing(state.observations[OPPONENT])
        # I never need more turns than I have characters standing.
        last_turns = setup.standing(state.observations[AGENT]).sum(axis=1)
        fates = _Fates(np.zeros(state.count, np.int64), [], [], [])
        for turn in range(len(setup.board) + 1):
            fates.alive.append(games)
            fates.warned.append(games[their_boards[games].sum(axis=1) == 1])
            _keep_pace(state, games)
            let_move(state, self._opponent, games, _spread(ranks[games], turn))
            fates.gifts.append(games[state.winners[games] == AGENT])
            if turn == 0:
                fates.next_boards[:] = np.unique(as_sets(their_boards), return_inverse=True)[1]
            games = games[state.undecided(games) & (last_turns[games] > turn)]
            if not len(games):
                break
        return fates

    def _rollouts(self, seen: Array) -> tuple[GuessWhoState, Ints]:
        """Games that start at the positions, and the row of `seen` that each one is for.

        I cannot see which questions the opponent has asked, so those come from a replay.
        """
        standing = self.setup.standing(seen).astype(np.bool_)
        standing[:, 0] |= ~standing.any(axis=1)
        positions, secrets = (standing & (standing.cumsum(axis=1) <= SECRETS_TRIED)).nonzero()
        # Each is tried with either of us as the first mover.
        head_starts = np.tile([False, True], len(positions))
        positions, secrets = positions.repeat(2), secrets.repeat(2)
        state, games = state_at(self.setup, seen[positions], secrets), np.arange(len(positions))
        fits = retrace(state, games, head_starts, lambda some: _ask(state, self._opponent, some))
        if self._by_chance:  # Then a replay fits only by luck.
            games = games.repeat(ROLLOUTS // np.bincount(positions)[positions])
        else:
            explained = np.bincount(positions, fits) > 0
            games = games[fits | ~explained[positions]]
        return games_of(state, games), positions[games]


def _forecasts(setup: GuessWhoSetup, fates: _Fates, cases: Ints, shares: Floats) -> Forecasts:
    """For each case, with its chances scaled by its share of its position's rollouts."""
    totals, turns = np.bincount(cases, shares), len(setup.board) + 1

    def by_turn(counted: list[Ints]) -> Floats:
        chances = np.zeros((len(totals), turns))
        for turn, games in enumerate(counted):
            chances[:, turn] = np.bincount(cases[games], shares[games], len(totals))
        return chances

    haste = totals[:, None] * _DOUBT * _DOUBT_DECAY ** np.arange(turns)
    alive = by_turn(fates.alive) + haste
    return Forecasts(alive, by_turn(fates.warned), by_turn(fates.gifts), np.arange(len(totals)))


def plays_by_chance(setup: GuessWhoSetup, opponent: Actor) -> bool:
    """One that we cannot see into is asked everything twice. One with a memory is refused."""
    if opponent.chance is not Chance.HIDDEN:
        return opponent.chance is Chance.STATED
    state = every_deal(setup)
    games = np.arange(state.count)
    for _ in range(setup.turn_limit):
        actions = _ask(state, opponent, games)
        if not np.array_equal(actions, _ask(state, opponent, games)):
            return True
        state.move(OPPONENT, games, actions)
        if not len(games := games[state.undecided(games)]):
            break
        _keep_pace(state, games)
    return False


def let_move(
    state: GuessWhoState, opponent: Actor, games: Ints, draws: Floats | None = None
) -> None:
    """In those of `games` that are undecided."""
    going = state.undecided(games)
    if going.any():
        draws = None if draws is None else draws[going]
        state.move(OPPONENT, games[going], _ask(state, opponent, games[going], draws))


def _ask(state: GuessWhoState, opponent: Actor, games: Ints, draws: Floats | None = None) -> Ints:
    """The draws are never the opponent's own, so that its stream is left alone."""
    middles = np.full(len(games), 0.5)
    seen = state.observations[OPPONENT, games]
    return opponent.act(seen, lambda: middles if draws is None else draws)


def _spread(ranks: Ints, turn: int) -> Floats:
    """Draws that cover [0, 1) evenly over a position's rollouts, in another order each turn."""
    step = np.sqrt(_PRIMES[turn % len(_PRIMES)])
    draws: Floats = (ranks + 1) * step % 1
    return draws


def _keep_pace(state: GuessWhoState, games: Ints) -> None:
    """Show the opponent ordinary progress on my side, but stop short of winning."""
    setup, observations = state.setup, state.observations[AGENT, games]
    questions = Greedy(setup).prefer(observations)
    answers = setup.answers[questions, state.characters[OPPONENT, games]]
    left = setup.standing(observations) & (setup.answers[questions] == answers[:, None])
    going = ((left.sum(axis=1) > 1) | setup.official) & state.undecided(games)
    state.move(AGENT, games[going], questions[going])
