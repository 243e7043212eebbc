"""Convolutions over the places of a word, which predict each blank and score the letters."""

from typing import NamedTuple

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.hangman import observation
from ...envs.hangman.observation import BLANK, FIRST_LETTER, PAST_END
from ...envs.hangman.setup import HangmanSetup
from .layers import Layers, one_hot
from .network import Network, Outputs

# Places further than this from an end of the word all count as "far".
_DISTANCES = 12
# torch compiles a kernel for each new shape, so the number of rows is rounded up.
_ROW_MULTIPLE = 64
# A prime, which spreads the trigrams of a large alphabet evenly over the table.
_MOST_TRIGRAMS = 32_749
# A trigram's row is updated rarely, so each update counts for more.
_TRIGRAM_GAIN = 10
_IMPOSSIBLE = -1e4
_TINY = 1e-4


class _Packed(NamedTuple):
    """A batch as one column of places, with an empty row after each word and no other padding."""

    features: Array
    symbols: Array
    trigrams: Ints
    games: Ints
    lengths: Ints


class ConvolutionNetwork(Network[HangmanSetup]):
    kind = "convolution"

    @property
    def _trigram_table(self) -> tuple[int, int]:
        """A learned vector for each place with its neighbours, which speeds up learning."""
        symbols = FIRST_LETTER + self.setup.action_count
        return min(symbols**3, _MOST_TRIGRAMS), max(self.width // 8, 1)

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        return super().weight_shapes() | {"trigram_table": self._trigram_table}

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        letters, width = self.setup.action_count, self.width
        sizes = {"input": (FIRST_LETTER + 2 * letters + 2 * _DISTANCES, width)}
        for n in range(self.depth):
            sizes |= {f"block{n}_in": (3 * width, width), f"block{n}_out": (width, width)}
        return sizes | {
            "trigram": (self._trigram_table[1], width),
            "word_in": (width, width),
            "word_out": (width, width),
            "blank_out": (width, letters),
            "summary": (width, width),
            "out": (width, letters),
        }

    def forward(self, layers: Layers, observations: Array) -> Outputs:
        packed = _pack(observations)
        count = len(observations)
        inside = layers.constant(packed.symbols[:, None] != PAST_END)
        shares = layers.constant(1 / np.maximum(packed.lengths, 1)[:, None])

        trigrams = layers.look_up("trigram_table", packed.trigrams % self._trigram_table[0])
        places = layers.linear("input", layers.constant(packed.features))
        places = (places + layers.linear("trigram", trigrams * _TRIGRAM_GAIN)) * inside
        for n in range(self.depth):
            if n == self.depth // 2:
                # Halfway up, every place hears about the whole word.
                word = layers.sum_by(places, packed.games, count) * shares
                word = layers.linear("word_out", layers.relu(layers.linear("word_in", word)))
                places = places + layers.take(word, packed.games) * inside
            hidden = layers.relu(layers.convolve(f"block{n}_in", places))
            places = places + layers.linear(f"block{n}_out", hidden) * inside
        word = layers.sum_by(places, packed.games, count) * shares
        summary = layers.relu(layers.linear("summary", word))

        rows = np.flatnonzero(packed.symbols == BLANK)
        games = packed.games[rows]
        logits = layers.precise(layers.take(layers.linear("blank_out", places), rows))
        ruled_out = layers.constant(observation.guessed(observations)[games] * _IMPOSSIBLE)
        blanks = layers.softmax(logits + ruled_out)
        # Were the blanks independent, a letter would miss with probability exp(-hazard).
        hazards = layers.sum_by(-layers.log(1 - (1 - _TINY) * blanks), games, count)
        scores = layers.log(hazards + _TINY) + layers.linear("out", summary)
        return Outputs(scores, summary, blanks)


def _pack(observations: Array) -> _Packed:
    boards = observation.places(observations)
    guessed = observation.guessed(observations)
    lengths = (boards != PAST_END).sum(axis=1)
    spans = lengths + 1
    spans[-1] += -spans.sum() % _ROW_MULTIPLE
    games = np.repeat(np.arange(len(boards)), spans)
    before = np.arange(len(games)) - (spans.cumsum() - spans)[games]
    after = lengths[games] - 1 - before
    symbols = np.where(after >= 0, boards[games, np.minimum(before, boards.shape[1] - 1)], PAST_END)
    kinds, symbols = FIRST_LETTER + guessed.shape[1], symbols.astype(np.int64)
    trigrams = (np.roll(symbols, 1) * kinds + symbols) * kinds + np.roll(symbols, -1)
    features = [
        one_hot(symbols, kinds),
        one_hot(before, _DISTANCES),
        one_hot(np.maximum(after, 0), _DISTANCES),
        # What has been guessed matters at a blank, which cannot hold any of it.
        guessed[games] * (symbols == BLANK)[:, None],
    ]
    return _Packed(np.hstack(features, dtype=np.float32), symbols, trigrams, games, lengths)
