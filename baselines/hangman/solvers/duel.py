"""A fair host and a guesser that learn from each other, on the words of one length.

Both learn by predictive regret matching (Farina, Kroer and Sandholm, 2021), and their averages
near an equilibrium. The guesser knows only the letters of its graph, so after each round the
search replies to the host's weights, and any better letter joins the graph.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Ints
from ....envs.hangman.words import WordList
from ....envs.progress import Report
from .graph import CHOICE, Graph
from .search import Search, Table
from .state import PAUSED

# Whole numbers stand for the guesser's chances, out of the first, and for the host's weights.
_PARTS, _HEAVIEST = 5_000, 2_000
_VERY_CLOSE, _CLOSE = 0.002, 0.005
_WIDTHS = (2, 3, 4, 5, 6, 8, 11)
_TRIAL_WIDTHS = (3,) * 10 + (4,) * 6 + (5,) * 5 + (7,) * 3
_REPLY_WIDTHS = (1, 2, 3, 5)
_SWEEPS_A_ROUND = 40
_SETS_SEARCHED = 100
_EFFORT_A_ROUND, _EFFORT_A_LINK = 2_000_000, 3
# A letter joins the graph if it saves this many mistakes a game, and leaves if played so rarely.
_LEAST_GAIN, _RARELY = 1e-6, 1e-4
_NEVER = 1e-100


class Outcome(NamedTuple):
    """Bounds in mean mistakes, the strategies that prove them, and the hardest host."""

    lower: float
    proof: Ints
    upper: float
    choices: Array
    host: Ints


def prove(words: WordList, effort: int, report: Report) -> Outcome:
    """The closest bounds that this effort finds."""
    duel = _Duel(words, lambda spent: report(min(spent, effort), effort))
    width = _settle(duel, effort)
    # Only the full search proves a bound. Where it is too dear, the host keeps to fewer words.
    gain, _ = duel.round(len(words.alphabet), effort / 4 if width > 5 else duel.sweeping)
    _narrow_bounds(duel, effort, kept=8 if gain is None else np.inf)
    hosts = [duel.weights, np.ones(len(words), np.int64)]
    if not duel.within(_CLOSE):
        hosts.append(duel.average_weights())
    hardest = max(hosts, key=lambda weights: duel.best_reply(weights, effort / 20))
    return Outcome(duel.lower, duel.weights, max(duel.upper, duel.lower), duel.choices, hardest)


def _settle(duel: "_Duel", effort: int) -> int:
    """Learn with the widest search that affords some dozens of rounds, and give that width."""
    widths = [*_WIDTHS, len(duel.words.alphabet)]
    step = 0
    while not duel.within(_VERY_CLOSE) and duel.effort < 0.4 * effort:
        gain, spent = duel.round(widths[step], effort / 15)
        if gain is None or spent > effort / 50 + duel.sweeping:
            step = max(step - 1, 0)
        elif spent < duel.sweeping / 2 or (gain < 0.02 and spent < effort / 300):
            step = min(step + 1, len(widths) - 1)
    return widths[step]


def _narrow_bounds(duel: "_Duel", effort: int, kept: float) -> None:
    """Go on with full searches, on ever more of the host's likeliest words than `kept`."""
    words = duel.words
    likeliest = np.argsort(-duel.drawn, kind="stable")
    trial, rows = duel, np.arange(len(words))
    growth = 2.0
    while not duel.within(_CLOSE) and trial.effort < effort:
        if growth > 1.1 and kept < np.count_nonzero(duel.average_weights()):
            kept *= growth
            rows = np.sort(likeliest[: int(kept)])
            fewer = WordList([words.words[row] for row in rows], words.alphabet)
            trial = _Duel(fewer, duel.report, trial.effort)
            for width in _TRIAL_WIDTHS:
                trial.round(width, (effort - trial.effort) / 20)
        _, spent = trial.round(len(words.alphabet), effort - trial.effort)
        if trial.lower > duel.lower:
            duel.lower, duel.weights = trial.lower, np.zeros(len(words), np.int64)
            duel.weights[rows] = trial.weights
        # A search's cost grows about as the sixth power of its words.
        growth = min(2, (max(effort - trial.effort, 0) / 2 / (spent + 1)) ** (1 / 6))


