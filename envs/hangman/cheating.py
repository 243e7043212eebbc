"""A batch of Hangman games whose host swaps its word while staying consistent.

`fitting[game]` is the bit set of the words that fit all that was said, and `counts[game]` its size.
An answer is the bit mask of the places shown; 0 is a miss. The cheater only swaps the word that it
holds, and the fair rules then answer for that word.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Array, Bits, Bools, Codes, Floats, Ints, Masks, members_of
from ..compiled import kernel
from ..core.engine import WAIT
from ..errors import GuessGymError, quoted, switch, whole_number
from ..intrinsics import (
    BLOCKS_AT_ONCE,
    copy_row,
    count_bits,
    lowest_bit,
    move_bits,
    places_of,
    prefetch,
    scramble,
)
from .engine import HangmanEngine
from .hosts import Dodge, Host, LargestFamily, Minimax, ask, host_of
from .minimax import worst_answer
from .observation import FIRST_LETTER, PLACES
from .word_index import AT_PLACE, REPEATS, families_of, word_index
from .words import MOST_LETTERS, WordList

# In place of an answer: the kernel is to choose it.
_HONEST, _LARGEST, _DODGE = -1, -2, -3
_COMPILED_HOSTS: dict[type, int] = {LargestFamily: _LARGEST, Dodge: _DODGE}
_NO_WORD = -1
_FEW = 4  # So few words are quicker to read than their places' sets.
# The kernel's rows of work: three bit sets without their empty blocks, and where the rest were.
_HOLDING, _LEFT, _SPARE, _WHERE = range(4)
_ONE = np.uint64(1)
_KEYS = np.random.default_rng(0).integers(2**63, size=PLACES + MOST_LETTERS)


class CheatingEngine(HangmanEngine):
    player_argument = "adversary"

    def __init__(
        self,
        count: int,
        *,
        split: str = "all",
        lives: int | None = None,
        adversary: str | Host = "largest-family",
        cheat_threshold: int | None = None,
        cheat: bool = True,
        transparent: bool = False,
        ghost: bool = False,
        **fair_arguments: Any,
    ) -> None:
        super().__init__(count, split=split, lives=lives, **fair_arguments)
        self.adversary, self.host = adversary, host_of(adversary)
        if cheat_threshold is not None:
            cheat_threshold = whole_number("cheat_threshold", cheat_threshold, 0)
        self.cheat_threshold = cheat_threshold
        self.cheat = switch("cheat", cheat)
        self.transparent = switch("transparent", transparent)
        self.ghost = switch("ghost", ghost)
        self.fitting_counts = np.zeros(count, np.int64)
        self._fitting = np.zeros((count, word_index(self.setup.pool).blocks.max()), np.uint64)
        self._lengths = np.zeros(count, np.int64)
        self._held = np.zeros(count, np.int64)
        self._given_up = np.full(count, _NO_WORD)
        self._denied_a_word = np.zeros(count, np.bool_)

    def play(self, actions: Ints) -> Floats:
        games = cheating = self._open_turn(actions)
        answers = np.full(self.count, _HONEST)
        if self.cheat_threshold is not None:
            cheating = games[self.fitting_counts[games] <= self.cheat_threshold]
        if self.cheat:
            answers[cheating] = self._ask_host(cheating, actions)
        return self._answer(games, actions, answers)

    def play_answering(self, actions: Ints, answers: Ints) -> Floats:
        """Play with an outside host's answers, each one of that game's `families`."""
        games = self._open_turn(actions)
        for game in games:
            if answers[game] not in self.families(game, actions[game]):
                raise GuessGymError(f"no fitting word gives the answer {answers[game]:#b}")
        return self._answer(games, actions, answers)

    def families(self, game: int, letter: int) -> dict[int, int]:
        """How many fitting words give each answer, in the order of `largest-family`'s choice."""
        families = families_of(self.setup.pool, self._fitting_rows(game), letter)
        return {answer: len(rows) for answer, rows in families.items()}

    def swapped_from(self, game: int) -> str | None:
        """The word given up at the last guess. It is a secret unless cheating is transparent."""
        row = self._given_up[game]
        return None if row == _NO_WORD else self.setup.pool.words[row]

    def remarks(self) -> dict[str, Array]:
        remarks = {}
        if self.transparent:
            swaps = map(self.swapped_from, range(self.count))
            remarks["swapped_from"] = np.fromiter(swaps, object)
        if self.ghost:
            remarks["ghost"] = np.fromiter((self.setup.pool.words[r] for r in self._held), object)
        return remarks

    def other_side(self) -> dict[str, Any]:
        return {
            "adversary": self.host,
            "cheat_threshold": self.cheat_threshold if self.cheat else 0,
        }

    def loaded_arguments(self) -> dict[str, Any]:
        return super().loaded_arguments() | {"adversary": self.adversary}

    def _admits(self, game: int, word: str) -> bool:
        pool, fitting = self.setup.pool, self._fitting_rows(game)
        row, limit = pool.rows.get(word, _NO_WORD), self.cheat_threshold
        others = fitting[fitting != row]
        self._given_up[game] = _NO_WORD
        if row == self._held[game]:
            if not (self.cheat and len(others) and (limit is None or len(fitting) <= limit)):
                return True
            chance = np.random.default_rng([int(self.streams.states[game]), row])
            self._given_up[game], self._held[game] = row, chance.choice(others)
            self._words[game] = pool.codes[self._held[game]]
        if len(others) < len(fitting):
            block, bit = divmod(row - pool.starts[len(word)], 64)
            self._fitting[game, block] ^= _ONE << np.uint64(bit)
            self.fitting_counts[game], self._denied_a_word[game] = len(others), True
        return False

    def _shows_word(self, game: int) -> bool:
        return self.ghost or super()._shows_word(game)

    def _fitting_rows(self, game: int) -> Ints:
        rows: Ints = self.setup.pool.starts[self._lengths[game]] + members_of(self._fitting[game])
        return rows

    def _open_turn(self, letters: Ints) -> Ints:
        """Forget the last swaps, and give the games where a new letter meets several words."""
        ends = self.terminated, self.truncated
        return _begin_turn(letters, self._masks, self.fitting_counts, *ends, self._given_up)

    def _ask_host(self, games: Ints, letters: Ints) -> int | list[int] | Ints:
        pool, kind = self.setup.pool, type(self.host)
        if kind in _COMPILED_HOSTS:
            return _COMPILED_HOSTS[kind]
        if kind is not Minimax or self._denied_a_word[games].any():
            return [ask(self.host, pool, self._fitting_rows(g), letters[g]) for g in games]
        # Games that look alike and guess alike share one answer.
        keys = (
            self._observations[games, :-1] @ _KEYS[: PLACES + len(pool.alphabet)] + letters[games]
        )
        _, firsts, alike = np.unique(keys, return_index=True, return_inverse=True)
        answers = [worst_answer(pool, self._fitting_rows(g), letters[g]) for g in games[firsts]]
        return np.array(answers, np.int64)[alike]

    def _answer(self, games: Ints, letters: Ints, answers: Ints) -> Floats:
        pool = self.setup.pool
        position = self._lengths, self._fitting, self.fitting_counts, pool.codes, *word_index(pool)
        holding = self._held, self._given_up, self._words
        _stand_by(
            games, letters, answers, self.streams.states, *position, _largest_hits(pool), *holding
        )
        return super().play(letters)

    def _deal_rows(self, games: Ints, rows: Ints) -> None:
        super()._deal_rows(games, rows)
        pool = self.setup.pool
        self._held[games] = rows
        self._given_up[games] = _NO_WORD
        self._denied_a_word[games] = False
        self._lengths[games] = pool.lengths[rows]
        _open_all(games, self._lengths, pool.starts, self._fitting, self.fitting_counts)

    def _deal_words(self, games: Ints, words: list[str]) -> None:
        rows = self.setup.pool.rows
        for word in words:
            if word not in rows:
                raise GuessGymError(
                    f"the cheater only holds words in play, and {quoted(word)} is not"
                )
        self._deal_rows(games, np.array([rows[word] for word in words], np.int64))


