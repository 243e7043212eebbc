"""Starting games from what a player sees: the reset option `position`."""

from typing import Any

import numpy as np

from ..arrays import Array, Bools, Codes, Ints
from ..compiled import kernel
from ..errors import GuessGymError
from .engine import Engine, Options, checked_observations

POSITION = "position"


def start_games(engine: Engine[Any], games: Ints, options: Options) -> None:
    """Deal these games as the options of a reset say."""
    if options.get(POSITION) is None:
        engine.deal(games, options)
        return
    for name in engine.reset_options:
        if options.get(name) is not None:
            raise GuessGymError(
                f"a position sets the whole start of a game, so leave out the option {name!r}"
            )
    space = engine.setup.observation_space
    given, shape = checked_observations(options[POSITION], space, "the option 'position'")
    if shape not in ((), (engine.count,)):
        raise GuessGymError(
            f"option 'position' has {len(given):,} observations for {engine.count:,} game(s)"
        )
    if len(games):
        rows = games if shape else np.zeros_like(games)
        engine.deal_positions(games, given.take(rows, axis=0))


class Positions:
    """A position for each of `games`. Rollouts repeat one many times, so it is worked on once."""

    def __init__(self, games: Ints, rows: Array) -> None:
        changes = _changes(np.ascontiguousarray(rows).view(np.uint8))
        self.distinct: Array = rows[changes]
        """Each row that differs from the one before it."""
        self.which: Ints = changes.cumsum() - 1
        """For each game, its row of `distinct`."""
        self._first_games = games[changes]

    def require(self, holds: Bools | np.bool_, fault: str) -> None:
        """Refuse them all, unless `holds` is true for each row of `distinct`."""
        if holds.all():
            return
        game = self._first_games[holds.argmin()]
        whose = f" of game {game}" if len(self.distinct) > 1 else ""
        raise GuessGymError(f"cannot start at the position{whose}: {fault}")


@kernel
def _changes(rows: Codes) -> Bools:
    changes = np.ones(len(rows), np.bool_)
    for row in range(1, len(rows)):
        differs = False
        for column in range(rows.shape[1]):
            differs |= rows[row, column] != rows[row - 1, column]
        changes[row] = differs
    return changes
