"""What every move of a position is worth."""

import warnings
from typing import Any

import numpy as np

from ..baselines.agent import checked_observations
from ..envs.arrays import Floats
from ..envs.errors import GuessGymWarning
from .loading.players import engines_of


def action_values(env: Any, observation: Any) -> Floats:
    """Each action's expected reward from here on, with best play afterwards; NaN where masked.

    `observation` is one of `env`'s own, without wrappers, or a batch of them. It may come from any
    play, however bad. Where no optimum is known this raises, and says which argument to change.
    """
    engine = engines_of(env)[0]
    solver, space = engine.game.solver_for(engine), engine.setup.observation_space
    batch, shape = checked_observations(observation, space, "action_values")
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