@lru_cache(maxsize=8)
def _largest_hits(words: WordList) -> Ints:
    """`[length, code]`: the most words that have the letter in one place, which no hit exceeds."""
    largest = np.zeros((PLACES + 1, FIRST_LETTER + len(words.alphabet)), np.int64)
    for length, most in enumerate(largest):
        for column in words.codes[words.starts[length] : words.starts[length + 1], :length].T:
            np.maximum(most, np.bincount(column, minlength=len(most)), out=most)
    return largest


@kernel
def _open_all(games: Ints, lengths: Ints, starts: Ints, fitting: Bits, counts: Ints) -> None:
    """Let every word of its length fit in each of these games."""
    for game in games:
        counts[game] = starts[lengths[game] + 1] - starts[lengths[game]]
        whole, rest = divmod(counts[game], 64)
        for block in range(fitting.shape[1]):
            fitting[game, block] = ~np.uint64(0) if block < whole else np.uint64(0)
        if rest:
            fitting[game, whole] = (_ONE << np.uint64(rest)) - _ONE


@kernel
def _begin_turn(
    letters: Ints, masks: Masks, counts: Ints, terminated: Bools, truncated: Bools, given_up: Ints
) -> Ints:
    games, found = np.empty(len(letters), np.int64), 0
    for game, letter in enumerate(letters):
        if letter != WAIT:
            given_up[game] = _NO_WORD
        games[found] = game
        fresh = (letter >= 0) & masks[game, max(letter, 0)]
        found += fresh & (counts[game] > 1) & ~(terminated[game] | truncated[game])
    return games[:found]


