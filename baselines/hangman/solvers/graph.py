"""A guesser that plays at random, as a graph of the sets of words that it can meet.

A *choice* is one letter at one set, and leads to that letter's families. Each word is a node, with
its row for a number, and so is each set of several words. A set is reached with the same chance
whichever of its words is the secret, so one sweep over the graph serves all words at once.
"""

from heapq import heappop, heappush
from typing import Self

import numpy as np

from ....envs.arrays import Array, Codes, Floats, Ints
from ....envs.compiled import kernel
from ....envs.hangman.observation import FIRST_LETTER
from ....envs.hangman.words import WordList
from ....envs.intrinsics import places_of
from .positions import word_keys
from .search import Table
from .state import slot_of

# `played` adds up how often a choice was made. A new letter at its set must cost less than `bar`.
CHOICE = np.dtype(
    [("key", "i8"), ("letter", "i8")] + [(n, "f8") for n in ("chance", "regret", "played", "bar")]
)
_NODE = np.dtype([(name, "f8") for name in ("weight", "cost", "reach", "misses")])
_NO_NODE = _NO_LETTER = _NEW = -1


class Graph:
    """These choices where they are reached, and a letter more wherever `table` has a better one.

    `table` is a search's, for the words' `weights`. A set with neither gets its likeliest letter.
    Where choices are `numbered`, their keys are their sets' numbers, which take less room to store.
    """

    def __init__(
        self, words: WordList, choices: Array, weights: Ints, table: Table, numbered: bool = False
    ) -> None:
        self._count = len(words)
        known = np.append(choices[np.argsort(choices["key"], kind="stable")], np.zeros(1, CHOICE))
        listed = words.codes, word_keys(words), len(words.alphabet), weights
        unfolded = _unfold(*listed, known[:-1], known["key"][:-1].copy(), numbered, table.entries)
        sets, made, families, self._members = unfolded
        # A last row marks where the one before it ends.
        self._sets, made = sets.reshape(-1, 4).astype(np.int32), made.reshape(-1, 5)
        self._nodes = np.zeros(len(words) + len(self._sets), _NODE)
        links, self.size = made[:, 3:].astype(np.int32), len(families) + len(made) - 1
        self._swept = self._sets, links, families.astype(np.uint32), self._nodes
        self.choices = known[made[:-1, 0]]
        self.choices["key"], self.choices["letter"] = made[:-1, 1:3].T
        self.choices["chance"] = self.shares(self.choices["chance"])

    @classmethod
    def of(cls, words: WordList, choices: Array, numbered: bool = False) -> Self:
        return cls(words, choices, np.zeros(len(words), np.int64), Table.empty(1, 1), numbered)

    def rows(self, number: int) -> Ints:
        """The words of a set. Sets are numbered from the largest down."""
        start, end = self._sets[number, 2:]
        return self._members[start:end]

    def spread(self, by_set: Floats) -> Floats:
        """Each set's number, once for each of its choices."""
        return np.repeat(by_set, np.diff(self._sets[:, 1]))

    def shares(self, amounts: Floats) -> Floats:
        """Of each set's total, by choice; alike where that is 0."""
        amounts = amounts + 1e-200
        return amounts / self.spread(np.add.reduceat(amounts, self._sets[:-1, 1]))

    def mistakes(self, choices: Array) -> Floats:
        """Each word's expected mistakes. `choices` are the graph's own, or a changed copy."""
        self._nodes["reach"] = self._nodes["misses"] = 0
        _sweep_down(choices, *self._swept)
        return self._nodes["misses"][: self._count].copy()

    def learn(self, weights: Floats) -> None:
        """Move the chances towards the letters that do better against these weights."""
        self._nodes["weight"][: len(weights)] = weights
        _sweep_up(self.choices, *self._swept, True)

    def least_costs(self, weights: Ints) -> tuple[Floats, Floats]:
        """For each set: its least cost within the graph, and its chance in the last `mistakes`."""
        self._nodes["weight"][: len(weights)] = weights
        _sweep_up(self.choices, *self._swept, False)
        sets = self._nodes[self._sets[:-1, 0]]
        return sets["cost"], sets["reach"]


