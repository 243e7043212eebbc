"""Which positions a game of Hangman can start at, and the draw of a word that fits one."""

import numpy as np

from ..arrays import Array, Bits, Floats, Ints, frozen
from ..compiled import kernel
from ..core.positions import Positions
from ..intrinsics import lowest_bit
from .observation import BLANK, FIRST_LETTER, PAST_END, guessed, lives_left, places
from .setup import HangmanSetup
from .word_index import WordIndex, find_fitting, word_index

_NONE_FITS = -1
_ALL_ALIKE = frozen(np.empty(0))


def check_positions(setup: HangmanSetup, positions: Positions) -> None:
    """Refuse those that the rules cannot lead to, or that end the game."""
    seen, require = positions.distinct, positions.require
    word, lives = places(seen), lives_left(seen)
    in_word = word != PAST_END
    require((in_word[:, :-1] >= in_word[:, 1:]).all(axis=1), "its word has a gap")

    lengths = in_word.sum(axis=1)
    shortest, longest = setup.pool.lengths[0], setup.pool.lengths[-1]
    in_play = (shortest <= lengths) & (lengths <= longest)
    require(in_play, f"the words in play have {shortest} to {longest} letters")
    require((word == BLANK).any(axis=1), "the game is over, since the whole word is shown")
    require(lives > 0, "the game is over, since no life is left")

    codes_shown = np.zeros((len(seen), FIRST_LETTER + setup.action_count), np.bool_)
    codes_shown[np.arange(len(seen))[:, None], word] = True
    hits, tried = codes_shown[:, FIRST_LETTER:], guessed(seen)
    require((hits <= tried).all(axis=1), "it shows a letter that was not guessed")
    misses = (tried - hits).sum(axis=1)
    too_many = f"its misses and its lives left add up to more than this game's {setup.lives} lives"
    require(misses + lives <= setup.lives, too_many)


def draw_known(setup: HangmanSetup, positions: Positions, draws: Floats, any_word: bool) -> Ints:
    """For each game, the row of a known word that fits, by its weight and a number in [0, 1).

    With `any_word`, one is drawn evenly where those that fit all have no weight.
    """
    index = word_index(setup.known)
    fitting = np.empty((1, index.blocks.max()), np.uint64)
    weights = _ALL_ALIKE if setup.weights is None else setup.weights
    rows, totals = _draw(index, weights, positions.distinct, positions.which, draws, fitting)
    positions.require(totals != _NONE_FITS, "no known word fits it, and test words are never drawn")
    if not any_word:
        positions.require(totals > 0, "word_weights gives no weight to the known words that fit it")
    return rows


@kernel
def _draw(
    index: WordIndex, weights: Floats, distinct: Array, which: Ints, draws: Floats, fitting: Bits
) -> tuple[Ints, Floats]:
    """A row a game; and the weight of the words that fit each position, or `_NONE_FITS`."""
    drawn, totals = np.empty(len(which), np.int64), np.empty(len(distinct))
    rows, running = np.empty(64 * fitting.size, np.int64), np.empty(64 * fitting.size)
    game = 0
    for position in range(len(distinct)):
        length = find_fitting(index, distinct, position, fitting)
        count, total = 0, 0.0
        for block in range(index.blocks[length]):
            bits = fitting[0, block]
            while bits:
                row = index.starts[length] + 64 * block + lowest_bit(bits)
                bits &= bits - np.uint64(1)
                total += weights[row] if len(weights) else 1.0
                rows[count], running[count] = row, total
                count += 1
        totals[position] = total if count else _NONE_FITS
        while game < len(which) and which[game] == position:
            if len(weights) and total > 0:
                drawn[game] = rows[_first_above(running, count, draws[game] * total)]
            else:
                drawn[game] = rows[int(draws[game] * count)]
            game += 1
    return drawn, totals


@kernel
def _first_above(running: Floats, count: int, point: float) -> int:
    """A binary search by arithmetic, since a processor cannot predict its branches."""
    first = 0
    while count > 1:
        half = count // 2
        first += half * (running[first + half - 1] <= point)
        count -= half
    return first
