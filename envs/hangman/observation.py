"""The layout of a Hangman observation: 32 places, a guessed flag a letter, then the lives left."""

import numpy as np
from gymnasium.spaces import MultiDiscrete

from ..arrays import Array

PLACES = 32
PAST_END = 0
BLANK = 1
FIRST_LETTER = 2


def observation_space(letters: int) -> MultiDiscrete:
    sizes = [FIRST_LETTER + letters] * PLACES + [2] * letters + [letters + 1]
    # stable-baselines3 sums the sizes in this type, and int8 would overflow.
    return MultiDiscrete(sizes, dtype=np.int16)  # type: ignore[arg-type]


def places(observations: Array) -> Array:
    return observations[..., :PLACES]


def guessed(observations: Array) -> Array:
    return observations[..., PLACES:-1]


def lives_left(observations: Array) -> Array:
    return observations[..., -1]
