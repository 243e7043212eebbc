"""Forecasts an opponent that is known only by its `predict`, by playing against it in private."""

import numpy as np

from ...envs.arrays import Array, Floats, Ints
from ...envs.core.players import Actor
from ...envs.guess_who.rules import AGENT, OPPONENT, UNDECIDED
from ...envs.guess_who.setup import GuessWhoSetup
from ...envs.guess_who.state import GuessWhoState
from .deadlines import Forecasts, plan
from .matches import dealt
from .player import Player
from .sets import distinct_rows
from .simple import Greedy

# The opponent's own character may sway it, so it is tried with up to this many that it may hold.
SECRETS_TRIED = 3
# A rehearsal can be wrong, so this much weight goes to finishing sooner whatever it says.
_DOUBT = 0.01
_DOUBT_DECAY = 0.7


class Rehearser(Player):
    def __init__(self, setup: GuessWhoSetup, opponent: Actor) -> None:
        super().__init__(setup)
        self._opponent = opponent

    def prefer(self, observations: Array) -> Ints:
        seen, rows = distinct_rows(observations)
        alive, warned, gifts = _forecast(self.setup, self._opponent, seen)
        haste = _DOUBT * _DOUBT_DECAY ** np.arange(alive.shape[1])
        forecasts = Forecasts(alive + haste, warned, gifts, np.arange(len(seen)))
        return plan(self.setup, self.setup.standing(seen), forecasts)[0][rows]


def _forecast(setup: GuessWhoSetup, opponent: Actor, seen: Array) -> tuple[Floats, Floats, Floats]:
    standing = setup.standing(seen).astype(np.bool_)
    standing[:, 0] |= ~standing.any(axis=1)
    positions, secrets = (standing & (standing.cumsum(axis=1) <= SECRETS_TRIED)).nonzero()
    # Each is tried with either of us as the first mover.
    head_start = np.tile([0, 1], len(positions))
    positions, secrets = positions.repeat(2), secrets.repeat(2)
    state, fits = _reconstruct(setup, opponent, seen[positions], secrets, head_start)
    explained = np.bincount(positions, fits) > 0
    believed = fits | ~explained[positions]
    weights = believed / np.bincount(positions, believed)[positions]

    alive, warned, gifts = np.zeros((3, len(seen), len(setup.board) + 1))
    games = weights.nonzero()[0]
    # I never need more turns than I have characters standing.
    for turn in range(standing.sum(axis=1).max(initial=0) + 1):
        alive[:, turn] = np.bincount(positions[games], weights[games], len(seen))
        sure = games[setup.standing(state.observations[OPPONENT, games]).sum(axis=1) == 1]
        warned[:, turn] = np.bincount(positions[sure], weights[sure], len(seen))
        _keep_pace(state, games)
        _let_move(state, opponent, games)
        lost = games[state.winners[games] == AGENT]
        gifts[:, turn] = np.bincount(positions[lost], weights[lost], len(seen))
        games = games[state.undecided(games)]
    return alive, warned, gifts


def _reconstruct(
    setup: GuessWhoSetup, opponent: Actor, seen: Array, secrets: Ints, head_start: Ints
) -> tuple[GuessWhoState, Array]:
    """The positions in `seen`, and whether a replay from the start explains each.

    I cannot see which questions the opponent has asked, so those come from the replay.
    """
    state = dealt(setup, setup.own_character(seen).argmax(axis=1), secrets)
    turns = setup.asked(seen).sum(axis=1)
    _let_move(state, opponent, head_start.nonzero()[0])
    for turn in range(turns.max(initial=0)):
        games = ((turns > turn) & (state.winners == UNDECIDED)).nonzero()[0]
        _keep_pace(state, games)
        _let_move(state, opponent, games)
    mine, theirs = state.observations
    left = setup.opponent_standing(seen)
    fits = (setup.standing(theirs) == left).all(axis=1) & (state.winners == UNDECIDED)
    mine[:] = seen
    setup.standing(theirs)[:] = left
    setup.opponent_standing(theirs)[:] = setup.standing(seen)
    yeses = left.astype(np.float32) @ setup.answers.T
    setup.asked(theirs)[:] &= (yeses == 0) | (yeses == left.sum(axis=1, keepdims=True))
    state.winners[:] = UNDECIDED
    return state, fits


def _keep_pace(state: GuessWhoState, games: Ints) -> None:
    """Show the opponent ordinary progress on my side, but stop short of winning."""
    setup, observations = state.setup, state.observations[AGENT, games]
    questions = Greedy(setup).prefer(observations)
    answers = setup.answers[questions, state.characters[OPPONENT, games]]
    left = (setup.standing(observations) & (setup.answers[questions] == answers[:, None])).sum(
        axis=1
    )
    going = (left > 1) | setup.official
    state.move(AGENT, games[going], questions[going])


def _let_move(state: GuessWhoState, opponent: Actor, games: Ints) -> None:
    def draws() -> Floats:
        """The same in every call, so that a random opponent's own stream is left alone."""
        turns = state.setup.asked(observations).sum(axis=1)
        return np.array((state.characters[OPPONENT, games] + 1) * (turns + 1) * np.e % 1)

    if len(games):
        observations = state.observations[OPPONENT, games]
        state.move(OPPONENT, games, opponent.act(observations, draws))