class _Duel:
    """`lower` and `upper` are the best bounds so far, and `weights` and `choices` prove them."""

    def __init__(self, words: WordList, report: Callable[[int], None], effort: int = 0) -> None:
        self.words, self.report = words, report
        self._graph = Graph.of(words, np.zeros(0, CHOICE))
        self.lower, self.weights = 0.0, np.ones(len(words), np.int64)
        self.upper, self.choices = np.inf, self._graph.choices
        self.effort, self._rounds = effort, 0
        self._host = np.full(len(words), 1 / len(words))
        self._regrets, self.drawn = np.zeros(len(words)), np.zeros(len(words))

    def within(self, share: float) -> bool:
        return self.upper <= self.lower * (1 + share)

    @property
    def sweeping(self) -> int:
        """A round's effort, its searches aside."""
        return _EFFORT_A_ROUND + _EFFORT_A_LINK * _SWEEPS_A_ROUND * self._graph.size

    def round(self, width: int, effort: float) -> tuple[float | None, int]:
        """The share of the mistakes that a reply saved, None if it ran out, and its effort."""
        graph = self._graph
        self._learn()
        average = graph.choices.copy()
        # The bound must be that of the rounded chances, which are what is stored.
        average["played"] = parts = (graph.shares(average["played"]) * _PARTS).round()
        average["chance"] = graph.shares(parts)
        if (upper := float(graph.mistakes(average.copy()).max())) < self.upper:
            self.upper, self.choices = upper, average[parts > 0]

        weights = self.average_weights()
        drawn, total = np.flatnonzero(weights), int(weights.sum())
        costs, reach = graph.least_costs(weights)
        # A new letter makes the graph larger, so it must gain enough, often enough.
        bars = costs - np.where(reach > _NEVER, _LEAST_GAIN * total / (reach + _NEVER), 0.5)
        search, table = Search(self.words, drawn, None, weights), Table.empty(width, len(drawn))
        search.report = lambda spent: self.report(self.effort + spent)
        least = search.cost(table, drawn, int(costs[0]) + 1, effort) if len(drawn) > 1 else 0
        spent = search.effort
        # The reply shows better letters only along its own line, so other sets are searched too.
        for at in np.argsort(-reach * bars, kind="stable")[:_SETS_SEARCHED]:
            if len(rows := graph.rows(at)[weights[graph.rows(at)] > 0]) > 1 and bars[at] >= 1:
                search.cost(table, rows, int(bars[at]), min(effort, 2 * spent))
        if width >= len(self.words.alphabet):
            # Asked for as little as 1, the search gives the bound that it has before any guess.
            bound = least if least != PAUSED else search.cost(table, drawn, 1)
            if bound / total > self.lower:
                self.lower, self.weights = bound / total, weights

        choices = graph.choices
        choices["bar"] = graph.spread(bars)
        used = (choices["played"] > _RARELY * self.drawn.sum()) | (choices["chance"] > _NEVER)
        self._graph = Graph(self.words, choices[used | (average["chance"] > 0.3)], weights, table)
        self.effort += search.effort + self.sweeping
        self.report(self.effort)
        return None if least == PAUSED else 1 - least / max(costs[0], 1), spent

    def best_reply(self, weights: Ints, effort: float) -> float:
        """The fewest mean mistakes against a host that the graph or a narrow search can make."""
        drawn = np.flatnonzero(weights)
        if len(drawn) < 2:
            return 0.0
        costs, _ = self._graph.least_costs(weights)
        least = round(costs[0])
        search = Search(self.words, drawn, None, weights)
        for width in _REPLY_WIDTHS:
            cost = search.cost(Table.empty(width, len(drawn)), drawn, least, effort)
            if cost != PAUSED:
                least = min(least, cost)
        return float(least / weights.sum())

    def _learn(self) -> None:
        graph, self._rounds = self._graph, self._rounds + 1
        # Early rounds count for little in the averages.
        memory = (1 - 1 / self._rounds) ** 6
        self.drawn *= memory
        graph.choices["played"] *= memory
        for _ in range(_SWEEPS_A_ROUND):
            graph.learn(self._host)
            mistakes = graph.mistakes(graph.choices)
            gains = mistakes - (self._host * mistakes).sum()
            self._regrets = np.maximum(self._regrets + gains, 0)
            if (hopes := np.maximum(self._regrets + gains, 0)).any():
                self._host = hopes / hopes.sum()
            self.drawn += self._host

    def average_weights(self) -> Ints:
        """The host's average, rounded so that the search has no word of next to no weight."""
        weights: Ints = (self.drawn * (_HEAVIEST / self.drawn.max())).round().astype(np.int64)
        return weights
