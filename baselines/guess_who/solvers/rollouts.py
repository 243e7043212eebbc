"""Plays against an opponent that is known only by its answers, by rolling games out."""

import numpy as np

from ....envs.arrays import Array, Floats, Ints
from ....envs.core.players import Actor, Chance
from ....envs.guess_who.positions import retrace, state_at
from ....envs.guess_who.rules import AGENT, OPPONENT, GuessWhoState
from ....envs.guess_who.setup import GuessWhoSetup
from ..simple import Greedy
from ..strategy import PureStrategy
from .deadlines import Forecasts, plan
from .matches import every_deal, games_of
from .sets import distinct_rows

# The opponent's own character may sway it, so it is tried with up to this many that it may hold.
SECRETS_TRIED = 3
ROLLOUTS = 96
"""For each position, against an opponent that plays by chance."""
# A rollout can be wrong, so this much weight goes to finishing sooner whatever it says.
_DOUBT = 0.01
_DOUBT_DECAY = 0.7
_POSITIONS_AT_ONCE = 512
_PRIMES = 2, 3, 5, 7, 11, 13, 17, 19, 23, 29


class RolloutPlayer(PureStrategy):
    """Forecasts when the opponent will finish, and takes the best question against those odds."""

    setup: GuessWhoSetup

    def __init__(self, setup: GuessWhoSetup, opponent: Actor, by_chance: bool) -> None:
        super().__init__(setup)
        self._opponent = opponent
        self._by_chance = by_chance

    def prefer(self, observations: Array) -> Ints:
        firsts, rows = distinct_rows(observations)
        seen, actions = observations[firsts], np.empty(len(firsts), np.int64)
        # One batch even of no rows, so that a board past the limits is refused at once.
        for start in range(0, max(len(seen), 1), _POSITIONS_AT_ONCE):
            batch = slice(start, start + _POSITIONS_AT_ONCE)
            forecasts = self._forecasts(seen[batch])
            actions[batch] = plan(self.setup, self.setup.standing(seen[batch]), forecasts)[0]
        return actions[rows]

    def _forecasts(self, seen: Array) -> Forecasts:
        setup = self.setup
        state, positions = self._rollouts(seen)
        shares = 1 / np.bincount(positions)[positions]

        def share_of(games: Ints) -> Array:
            return np.bincount(positions[games], shares[games], len(seen))

        alive, warned, gifts = np.zeros((3, len(seen), len(setup.board) + 1))
        games = np.arange(state.count)
        ranks = games - np.searchsorted(positions, positions)
        # I never need more turns than I have characters standing.
        last_turns = setup.standing(seen).sum(axis=1)[positions]
        for turn in range(len(setup.board) + 1):
            alive[:, turn] = share_of(games)
            sure = setup.standing(state.observations[OPPONENT])[games].sum(axis=1) == 1
            warned[:, turn] = share_of(games[sure])
            _keep_pace(state, games)
            let_move(state, self._opponent, games, _spread(ranks[games], turn))
            gifts[:, turn] = share_of(games[state.winners[games] == AGENT])
            games = games[state.undecided(games) & (last_turns[games] > turn)]
            if not len(games):
                break
        haste = _DOUBT * _DOUBT_DECAY ** np.arange(alive.shape[1])
        return Forecasts(alive + haste, warned, gifts, np.arange(len(seen)))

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
