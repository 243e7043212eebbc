"""The search for one question: can these words be won within so many mistakes?

A subset is never harder than its set, and most of the pruning follows from that.

- A family of hits that cannot be won loses the whole set. So the first letter whose miss can be
  afforded settles the question, and only misses are ever branched on.
- A lost search returns a *witness*: a subset that is lost too. Where the witness needs all the
  mistakes that are left, any letter that it lacks is a miss too many, and is not tried.
- A witness is kept as one of its words and the letters on which its words differ. It lies inside
  any position that holds that word and leaves those letters open, so recent ones are reused.
- A group of n words needs n - 1 mistakes, and any n words need at most n - 1.

A set of letters is a 64-bit mask with bit `code % 64`. In a larger alphabet letters share bits,
so a clear bit still proves that a letter is absent, and the search relies on nothing more.

The stack is explicit so that a search can pause, for a deadline or for Ctrl-C.
"""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array, Codes, Ints
from ...compiled import kernel
from ...intrinsics import places_of
from ..observation import FIRST_LETTER, PAST_END
from ..words import WordList

MASK_BITS = 64
NO_GROUP = np.iinfo(np.int64).max

# What a frame does next. After SPLIT, PROBED, MISSED and HIT, its child has just finished.
NEW, SPLIT, CHOOSE, PROBED, MISSED, HIT, WON, LOST = range(8)
WITNESSES_KEPT = 256
# A set this large is often lost in one family of hits, which is quicker to try than its misses.
_PROBE_SIZE = 1000
_NO_WORD = -1
_ANY_PLACE = -1

# The words are `rows[start:end]`; with a `letter`, each of that letter's families must be won.
# `open` masks the letters not yet refuted, and `example` and `differing` are the witness so far.
_FRAME_FIELDS = "stage start middle end limit letter key open example differing"
FRAME = np.dtype([(name, np.int64) for name in _FRAME_FIELDS.split()])
WITNESS = np.dtype([("differing", np.int64), ("example", np.int64)])
ENTRY = np.dtype(
    [("key", "i8"), ("differing", "i8"), ("example", "i4"), ("lower", "i2"), ("upper", "i2")]
)
TALLY = np.dtype([("visit", np.int64), ("size", np.int64), ("letters", np.int64)])
PROGRESS = np.dtype([(name, np.int64) for name in ("depth", "visit")])


class Lexicon(NamedTuple):
    """A row a word. A *group* is words that differ in one letter only, as bob, mom and pop do."""

    codes: Codes
    letters: Codes
    """The codes up to the word's end, with 0 in place of a repeat."""
    masks: Ints
    keys: Ints
    """Random bits. A set of words is known by the exclusive or of its keys."""
    groups: Ints
    """`64 * group + the letter's bit`, in order and ended by NO_GROUP. Large groups come first."""
    larger_than: Ints
    """`[n]`: how many groups have more than n words."""


class Notes(NamedTuple):
    """What a search keeps about the words of one length."""

    visits: Ints
    """`[row]`: the last visit to a set that held this word."""
    tallies: Array
    """`[group]`: its members in the set last visited."""
    witnesses: Array
    """`[n]`: a ring of witnesses that need n mistakes; of no rows where letters share bits."""
    witness_counts: Ints


def lexicon_of(words: WordList, length: int) -> Lexicon:
    codes = words.codes[words.starts[length] : words.starts[length + 1]].copy()
    letters = codes[:, :length].copy()
    masks = np.zeros(len(codes), np.int64)
    for place in range(length):
        letters[(codes[:, :place] == codes[:, place, None]).any(axis=1), place] = 0
        masks |= 1 << (codes[:, place] % MASK_BITS).astype(np.int64)
    random_bits = np.random.default_rng(length).bit_generator.random_raw
    keys = random_bits(len(codes)).view(np.int64)
    groups, sizes = _groups(codes, letters, random_bits((length, 256)))
    larger_than = len(sizes) - np.bincount(sizes, minlength=len(words.alphabet) + 1).cumsum()
    return Lexicon(codes, letters, masks, keys, groups, larger_than)


