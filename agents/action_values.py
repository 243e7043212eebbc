"""What every move of a position is worth."""

import warnings
from functools import lru_cache
from typing import Any

import numpy as np

from ..envs.arrays import Floats
from ..envs.core.agent import Agent
from ..envs.core.engine import checked_observations
from ..envs.errors import GuessGymError, GuessGymWarning
from .players import engines_of


def action_values(env: Any, observation: Any) -> Floats:
    """Each action's expected reward from here on, with best play afterwards; NaN where masked.

    `observation` is one of `env`'s own, without wrappers, or a batch of them. It may come from any
    play, however bad. Where no optimum is known this raises, and says which argument to change.
    """
    engine, *others = engines_of(env)
    if any(_game_of(other) != _game_of(engine) for other in others):
        raise GuessGymError("the games of this vector differ; ask about each environment alone")
    solver = _solver(engine, *map(id, engine.other_side().values()))
    batch, shape = checked_observations(
        observation, engine.setup.observation_space, "action_values"
    )
    moves, exact = solver.values(batch)
    if not exact.all():
        warnings.warn(
            f"the search was cut short in {np.count_nonzero(~exact):,} of {len(exact):,} "
            "position(s), so those values are the best found, and not exact",
            GuessGymWarning,
            stacklevel=2,
        )
    count = engine.setup.action_count
    return np.where(engine.setup.allowed(batch), moves[:, :count], np.nan).reshape(*shape, count)


def _game_of(engine: Any) -> object:
    """Each environment makes a named opponent for itself, so those are compared by kind."""
    sides = engine.other_side().values()
    return engine.setup, [type(side) if isinstance(side, Agent) else side for side in sides]


@lru_cache(maxsize=2)
def _solver(engine: Any, *other_side: int) -> Any:
    """It keeps what it has solved for the next step, until the other side is changed."""
    return engine.game.solver_for(engine)
