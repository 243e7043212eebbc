"""A random stream for each game, so that a game plays alike alone and in any batch."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Bits, Floats, Ints
from ..compiled import kernel
from ..errors import GuessGymError, whole_number
from ..intrinsics import scramble

_SPLITMIX_STEP = np.uint64(0x9E3779B97F4A7C15)
_FINEST = 2**53


class RandomStreams:
    """An engine's chance: a SplitMix64 stream a game."""

    def __init__(self, count: int) -> None:
        self.states = np.random.SeedSequence().generate_state(count, np.uint64).view(np.uint64)

    def seed(self, seed: int | Sequence[int | None] | None, games: Ints) -> None:
        """One number seeds game i with `seed + i`, as Gymnasium does. None changes nothing."""
        if seed is None:
            return
        if isinstance(seed, np.ndarray):
            seed = seed.tolist()
        if not isinstance(seed, Sequence) or isinstance(seed, str):
            self.states[games] = games.astype(np.uint64) + _state(seed)
            return
        if len(seed) != len(self.states):
            raise GuessGymError(f"{len(seed):,} seeds were given for {len(self.states):,} games")
        for game in games:
            if seed[game] is not None:
                self.states[game] = _state(seed[game])

    def uniform(self, games: Ints) -> Floats:
        """The next number in [0, 1) of each of these games."""
        return self.below(_FINEST, games) / _FINEST

    def below(self, limit: int, games: Ints) -> Ints:
        """The next whole number under `limit` of each of these games."""
        numbers = np.empty(len(games), np.int64)
        _draw(self.states, games, limit, numbers)
        return numbers


def _state(seed: object) -> np.uint64:
    return np.uint64(whole_number("seed", seed, 0) % 2**64)


@kernel
def _draw(streams: Bits, games: Ints, limit: int, numbers: Ints) -> None:
    for index, game in enumerate(games):
        streams[game] += _SPLITMIX_STEP
        numbers[index] = (scramble(streams[game]) >> np.uint64(11)) / _FINEST * limit