@kernel
def _stand_by(
    games: Ints,
    letters: Ints,
    answers: Ints,
    streams: Bits,
    lengths: Ints,
    fitting: Bits,
    counts: Ints,
    codes: Codes,
    sets: Bits,
    offsets: Ints,
    blocks: Ints,
    starts: Ints,
    largest: Ints,
    held: Ints,
    given_up: Ints,
    words: Codes,
) -> None:
    """Keep the words that fit each answer, and swap to one of them if the word held does not."""
    stride = fitting.shape[1]
    work = np.empty((_WHERE + 1, stride), np.uint64)
    tally = np.empty((4 * 64 * stride, 2), np.int64)

    def sift(row: int, to: int, used: int, base: int, members: bool) -> int:
        """Copy the members of one set of the index, or all but them, and count those copied."""
        count, flip = 0, np.uint64(members - 1)
        for at in range(used):
            work[to, at] = bits = work[row, at] & (sets[np.uint64(base) + work[_WHERE, at]] ^ flip)
            count += count_bits(bits)
        return count

    for index, game in enumerate(games):
        # A large batch outgrows the processor's caches.
        after = games[min(index + 2, len(games) - 1)]
        length = lengths[after]
        base = offsets[length] + letters[after] * (AT_PLACE + length) * blocks[length]
        for block in range(0, blocks[length] + 1, BLOCKS_AT_ONCE):
            prefetch(fitting, after * stride + block)
            prefetch(sets, base + block)

        length, code = lengths[game], FIRST_LETTER + letters[game]
        width = blocks[length]
        base = offsets[length] + letters[game] * (AT_PLACE + length) * width
        honest = places_of(words, game, code)
        answer = honest if answers[game] == _HONEST else answers[game]
        # Most answers are misses, which this one pass settles.
        holders = move_bits(fitting, game * stride, work, _SPARE * stride, sets, base, width)
        count = counts[game] - holders
        rival = 1 if answer == _DODGE else largest[length, code]
        if answer < 0 and count >= min(holders, rival):
            answer = 0
        used = 0
        for block in range(width if answer else 0):
            bits, slot = work[_SPARE, block], np.uint64(used)
            work[_HOLDING, slot], work[_WHERE, slot] = bits, block
            used += bits != 0
        repeats, at_place = base + REPEATS * width, base + AT_PLACE * width

        if answer < 0 and holders <= _FEW:
            sift(_HOLDING, _LEFT, used, base, True)
            places, size = _commonest(work, used, holders, codes, starts[length], code, tally)
            answer = places if size > count else 0
        elif answer < 0:
            answer, left = 0, sift(_HOLDING, _LEFT, used, repeats, False)
            repeaters = holders - left
            for place in range(length):
                if left > count:
                    size = sift(_LEFT, _SPARE, used, at_place + place * width, True)
                    left -= size
                    if size > count:
                        answer, count = 1 << place, size
            if repeaters > count:
                sift(_HOLDING, _LEFT, used, repeats, True)
                # A larger family has none of the places that too few words share.
                for there in range(at_place, at_place + length * width, width):
                    if repeaters > count >= sift(_LEFT, _SPARE, used, there, True):
                        repeaters = sift(_LEFT, _LEFT, used, there, False)
            if repeaters > count:
                places, size = _commonest(work, used, repeaters, codes, starts[length], code, tally)
                answer = places if size > count else answer

        if answer:
            several = answer & (answer - 1) != 0
            sift(_HOLDING, _HOLDING, used, repeats, several)
            first = 0 if several else lowest_bit(np.uint64(answer))
            for place in range(first, length if several else first + 1):
                there, shown = at_place + place * width, answer >> place & 1 == 1
                count = sift(_HOLDING, _HOLDING, used, there, shown)
            for block in range(width):
                fitting[game, block] = 0
            for at in range(used):
                fitting[game, work[_WHERE, at]] = work[_HOLDING, at]
        counts[game] = count
        if answer == honest:
            continue

        # The stream is read but not advanced, so later deals do not depend on how a game went.
        skip = np.int64(scramble(streams[game] + np.uint64(letters[game] + 1)) >> np.uint64(32))
        skip = skip * count >> 32
        block = 0
        while True:
            passed = 0
            for step in range(4):
                passed += count_bits(fitting[game, np.uint64(block + step)])
            if passed > skip:
                break
            skip, block = skip - passed, block + 4
        for _ in range(3):  # Arithmetic, since a processor cannot predict where this stops.
            passed = count_bits(fitting[game, block])
            skip, block = skip - passed * (passed <= skip), block + (passed <= skip)
        bits = fitting[game, block]
        for _ in range(skip):
            bits &= bits - _ONE
        given_up[game] = held[game]
        held[game] = starts[length] + 64 * block + lowest_bit(bits)

    # A loop of its own, so that the waits for memory overlap.
    for game in games:
        copy_row(words, game, codes, held[game])


@kernel
def _commonest(
    work: Bits, used: int, count: int, codes: Codes, first: int, code: int, tally: Ints
) -> tuple[int, int]:
    """The largest family of the `count` words left, and its size, word by word."""
    slots = 2
    while slots < 2 * count:
        slots *= 2
    for slot in range(slots):
        tally[slot, 0] = tally[slot, 1] = 0
    best, most = 0, 0
    for at in range(used):
        bits, start = work[_LEFT, at], first + 64 * np.int64(work[_WHERE, at])
        while bits:
            places = places_of(codes, start + lowest_bit(bits), code)
            bits &= bits - _ONE
            slot = (places * 0x9E3779B1 >> 20) & (slots - 1)
            while tally[slot, 0] != places and tally[slot, 0]:
                slot = (slot + 1) & (slots - 1)
            tally[slot, 0] = places
            tally[slot, 1] += 1
            # Of two families of one size, the one with fewer places wins, then the smaller mask.
            rank = count_bits(np.uint64(places)) << PLACES | places
            if tally[slot, 1] > most or (tally[slot, 1] == most and rank < best):
                best, most = rank, tally[slot, 1]
    return best % (1 << PLACES), most
