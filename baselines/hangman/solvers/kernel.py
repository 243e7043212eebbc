"""Branch and bound over sets of words of one length, for the fewest mistakes.

Against a fair host a set costs the least, over the letters, of the weight of the words missed plus
the costs of all the letter's families. Against a cheater only the family that it keeps counts, and
a miss costs one. A set is known by the exclusive or of its words' random keys.
"""

from typing import Any

import numpy as np

from ....envs.arrays import Array, Codes, Ints
from ....envs.compiled import inlined, kernel
from ....envs.intrinsics import places_of

FAIR, LARGEST, DODGE, TOLD = range(4)
NO_LIMIT = 2**61
PAUSED = _EXACT = -1

# `code` is the best letter's, and is 0 unless `lower` is the exact cost.
ENTRY = np.dtype([("key", "i8"), ("lower", "i8"), ("size", "u2"), ("code", "u2")])
FAMILY, GUESS, STATE = (
    np.dtype([(name, np.int64) for name in fields.split()])
    for fields in (
        "number code places size key weight lower",
        "first last rank cost nth",
        "host width effort pause_at code start end depth",
    )
)


@kernel
def search(
    arrays: tuple[Array, ...],
    state: Any,
    where: tuple[int, int, int, int, int],
    size: int,
    key: int,
    weight: int,
    limit: int,
) -> int:
    """The exact cost if it is under `limit`, and otherwise a lower bound of at least `limit`.

    Only the `state.width` likeliest letters of each set are tried. The set is the first `size` of
    its parent's `rows[start:end]`. The parent's `families[bottom:top]` lie letter by letter, each
    letter's miss last, and `members[row]` numbers those of a word. A TOLD host's answers are read
    from `told[depth]`. Where they are missing, or the effort is spent, the search is PAUSED, and
    calling it again goes on from what the table holds.
    """
    codes, keys, weights, members, tallies, table, rows, families, guesses, told = arrays
    start, end, bottom, top, depth = where
    host, entry = state.host, table[slot_of(table, key)]
    lower = entry.lower if entry.key == key else 0
    if entry.key == key and entry.code:
        state.code = entry.code
        return lower
    if state.effort >= state.pause_at or (host == TOLD and told[depth, 0] != key):
        state.start, state.end, state.depth = start, start + size, depth
        return PAUSED

    # A rare letter's miss is nearly its parent, so counting the words that left is quicker.
    subtract = end - start < 2 * size
    for at in range(bottom, top):
        old = families[at]
        tallies[old.number, 0], tallies[old.number, 1] = old.size * subtract, old.key * subtract
        tallies[old.number, 2] = old.weight * subtract
    counted = range(start + size, end) if subtract else range(start, start + size)
    for at in counted:
        row = np.uint64(rows[at])
        own, share = keys[row], weights[row] * (1 - 2 * subtract)
        for column in range(members.shape[1]):
            number = members[row, column]
            tallies[number, 0] += 1 - 2 * subtract
            tallies[number, 1] ^= own
            tallies[number, 2] += share
    state.effort += (
        len(counted) * members.shape[1] + 4 * (top - bottom) + 2 * min(end - start, len(rows))
    )

    most_holders = no_hit_from = 1
    count, first, free, kept, misses, miss_key, missed = 0, top, top, top, size, key, weight
    for at in range(bottom, top):
        old, family = families[at], families[free]
        family.number, family.code, family.places = old.number, old.code, old.places
        if old.places:
            family.size, family.key = tallies[old.number, 0], tallies[old.number, 1]
            family.weight = tallies[old.number, 2]
            misses, miss_key = misses - family.size, miss_key ^ family.key
            missed -= family.weight
            if family.size > families[kept].size:
                kept = free
            free += family.size > 0
            continue
        family.size, family.key, family.weight = misses, miss_key, missed
        # A letter that splits nothing is dropped, here and below.
        if families[kept].size < size:
            guess = guesses[depth, count]
            guess.first, guess.last, guess.cost, guess.rank = first, free, missed, missed
            if host != FAIR:
                most_holders = max(most_holders, size - misses)
                rival = families[kept].size if host == LARGEST else 1
                no_hit_from = max(no_hit_from, size - misses + rival)
                if host == TOLD:
                    kept = first
                    while families[kept].places != told[depth, old.code]:
                        kept += 1
                elif misses >= families[kept].size or (host == DODGE and misses):
                    kept = free
                guess.first, guess.last, guess.cost = kept, kept, kept == free
                if state.width > 1:  # Width 1 is to play as `candidates` does.
                    guess.rank = families[kept].size * (1 + guess.cost)
            nth = count
            while nth and guesses[depth, guesses[depth, nth - 1].nth].rank > guess.rank:
                guesses[depth, nth].nth, nth = guesses[depth, nth - 1].nth, nth - 1
            guesses[depth, nth].nth, count, first = count, count + 1, free + 1
        free, kept, misses, miss_key, missed = first, first, size, key, weight

    # Our cheaters miss for as long as enough words are left, and each miss removes only so many.
    if host in (LARGEST, DODGE):
        lower = max(lower, (size - no_hit_from) // most_holders + 1)
    # Likewise, each guess on a run of misses removes no more weight than it would now.
    floor, left = 0, weight
    for nth in range(count if host == FAIR else 0):
        left = max(left - weight + guesses[depth, guesses[depth, nth].nth].cost, 0)
        floor += left
    best, least, lower = 0, NO_LIMIT, max(lower, floor)
    for tried in range(min(state.width, count)):
        if lower >= limit:
            least = limit if best else lower
            break
        guess = guesses[depth, guesses[depth, tried].nth]
        code, enough = families[guess.first].code, limit - guess.cost
        # Letters come in order of their misses, and one that hits the least weight is never better.
        if host == FAIR and (enough <= 0 or (tried and guess.cost == weight - 1)):
            least = min(least, max(guess.cost, limit))
            break
        if host == FAIR and size <= 64 and tried:
            if tried == 1:  # A fair host is told nothing, so that table is free.
                _list_holders(codes, rows, start, size, members.shape[1], told, depth)
            # Nor is one whose words all hold an earlier letter, which could be guessed first.
            needless = False
            for nth in range(tried):
                earlier = families[guesses[depth, guesses[depth, nth].nth].first].code
                needless |= told[depth, code] & ~told[depth, earlier] == 0
            if needless:
                continue
        total = unsettled = shares = 0
        for at in range(guess.first, guess.last + 1):
            family = families[at]
            family.lower = _EXACT
            if family.size > 1 and enough > 0:
                state.effort += 20
                entry = table[slot_of(table, family.key)]
                found = entry.lower if entry.key == family.key else 0
                total += found
                if entry.key != family.key or not entry.code:
                    family.lower = found
                    unsettled, shares = unsettled + found, shares + _share(family)
        # Most letters are bad, and a bound is far cheaper than a cost. So each family is first
        # asked for a little over its share of what would refute the letter, and then for the rest.
        spread = guess.last + 1 - guess.first
        for turn in range(2 * spread):
            family = families[guess.first + turn - spread * (turn >= spread)]
            if total >= enough or family.lower == _EXACT:
                continue
            wanted = enough - total + family.lower
            if turn < spread:
                share = _share(family)
                wanted = min(wanted, int(1.3 * (enough - total + unsettled) * share / shares) + 1)
                unsettled, shares = unsettled - family.lower, shares - share
            if wanted > family.lower:
                middle = start
                for index in range(start, start + size):
                    if places_of(codes, rows[index], code) == family.places:
                        rows[index], rows[middle] = rows[middle], rows[index]
                        middle += 1
                below = start, start + size, top, free, depth + 1
                found = search(arrays, state, below, family.size, family.key, family.weight, wanted)
                if found == PAUSED:
                    return PAUSED
                total += found - family.lower
                family.lower = found if found >= wanted else _EXACT
        least = min(least, guess.cost + total)
        if total < enough:
            best, limit = code, least
        # A strategy for a set is one for each family too, so they never total more than it does.
        if host == FAIR:
            lower = max(lower, total)
    entry = table[slot_of(table, key)]
    entry.key, entry.lower, entry.size, entry.code = key, least, min(size, 2**16 - 1), best
    state.code = best
    return least


@inlined
def _list_holders(
    codes: Codes, rows: Ints, start: int, size: int, length: int, holders: Ints, depth: int
) -> None:
    """For each code, a bit for each word of the set that holds it."""
    for code in range(holders.shape[1]):
        holders[depth, code] = 0
    for at in range(size):
        for place in range(length):
            holders[depth, codes[rows[start + at], place]] |= 1 << at


@kernel
def _share(family: Any) -> int:
    """About how a set's cost grows with its weight and size."""
    return int(family.weight * np.sqrt(np.sqrt(family.size)))


@kernel
def slot_of(table: Array, key: int) -> int:
    """Of a key's two slots, the one that holds it, or else the one with the smaller set."""
    at = key & (len(table) - 2)
    second = table[at + 1].key == key or table[at + 1].size < table[at].size
    return at + int(second and table[at].key != key)
