"""Two passes over a graph: back for the best reply's values, and on for how to lower them.

A value is how many of my standing characters I win against, if I am one given character.
"""

import math
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Bits, Floats
from ....envs.compiled import inlined, kernel
from .classes import most_to_wait_with
from .graph import ENDINGS, Graph, Links

# A move of mine that is this many temperatures worse than the best is never played.
_FAR = 12.0


class Turns(NamedTuple):
    """A number for each value of a graph: before my move, and before the opponent's."""

    mine: Floats
    theirs: Floats


class _Game(NamedTuple):
    links: Links
    yeses: Bits
    chances: Floats
    most_to_wait_with: int
    naming: float
    """What naming a character is worth, or 0 where the rules have no names."""


def best_reply(graph: Graph, chances: Floats) -> Turns:
    """The values against an opponent with these chances of `graph.moves`."""
    values = _zeros(graph)
    for turn in values:
        turn[: len(ENDINGS)] = ENDINGS
    _sweep_back(_game(graph, chances), values)
    return values


def opening_chances(graph: Graph, values: Turns) -> tuple[float, float]:
    """In a whole graph, my chance of winning if I move first, and if I move second."""
    size = len(graph.setup.board)
    first, second = (float(turn[-size:].sum()) / size**2 for turn in values)
    return first, second


def advantages(graph: Graph, chances: Floats, values: Turns, temperature: float) -> Floats:
    """For each move of a whole graph, by how much it raises the opponent's chance of winning.

    A move is open in many positions. They count by how often my best reply reaches them, once
    it is softened by `temperature`.
    """
    reach = _zeros(graph)
    for turn in reach:
        turn[-len(graph.setup.board) :] = 1
    gains, weights = np.zeros((2, len(chances)))
    odds = np.empty(graph.setup.question_count)
    _sweep_on(_game(graph, chances), values, temperature, reach, odds, gains, weights)
    found: Floats = gains / weights.clip(np.finfo(np.float64).tiny)
    return found


def _zeros(graph: Graph) -> Turns:
    return Turns(*(np.zeros(graph.links.value_starts[-1]) for _ in Turns._fields))


def _game(graph: Graph, chances: Floats) -> _Game:
    setup = graph.setup
    rules = most_to_wait_with(setup), float(setup.official)
    return _Game(graph.links, graph.moves.yeses, chances, *rules)


@kernel
def _sweep_back(game: _Game, values: Turns) -> None:
    for position in range(len(game.links.sets)):
        _average_their_moves(game, position, values)
        _take_my_best_move(game, position, values)


@inlined
def _average_their_moves(game: _Game, position: int, values: Turns) -> None:
    links = game.links
    for move in range(links.move_starts[position], links.move_starts[position + 1]):
        place, rest = links.moves[move], links.sets[position]
        after_yes, after_no = links.after_moves[move, 0], links.after_moves[move, 1]
        for value in range(links.value_starts[position], links.value_starts[position + 1]):
            rest, says_yes = _next_answer(rest, game.yeses[place])
            after = after_yes if says_yes else after_no
            after_yes += says_yes
            after_no += not says_yes
            values.theirs[value] += game.chances[place] * values.mine[after]


@inlined
def _take_my_best_move(game: _Game, position: int, values: Turns) -> None:
    links, (mine, theirs) = game.links, values
    start, stop = links.value_starts[position], links.value_starts[position + 1]
    may_wait = links.held[position] <= game.most_to_wait_with
    for value in range(start, stop):
        mine[value] = max(game.naming, theirs[value] * may_wait)
    for split in range(links.split_starts[position], links.split_starts[position + 1]):
        one, two = links.after_splits[split, 0], links.after_splits[split, 1]
        for own in range(stop - start):
            mine[start + own] = max(mine[start + own], theirs[one + own] + theirs[two + own])


@kernel
def _sweep_on(
    game: _Game,
    values: Turns,
    temperature: float,
    reach: Turns,
    odds: Floats,
    gains: Floats,
    weights: Floats,
) -> None:
    for position in range(len(game.links.sets) - 1, -1, -1):
        _spread_over_my_moves(game, position, values, temperature, reach, odds)
        _spread_over_their_moves(game, position, values, reach, gains, weights)


@inlined
def _spread_over_my_moves(
    game: _Game, position: int, values: Turns, temperature: float, reach: Turns, odds: Floats
) -> None:
    links, theirs = game.links, values.theirs
    start, held = links.value_starts[position], links.held[position]
    first, last = links.split_starts[position], links.split_starts[position + 1]
    sharpness = 1 / (temperature * held)
    for own in range(links.value_starts[position + 1] - start):
        if reach.mine[start + own] == 0:
            continue
        best = values.mine[start + own]
        waiting = _odds(theirs[start + own] - best, sharpness) * (held <= game.most_to_wait_with)
        total = waiting + _odds(game.naming - best, sharpness) * game.naming
        for split in range(first, last):
            one, two = links.after_splits[split, 0] + own, links.after_splits[split, 1] + own
            odds[split - first] = _odds(theirs[one] + theirs[two] - best, sharpness)
            total += odds[split - first]
        share = reach.mine[start + own] / total
        reach.theirs[start + own] += share * waiting
        for split in range(first, last):
            for part in range(2):
                reach.theirs[links.after_splits[split, part] + own] += share * odds[split - first]


@inlined
def _spread_over_their_moves(
    game: _Game, position: int, values: Turns, reach: Turns, gains: Floats, weights: Floats
) -> None:
    links = game.links
    for move in range(links.move_starts[position], links.move_starts[position + 1]):
        place, rest = links.moves[move], links.sets[position]
        after_yes, after_no = links.after_moves[move, 0], links.after_moves[move, 1]
        for value in range(links.value_starts[position], links.value_starts[position + 1]):
            rest, says_yes = _next_answer(rest, game.yeses[place])
            after = after_yes if says_yes else after_no
            after_yes += says_yes
            after_no += not says_yes
            reached = reach.theirs[value]
            reach.mine[after] += reached * game.chances[place]
            gains[place] += reached * (values.theirs[value] - values.mine[after])
            weights[place] += reached * links.held[position]


@inlined
def _next_answer(rest: np.uint64, yeses: np.uint64) -> tuple[np.uint64, bool]:
    """`rest` without its first character, and whether that one is among `yeses`."""
    others = rest & (rest - np.uint64(1))
    return others, (rest ^ others) & yeses != 0


@inlined
def _odds(gap: float, sharpness: float) -> float:
    if gap == 0:
        return 1.0
    return math.exp(min(gap, 0.0) * sharpness) if gap * sharpness > -_FAR else 0.0
