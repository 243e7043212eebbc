"""Convolutions over the places of a word, which predict each blank and score the letters."""

from typing import NamedTuple

from ...envs.hangman import observation
from ...envs.hangman.observation import BLANK, FIRST_LETTER, PAST_END, PLACES
from ...envs.hangman.setup import HangmanSetup
from .layers import Layers, Tensor
from .network import Network, Outputs

# Places further than this from an end of the word all count as "far".
_DISTANCES = 12
# torch compiles a kernel for each new shape, so the number of rows is rounded up.
_ROW_MULTIPLE = 64
# A prime, which spreads the trigrams of a large alphabet evenly over the table.
_MOST_TRIGRAMS = 32_749
# A trigram's row is updated rarely, so each update counts for more.
_TRIGRAM_GAIN = 10
IMPOSSIBLE = -1e4
_TINY = 1e-4


class _Packed(NamedTuple):
    """A batch as one column of places, with an empty row after each word and no other padding."""

    features: Tensor
    symbols: Tensor
    trigrams: Tensor
    games: Tensor
    lengths: Tensor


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

    def forward(self, layers: Layers, observations: Tensor) -> Outputs:
        packed = _pack(layers, observations)
        count, table = len(observations), layers.weights["trigram_table"]
        inside = layers.cast(packed.symbols[:, None] != PAST_END)
        shares = layers.cast(1 / packed.lengths.clip(min=1)[:, None])

        trigrams = layers.cast(layers.take(table, packed.trigrams % len(table)))
        places = layers.linear("input", packed.features)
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

        (rows,) = layers.xp.where(packed.symbols == BLANK)
        games = packed.games[rows]
        logits = layers.as_float32(layers.take(layers.linear("blank_out", places), rows))
        ruled_out = layers.as_float32(observation.guessed(observations)) * IMPOSSIBLE
        blanks = layers.softmax(logits + layers.take(ruled_out, games))
        scores = log_hazards(layers, blanks, games, count) + layers.linear("out", summary)
        return Outputs(scores, summary, blanks)


def log_hazards(layers: Layers, blanks: Tensor, games: Tensor, count: int) -> Tensor:
    """Were the blanks independent, a letter would miss with probability exp(-hazard)."""
    logs = layers.sum_by(layers.xp.log(1 - (1 - _TINY) * blanks), games, count)
    return layers.xp.log(_TINY - logs)


def _pack(layers: Layers, observations: Tensor) -> _Packed:
    xp, guessed = layers.xp, observation.guessed(observations)
    boards = layers.pad(layers.as_int64(observation.places(observations)), 0, 1)
    lengths = (boards != PAST_END).sum(axis=1)
    games, before = xp.where(layers.arange(PLACES + 1) <= lengths[:, None])
    spare = 0 * layers.arange(-len(games) % _ROW_MULTIPLE)
    games = xp.concatenate([games, spare + len(boards) - 1])
    before = xp.concatenate([before, spare + PLACES])
    symbols, kinds = boards[games, before], FIRST_LETTER + guessed.shape[1]
    trigrams = (xp.roll(symbols, 1) * kinds + symbols) * kinds + xp.roll(symbols, -1)
    features = layers.join(
        layers.one_hot(symbols, kinds),
        layers.one_hot(before, _DISTANCES),
        layers.one_hot(lengths[games] - 1 - before, _DISTANCES),
        # What has been guessed matters at a blank, which cannot hold any of it.
        layers.take(layers.cast(guessed), games) * layers.cast(symbols == BLANK)[:, None],
    )
    return _Packed(features, symbols, trigrams, games, lengths)
