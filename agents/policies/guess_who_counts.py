"""Plays Guess Who by counting, so no weight belongs to a character or a trait.

Answers are held as signs, 1 for yes and -1 for no. A question's margin, the sum of its signs over
the standing characters, is then 0 for an even split.
"""

import numpy as np

from ...envs.arrays import Array
from ...envs.guess_who.setup import GuessWhoLayout, GuessWhoSetup
from .layers import Layers, Tensor
from .network import Network, Outputs

# Counts below this are told apart exactly; larger ones by their logarithm or share alone.
_EXACT_COUNTS = 17
# No generated board is larger. With more standing than this, it takes the most even split.
_LARGEST_COUNT = 64
_TURNS_FORESEEN = 5
# A side's best next question misses its middle by no character, by one, or by more.
_MISSES = 3
# Before it has learned anything, it favours even splits by this much.
_EVEN_START = 4
_NEVER = -1e4


class CountNetwork(Network[GuessWhoLayout]):
    """Judges the race, and from that scores each question by the two sides that it makes.

    The race is how many characters each player has standing, and how many the opponent will have
    in its next turns if it splits them evenly. The player's own character foretells that.
    A side is known by its size, and by how evenly one more question could split it.
    """

    kind = "counts"

    def constants(self) -> dict[str, Array]:
        if isinstance(self.setup, GuessWhoSetup):
            return {"answers": self.setup.answers[None].astype(np.int8)}
        return {}

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        width = self.width
        return {
            "input": ((2 + _TURNS_FORESEEN) * (_EXACT_COUNTS + 1), width),
            **{f"hidden{n}": (width, width) for n in range(1, self.depth)},
            "size_out": (width, _EXACT_COUNTS),
            "side_out": (width, _EXACT_COUNTS * _MISSES),
            "evenness_out": (width, 1),
        }

    def forward(self, layers: Layers, observations: Tensor) -> Outputs:
        setup, fixed = self.setup, layers.weights.get("answers")
        answers = setup.answers_in(observations) if fixed is None else fixed
        signs = layers.as_float32(2 * answers - 1)
        seen = layers.as_float32(observations[:, : setup.position_size])
        standing, own = setup.standing(seen), setup.own_character(seen)
        mine = standing.sum(axis=1, keepdims=True)
        theirs = _forecast(layers, signs, setup.opponent_standing(seen), own)
        counts = layers.xp.hstack([mine, *theirs]).clip(1, _LARGEST_COUNT)
        exact = layers.one_hot(layers.as_int64(counts), _EXACT_COUNTS)
        race = layers.join(exact, layers.xp.log(counts)[..., None] / 2).reshape(len(seen), -1)
        hidden = layers.relu(layers.linear("input", race))
        for n in range(1, self.depth):
            hidden = layers.relu(layers.linear(f"hidden{n}", hidden))

        scores = _score_questions(layers, hidden, signs, standing)
        if setup.official:
            # It names a character when it is sure, or when the opponent is and so will win next.
            names = layers.as_float32((mine == 1) | (theirs[0] == 1))
            scores = layers.xp.hstack([scores + _NEVER * names, _NEVER * (1 - names * standing)])
        return Outputs(scores, race, summary_suffices=True)


def _forecast(layers: Layers, signs: Tensor, standing: Tensor, sought: Tensor) -> list[Tensor]:
    """How many stand now, and after each turn of asking the first of the most even questions."""
    turns, boards = [standing], layers.arange(len(standing)) % len(signs) * signs.shape[1]
    for _ in range(_TURNS_FORESEEN):
        most_even = abs(_margins(signs, turns[-1])).argmin(axis=1)
        asked = layers.take(signs.reshape(-1, signs.shape[2]), boards + most_even)
        answer = (asked * sought).sum(axis=1, keepdims=True)
        turns.append(turns[-1] * (asked * answer).clip(min=0))
    return [flags.sum(axis=1, keepdims=True) for flags in turns]


def _score_questions(layers: Layers, hidden: Tensor, signs: Tensor, standing: Tensor) -> Tensor:
    xp, count, total = layers.xp, len(standing), standing.sum(axis=1, keepdims=True)
    margins = _margins(signs, standing)
    evenness = 1 - abs(margins) / total.clip(min=1)
    worths = layers.linear("side_out", hidden).reshape(count, _EXACT_COUNTS, _MISSES)
    worths = layers.as_float32(worths + layers.linear("size_out", hidden)[..., None]).reshape(-1)
    starts = layers.arange(count)[:, None] * _EXACT_COUNTS * _MISSES
    agreements = (signs * standing[:, None]) @ signs.swapaxes(1, 2)
    # These are the largest arrays, and their size decides the speed.
    agreements, offsets = (xp.asarray(part, dtype=xp.int16) for part in (agreements, margins))
    sides = []
    for answer in 1, -1:
        # Twice the margin of every next question, among those who give this answer.
        following = agreements + answer * offsets[:, None]
        sizes = ((total + answer * margins) / 2).clip(max=_EXACT_COUNTS - 1)
        misses = (xp.amin(abs(following), axis=2) // 4).clip(max=_MISSES - 1)
        places = starts + layers.as_int64(sizes * _MISSES + misses)
        sides.append(layers.take(worths, places.reshape(-1)).reshape(count, -1))
    # The sides are added first, so that questions with mirrored splits tie exactly.
    learned = sum(sides) + evenness * layers.as_float32(layers.linear("evenness_out", hidden))
    scores = _EVEN_START * evenness + learned * (total <= _LARGEST_COUNT)
    return scores + _NEVER * (evenness == 0)


def _margins(signs: Tensor, standing: Tensor) -> Tensor:
    return (standing[:, None] @ signs.swapaxes(1, 2))[:, 0]
