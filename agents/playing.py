"""Playing a batch of games to the end with one agent."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..envs.arrays import Array, Floats, Ints
from ..envs.games import Games
from ..envs.players import Player, Seat

Watcher = Callable[[Ints, Array, Ints], None]


def play_out(agent: Player, games: Games[Any], watch: Watcher | None = None) -> tuple[Floats, Ints]:
    """Finish games that were just dealt; returns each one's total reward and number of steps.

    Before each step, `watch` gets the games still going, their observations and their actions.
    """
    seat = Seat(agent, games.setup, "agent")
    returns, steps = np.zeros(games.count), np.zeros(games.count, np.int64)
    actions = np.zeros(games.count, np.int64)
    while len(live := np.flatnonzero(~games.over)):
        seen = games.observations()[live]
        actions[live] = seat.moves(seen, lambda: games.chance.luck(live))
        if watch is not None:
            watch(live, seen, actions[live])
        returns += games.play(actions)
        steps[live] += 1
    return returns, steps
