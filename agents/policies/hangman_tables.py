"""Networks that work on the blanks alone, and look rows up where others multiply matrices.

A row's number is a weighted sum of the symbols near the blank. It is summed in integers, since a
GPU may round a product of floats.
"""

from collections.abc import Mapping

import numpy as np

from ...envs.arrays import Array
from ...envs.errors import GuessGymError
from ...envs.hangman import observation
from ...envs.hangman.observation import BLANK, FIRST_LETTER, PAST_END, PLACES
from ...envs.hangman.setup import HangmanSetup
from .hangman_network import IMPOSSIBLE, log_hazards
from .layers import Layers, Tensor
from .network import Network, Outputs

# Places, counted from the blank.
_PAIRS = (-1, 1), (-2, -1), (1, 2), (-3, -2), (2, 3), (-2, 1), (-1, 2)
_PAIR_REACH = 3
# The table grows with the cube of the alphabet.
_MOST_PAIR_LETTERS = 100
_WINDOWS = (
    *((-1, 1), (-2, 0), (0, 2), (-2, 1), (-1, 2), (-2, 2), (-3, 0), (0, 3)),
    *((-3, 1), (-1, 3), (-4, 0), (0, 4), (-5, 1), (-1, 5)),
)
_WINDOW_REACH = 5
_WINDOW_WIDTH = 16
# A window's row is updated rarely, so each update counts for more.
_WINDOW_GAIN = 3


class PairNetwork(Network[HangmanSetup]):
    """A blank's letter follows from pairs of symbols near it, and its place in the word."""

    kind = "pairs"

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        return {"guessed_out": (self.setup.action_count, self.setup.action_count)}

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        letters = self.setup.action_count
        if letters > _MOST_PAIR_LETTERS:
            raise GuessGymError(
                f"a 'pairs' network takes at most {_MOST_PAIR_LETTERS} letters, "
                f"not {letters}; use 'windows'"
            )
        rows = len(_PAIRS) * (FIRST_LETTER + letters) ** 2 + PLACES**2
        return super().weight_shapes() | {"pair_table": (rows, letters)}

    def constants(self) -> dict[str, Array]:
        symbols = FIRST_LETTER + self.setup.action_count
        factors = np.zeros((2 * _PAIR_REACH + 3, len(_PAIRS) + 1), np.int64)
        for column, pair in enumerate(_PAIRS):
            factors[np.add(pair, _PAIR_REACH), column] = symbols, 1
        factors[-2:, -1] = PLACES, 1
        return {"factors": factors, "offsets": symbols**2 * np.arange(len(_PAIRS) + 1)}

    def forward(self, layers: Layers, observations: Tensor) -> Outputs:
        weights, guessed = layers.weights, layers.as_float32(observation.guessed(observations))
        games, near = _near_blanks(layers, observations, _PAIR_REACH)
        rows = layers.integer_product(near, weights["factors"]) + weights["offsets"]
        prior = layers.linear("guessed_out", layers.cast(guessed)) + guessed * IMPOSSIBLE
        logits = layers.look_up(weights["pair_table"], rows) + layers.take(prior, games)
        blanks = layers.softmax(logits)
        expected = layers.sum_by(blanks, games, len(observations))
        return Outputs(layers.xp.log(expected + 1e-4), expected, blanks)


class WindowNetwork(Network[HangmanSetup]):
    """Stretches of the board around a blank are hashed into one large table."""

    kind = "windows"

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        letters, width = self.setup.action_count, self.width
        return {
            "input": (2 * letters + PLACES, width),
            "context": (width, width),
            "window": (_WINDOW_WIDTH, width),
            **{f"hidden{n}": (width, width) for n in range(1, self.depth)},
            "blank_out": (width, letters),
            "out": (width, letters),
        }

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        near = int(self.constants()["offsets"][-1]) + PLACES
        tables = {"near_table": (near, self.width), "window_table": (self.rows, _WINDOW_WIDTH)}
        return super().weight_shapes() | tables

    def constants(self) -> dict[str, Array]:
        symbols, span = FIRST_LETTER + self.setup.action_count, 2 * _WINDOW_REACH + 1
        # Saved policies depend on these numbers, so they come from no random generator.
        mixed = np.array([pow(48271, n + 2, 2**31 - 1) for n in range((span + 3) * len(_WINDOWS))])
        mixed = mixed.reshape(span + 3, -1)
        places = np.arange(span + 2)[:, None] - _WINDOW_REACH
        first, last = np.transpose(_WINDOWS)
        factors = mixed[1:] % (2**21 // symbols) * ((first <= places) & (places <= last))
        offsets = np.cumsum([0, *[symbols] * span, PLACES])
        return {"factors": factors, "salts": mixed[0], "offsets": offsets}

    def rounded(self, weights: Mapping[str, Array]) -> Mapping[str, Array]:
        """A grid far finer than the table's spread changes little, and packs into a byte each."""
        table = weights["window_table"].astype(np.float32)
        step = 2.0 ** np.floor(np.log2(table.std() / 6))
        return {**weights, "window_table": ((table / step).round() * step + 0).astype(np.float16)}

    def forward(self, layers: Layers, observations: Tensor) -> Outputs:
        weights, guessed = layers.weights, layers.as_float32(observation.guessed(observations))
        boards, count = layers.as_int64(observation.places(observations)), len(observations)
        shown = 0 * layers.pad(guessed, FIRST_LETTER, 0)
        shown[layers.arange(count)[:, None], boards] = 1
        word = layers.join(guessed, shown[:, FIRST_LETTER:], boards != PAST_END)
        summary = layers.relu(layers.linear("input", word))

        games, near = _near_blanks(layers, observations, _WINDOW_REACH)
        rows = (layers.integer_product(near, weights["factors"]) + weights["salts"]) % self.rows
        windows = layers.look_up(weights["window_table"], rows) * _WINDOW_GAIN
        hidden = layers.relu(
            layers.linear("window", windows)
            + layers.look_up(weights["near_table"], near + weights["offsets"])
            + layers.take(layers.linear("context", summary), games)
        )
        for n in range(1, self.depth):
            hidden = layers.relu(layers.linear(f"hidden{n}", hidden))
        ruled_out = layers.take(guessed * IMPOSSIBLE, games)
        blanks = layers.softmax(layers.as_float32(layers.linear("blank_out", hidden)) + ruled_out)
        scores = log_hazards(layers, blanks, games, count) + layers.linear("out", summary)
        return Outputs(scores, summary, blanks)


def _near_blanks(layers: Layers, observations: Tensor, reach: int) -> tuple[Tensor, Tensor]:
    """Each blank's game, and a row: the symbols within reach, the places before it and after."""
    boards = layers.as_int64(observation.places(observations))
    games, before = layers.xp.where(observation.places(observations) == BLANK)
    after = layers.take(boards.clip(max=1).sum(axis=1), games) - 1 - before
    padded = layers.pad(boards, reach, reach)
    symbols = layers.windows(padded.reshape(-1), games * padded.shape[1] + before, 2 * reach + 1)
    return games, layers.xp.hstack([symbols, before[:, None], after[:, None]])