def _groups(codes: Codes, letters: Codes, cell_keys: Array) -> tuple[Ints, Ints]:
    """The `groups` table, and the size of each group."""
    count, length = letters.shape
    columns = np.ascontiguousarray(codes[:, :length].T)
    found, sizes = [], np.zeros(0, np.int64)
    for first in range(length):
        # Blank out the letter that first appears here: a group's words are then the same.
        rows = np.flatnonzero(letters[:, first])
        blanked = columns[:, rows] * (columns[:, rows] != letters[rows, first])
        hashes = np.bitwise_xor.reduce([cell_keys[at][blanked[at]] for at in range(length)])
        _, group, members = np.unique(hashes, return_inverse=True, return_counts=True)
        shared = members > 1
        numbers = len(sizes) + shared.cumsum() - 1
        found.append((rows[shared[group]], numbers[group[shared[group]]]))
        sizes = np.concatenate([sizes, members[shared]])
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    table = np.full((count, length + 1), NO_GROUP)
    for first, (rows, numbers) in enumerate(found):
        table[rows, first] = MASK_BITS * ranks[numbers] + letters[rows, first] % MASK_BITS
    table.sort(axis=1)
    return table, sizes


@kernel
def advance(
    lexicon: Lexicon,
    notes: Notes,
    table: Array,
    rows: Ints,
    frames: Array,
    holders: Ints,
    memory: Array,
    effort: int,
    pause_at: int,
    last_limit: int,
) -> tuple[int, int, int]:
    """Search until frame 0 is WON or LOST, or `effort`, 0 for a new question, reaches `pause_at`.

    Where frame 0 is lost below `last_limit`, it starts again with one more mistake. Gives its
    stage and limit, and the effort.
    """
    codes, masks, keys = lexicon.codes, lexicon.masks, lexicon.keys
    witnesses, witness_counts = notes.witnesses, notes.witness_counts
    progress = memory[0]
    length, depth = lexicon.letters.shape[1], progress.depth if effort else 0
    while depth >= 0 and effort < pause_at:
        frame, child = frames[depth], frames[depth + 1]
        start, end, limit, stage = frame.start, frame.end, frame.limit, frame.stage
        if stage == NEW:
            frame.example, frame.differing, frame.open = _NO_WORD, 0, -1
            if end - start - 1 <= limit:
                stage = WON
            elif limit < 0:
                stage, frame.example = LOST, rows[start]
            else:
                effort += end - start
                uneven = _uneven_places(codes, rows, start, end, frame.letter)
                if uneven:
                    frame.middle = _partition(codes, rows, frame, uneven & -uneven)
                    stage = SPLIT
                else:
                    frame.key = 0
                    for at in range(start, end):
                        frame.key ^= keys[rows[at]]
                    stage = _recall(table[frame.key & (len(table) - 1)], frame)
            if stage == NEW:
                effort += (end - start) * length + holders.shape[1]
                progress.visit += 1
                frame.stage = CHOOSE
                stage = _survey(lexicon, notes, rows, frame, holders[depth], progress.visit)
        elif stage == MISSED:
            if child.stage == WON:
                stage = HIT
            else:
                _refute(codes, masks, frame, child.example, child.differing)
                stage = CHOOSE
        elif child.stage == LOST:
            stage, frame.example, frame.differing = LOST, child.example, child.differing
        elif stage == SPLIT:
            frame.stage, frame.start = NEW, frame.middle
            continue
        else:
            stage = MISSED if stage == PROBED else WON

        if stage == CHOOSE:
            frame.letter = _next_letter(frame, holders[depth])
            if frame.letter:
                frame.middle = _partition(codes, rows, frame, np.int64(_ANY_PLACE))
                probe = frame.stage == CHOOSE and end - start > _PROBE_SIZE
                stage = PROBED if probe else MISSED
            else:
                stage = LOST
                if limit + 1 < len(witnesses):
                    kept = witnesses[limit + 1, witness_counts[limit + 1] % WITNESSES_KEPT]
                    kept.example, kept.differing = frame.example, frame.differing
                    witness_counts[limit + 1] += 1

        if stage >= WON:
            if frame.stage > SPLIT:
                _record(table[frame.key & (len(table) - 1)], frame, stage)
            depth -= 1
        else:
            child.stage, child.start, child.end = NEW, start, frame.middle
            child.limit, child.letter = limit, frame.letter
            if stage == MISSED:
                child.start, child.end, child.limit, child.letter = frame.middle, end, limit - 1, 0
            depth += 1
        frame.stage = stage
        if depth < 0 and stage == LOST and limit < last_limit:
            frame.stage, frame.limit, frame.letter, depth = NEW, limit + 1, 0, 0
    progress.depth = depth
    return frames[0].stage, frames[0].limit, effort