@kernel
def _unfold(
    codes: Codes,
    keys: Ints,
    letters: int,
    weights: Ints,
    known: Array,
    known_keys: Ints,
    numbered: bool,
    table: Array,
) -> tuple[Ints, Ints, Ints, Ints]:
    """Flat tables of the sets, the choices, the choices' families and the sets' words.

    Stored guessers depend on the order in which the sets come.

    A set is its node, its first choice, and its words' start and end. A choice is its row of
    `known`, its set's key, its letter, its first family, and the node of its miss.
    """
    count, key = len(keys), 0
    for own in keys:
        key ^= own
    members, nodes, waiting = list(range(count)), {key: count}, [(-count, 0, key)]
    sets, made, families = members[:0], members[:0], members[:0]
    rows, others = np.empty(count, np.int64), np.empty(count, np.int64)
    while waiting:
        smallness, start, key = heappop(waiting)
        size, first, bar = -smallness, len(made), np.inf
        wanted = len(sets) // 4 if numbered else key
        sets.extend((nodes[key], first // 5, start, start + size))
        for at in range(size):
            rows[at] = members[start + at]
        begin = end = np.searchsorted(known_keys, wanted)
        while end < len(known) and known_keys[end] == wanted:
            bar, end = known[end].bar, end + 1
        new = _better_letter(codes, keys, letters, weights, table, rows[:size], bar)
        for source in range(begin, end + 1):
            letter = known[source].letter if source < end else new
            new = _NO_LETTER if letter == new else new
            if letter == _NO_LETTER:
                continue
            made.extend((source if source < end else _NEW, key, letter, len(families), _NO_NODE))
            left, code = size, FIRST_LETTER + letter
            for at in range(size):
                others[at] = rows[at]
            while left:
                # Take out the first word's family.
                node, stored, family, kept = others[0], len(members), 0, 0
                shown = places_of(codes, node, code)
                for at in range(left):
                    others[kept] = row = others[at]
                    if places_of(codes, row, code) == shown:
                        members.append(row)
                        family ^= keys[row]
                    else:
                        kept += 1
                if left - kept > 1 and family not in nodes:
                    nodes[family] = count + len(nodes)
                    heappush(waiting, (kept - left, stored, family))
                else:
                    del members[stored:]
                families.append(nodes[family] if left - kept > 1 else node)
                left, made[-1] = kept, made[-1] if shown else families[-1]
    sets.extend((0, len(made) // 5, 0, 0))
    made.extend((0, 0, 0, len(families), 0))
    return np.array(sets), np.array(made), np.array(families), np.array(members)


@kernel
def _better_letter(
    codes: Codes, keys: Ints, letters: int, weights: Ints, table: Array, rows: Ints, bar: float
) -> int:
    """One that costs less than `bar` at this set, if one is known."""
    drawn = key = 0
    for row in rows:
        drawn, key = drawn + (weights[row] > 0), key ^ keys[row] * (weights[row] > 0)
    entry = table[slot_of(table, key)]
    if drawn > 1 and entry.key == key and entry.code and entry.lower < bar:
        return int(entry.code) - FIRST_LETTER
    if bar < np.inf and (drawn != 1 or bar <= 0):
        return _NO_LETTER
    # Of the letters that split the words: the one with the most weight, then the most words.
    best, most = _NO_LETTER, 0
    for code in range(FIRST_LETTER, FIRST_LETTER + letters):
        held, uneven, first = 0, 0, places_of(codes, rows[0], code)
        for row in rows:
            shown = places_of(codes, row, code)
            held += (shown != 0) * (1 + weights[row] * len(rows))
            uneven |= shown ^ first
        if uneven and held > most:
            best, most = code - FIRST_LETTER, held
    return best


@kernel
def _sweep_up(
    choices: Array, sets: Array, links: Array, families: Array, nodes: Array, learn: bool
) -> None:
    """Each set's weight and cost. To `learn` is a step of predictive regret matching."""
    costs = np.empty(256)
    for at in range(len(sets) - 2, -1, -1):
        node, first, end = nodes[sets[at, 0]], sets[at, 1], sets[at + 1, 1]
        mean, least, weight = 0.0, np.inf, 0.0
        for choice in range(first, end):
            cost, weight = nodes[links[choice, 1]].weight, 0.0
            for link in range(links[choice, 0], links[choice + 1, 0]):
                family = nodes[families[link]]
                cost, weight = cost + family.cost, weight + family.weight
            costs[choice - first], least = cost, min(least, cost)
            mean += choices[choice].chance * cost
        node.weight, node.cost = weight, mean if learn else least
        if learn and weight > 0 and end - first > 1:
            total = 0.0
            for choice in range(first, end):
                gain = mean - costs[choice - first]
                choices[choice].regret = max(choices[choice].regret + gain, 0.0)
                costs[choice - first] = hope = max(choices[choice].regret + gain, 0.0)
                total += hope
            for choice in range(first, end if total > 0 else first):
                choices[choice].chance = costs[choice - first] / total


@kernel
def _sweep_down(choices: Array, sets: Array, links: Array, families: Array, nodes: Array) -> None:
    """Each set's chance, and the misses that all its words share, handed on down to the words."""
    nodes[sets[0, 0]].reach = 1
    for at in range(len(sets) - 1):
        node = nodes[sets[at, 0]]
        misses = node.misses
        for choice in range(sets[at, 1], sets[at + 1, 1]):
            flow = node.reach * choices[choice].chance
            if flow > 0:
                choices[choice].played += flow
                nodes[links[choice, 1]].misses += flow
                for link in range(links[choice, 0], links[choice + 1, 0]):
                    family = nodes[families[link]]
                    family.reach, family.misses = family.reach + flow, family.misses + misses
                misses = 0.0
