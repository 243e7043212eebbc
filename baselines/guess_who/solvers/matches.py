"""Plays every deal between deterministic players, on the environment's own rules."""

from collections.abc import Sequence

import numpy as np

from ....envs.arrays import Floats, Ints
from ....envs.core.players import Actor
from ....envs.errors import GuessGymError
from ....envs.guess_who.rules import AGENT, GuessWhoState, numbered_deals
from ....envs.guess_who.setup import GuessWhoSetup


def dealt(
    setup: GuessWhoSetup, mine: Ints, theirs: Ints, first: Ints | int = AGENT
) -> GuessWhoState:
    state = GuessWhoState(len(mine), setup)
    state.start(np.arange(len(mine)), mine, theirs, first)
    return state


def every_deal(setup: GuessWhoSetup, first_movers: int = 1) -> GuessWhoState:
    size = len(setup.board)
    return dealt(setup, *numbered_deals(size, np.arange(first_movers * size**2)))


def copied(state: GuessWhoState, games: Ints) -> GuessWhoState:
    copy = GuessWhoState(len(games), state.setup)
    copy.characters[:], copy.rows[:] = state.characters[:, games], state.rows[:, games]
    copy.winners[:] = state.winners[games]
    return copy


def no_draws() -> Floats:
    raise GuessGymError("of the random players, only naive has exact figures; use evaluate")


def play_out(state: GuessWhoState, order: Sequence[tuple[int, Actor]]) -> Ints:
    """Let the seats take turns in `order` to the end. Returns the questions of the agent's seat."""
    games = np.arange(state.count)
    questions = np.zeros(state.count, np.int64)
    for seat, player in list(order) * state.setup.turn_limit:
        games = games[state.undecided(games)]
        if not len(games):
            break
        actions = player.act(state.observations[seat, games], no_draws)
        state.move(seat, games, actions)
        questions[games] += (actions < state.setup.question_count) * (seat == AGENT)
    return questions