@kernel
def _uneven_places(codes: Codes, rows: Ints, start: int, end: int, letter: int) -> int:
    """The places where some of the words have the letter and others do not."""
    uneven = 0
    if letter:
        first = places_of(codes, rows[start], letter)
        for at in range(start + 1, end):
            uneven |= places_of(codes, rows[at], letter) ^ first
    return uneven


@kernel
def _partition(codes: Codes, rows: Ints, frame: Any, places: int | np.int64) -> int:
    """Move the words with the frame's letter in any of `places` to the front; returns their end."""
    middle: int = frame.start
    letter = frame.letter
    for at in range(frame.start, frame.end):
        row = rows[at]
        rows[at] = rows[middle]
        rows[middle] = row
        middle += int(places_of(codes, row, letter) & places != 0)
    return middle


@kernel
def _recall(entry: Any, frame: Any) -> int:
    if entry.key == frame.key:
        if entry.upper <= frame.limit:
            return WON
        if entry.lower > frame.limit:
            frame.example, frame.differing = entry.example, entry.differing
            return LOST
    return NEW


@kernel
def _record(entry: Any, frame: Any, verdict: int) -> None:
    if entry.key != frame.key:
        entry.key, entry.lower, entry.upper = frame.key, 0, 256
    if verdict == WON:
        entry.upper = frame.limit
    else:
        entry.lower, entry.example, entry.differing = (
            frame.limit + 1,
            frame.example,
            frame.differing,
        )


@kernel
def _survey(
    lexicon: Lexicon, notes: Notes, rows: Ints, frame: Any, holders: Ints, visit: int
) -> int:
    """Count each useful letter's holders, and apply the groups and witnesses inside the set."""
    codes, letters, masks, _, groups, larger_than = lexicon
    visits, tallies, witnesses, witness_counts = notes
    start, end, limit = frame.start, frame.end, frame.limit
    for letter in range(len(holders)):
        holders[letter] = 0
    past_large_groups = MASK_BITS * larger_than[limit]
    for at in range(start, end):
        row = rows[at]
        visits[row] = visit
        for place in range(letters.shape[1]):
            holders[letters[row, place]] += 1
        column = 0
        while groups[row, column] < past_large_groups:
            tally = tallies[groups[row, column] // MASK_BITS]
            if tally.visit != visit:
                tally.visit, tally.size, tally.letters = visit, 0, 0
            tally.size += 1
            tally.letters |= 1 << groups[row, column] % MASK_BITS
            if tally.size > limit + 1:
                frame.example, frame.differing = row, tally.letters
                return LOST
            if tally.size > limit > 0 and frame.open & ~(tally.letters | masks[row]):
                _refute(codes, masks, frame, row, tally.letters)
            column += 1

    settled = -1
    for letter in range(FIRST_LETTER, len(holders)):
        if holders[letter] == end - start and not _uneven_places(codes, rows, start, end, letter):
            holders[letter] = 0
        if holders[letter]:
            settled &= ~(1 << letter % MASK_BITS)
    for needed in range(limit, min(limit + 2, len(witnesses))):
        for slot in range(min(witness_counts[needed], WITNESSES_KEPT)):
            kept = witnesses[needed, slot]
            if not kept.differing & settled and visits[kept.example] == visit:
                if needed > limit:
                    frame.example, frame.differing = kept.example, kept.differing
                    return LOST
                if frame.open & ~(kept.differing | masks[kept.example]):
                    _refute(codes, masks, frame, kept.example, kept.differing)
    return CHOOSE


@kernel
def _refute(codes: Codes, masks: Ints, frame: Any, example: int, differing: int) -> None:
    """Rule out the letters missing from a witness that needs every mistake left, and absorb it."""
    frame.open &= differing | masks[example]
    frame.differing |= differing
    if frame.example == _NO_WORD:
        frame.example = example
    for place in range(codes.shape[1]):
        ours, theirs = codes[frame.example, place], codes[example, place]
        if ours == PAST_END:
            break
        if ours != theirs:
            frame.differing |= 1 << ours % MASK_BITS | 1 << theirs % MASK_BITS


@kernel
def _next_letter(frame: Any, holders: Ints) -> int:
    """Take the untried open letter that most words hold; 0 once the witness is complete."""
    if frame.differing and not frame.differing & frame.open:
        return 0
    best, most = 0, 0
    for letter in range(FIRST_LETTER, len(holders)):
        if holders[letter] > most and frame.open >> letter % MASK_BITS & 1:
            best, most = letter, holders[letter]
    holders[best] = 0
    return best
