"""How to mix the race's best moves: evenly, or by chances learned against the best reply."""

import hashlib
import json
import lzma
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ....envs.arrays import Array, Bits, Floats, Ints
from ....envs.guess_who.setup import GuessWhoSetup
from ....envs.progress import searching
from ....envs.solver_cache import load_value, save_value
from .graph import Graph, Moves, whole_graph
from .limits import BoardTooHardError, Budget, once_a_process
from .race import solved_race
from .sets import as_sets, places_in
from .sweeps import advantages, best_reply, opening_chances

SHIPPED = Path(__file__).parent / "data"
_CACHE = "guess-who-chances"

MOST_LINKS = 40_000_000
MOST_SWEEPS = 100
MOST_LINKS_SWEPT = 1_200_000_000
# Where the graph of all ties is too large, only the first few questions that tie are played.
_FEWER_QUESTIONS = 4, 2

FULL_WEIGHT = 63
_STEPS = 4.0, 0.3
_TEMPERATURES = 0.025, 0.002
_MOMENTUM = 0.85
# A move that falls no further than this below the likeliest can still come back.
_LEAST_LOGIT = -8.0


@dataclass(frozen=True, eq=False)
class Mixture:
    """A weight for each best move: that of its key, or else `FULL_WEIGHT`."""

    setup: GuessWhoSetup
    most_questions: int
    sets: Bits = field(default_factory=lambda: np.zeros(0, np.uint64))
    keys: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """In order. Each numbers a place in `sets`, a rival's row and an action."""
    weights: Array = field(default_factory=lambda: np.zeros(0, np.uint8))

    @property
    def nbytes(self) -> int:
        return self.sets.nbytes + self.keys.nbytes + self.weights.nbytes

    def weigh(self, standing: Array, rival_rows: Ints) -> Array:
        """`[row, action]`. Whatever was learned, only best moves have any weight."""
        best = solved_race(self.setup).best_moves(standing, rival_rows, self.most_questions)
        weights = best * np.uint8(FULL_WEIGHT)
        if len(self.keys):
            sets = as_sets(standing)
            places = places_in(self.sets, sets)
            rows, actions = (best & (self.sets[places] == sets)[:, None]).nonzero()
            wanted = _keys(self.setup, places[rows], rival_rows[rows], actions)
            found = places_in(self.keys, wanted)
            known = self.keys[found] == wanted
            weights[rows[known], actions[known]] = self.weights[found[known]]
        return weights

    def graph(self) -> Graph:
        budget = Budget(MOST_LINKS, "links between the positions against equilibrium")
        return whole_graph(self.setup, self.weigh, budget)

    def as_json(self) -> dict[str, Any]:
        return {
            "most_questions": self.most_questions,
            "sets": self.sets.tolist(),
            "key_steps": np.diff(self.keys, prepend=0).tolist(),
            "weights": self.weights.tolist(),
        }

    @classmethod
    def from_json(cls, setup: GuessWhoSetup, stored: dict[str, Any]) -> "Mixture":
        return cls(
            setup,
            stored["most_questions"],
            np.array(stored["sets"], np.uint64),
            np.cumsum(stored["key_steps"], dtype=np.int64),
            np.array(stored["weights"], np.uint8),
        )


@once_a_process
def even_mixture(setup: GuessWhoSetup) -> Mixture:
    solved_race(setup)
    return Mixture(setup, setup.question_count)


@once_a_process
def learned_mixture(setup: GuessWhoSetup) -> Mixture:
    """The shipped one, or else the one in the cache, or else a new one."""
    if (path := shipped_path(setup)).exists():
        return Mixture.from_json(setup, json.loads(lzma.decompress(path.read_bytes())))
    if (stored := load_value(_CACHE, _digest(setup))) is not None:
        return Mixture.from_json(setup, stored)
    mixture = learn(setup)
    save_value(_CACHE, _digest(setup), mixture.as_json())
    return mixture


def shipped_path(setup: GuessWhoSetup) -> Path:
    return SHIPPED / f"{setup.rules}-{_digest(setup)[:24]}.json.xz"


def _digest(setup: GuessWhoSetup) -> str:
    rules = repr((setup.rules, setup.name_questions, setup.answers.shape))
    return hashlib.sha256(rules.encode() + setup.answers.tobytes()).hexdigest()


def learn(setup: GuessWhoSetup, sweeps: int | None = None) -> Mixture:
    """With as many sweeps as the limits allow by default. Past the limits, the mixture is even."""
    even = even_mixture(setup)
    with searching("learning equilibrium's chances") as report:
        for most_questions in (even.most_questions, *_FEWER_QUESTIONS):
            report(0, 1)
            with suppress(BoardTooHardError):
                learner = _Learner(Mixture(setup, most_questions).graph())
                break
        else:
            return even
        sweeps = sweeps or min(MOST_SWEEPS, MOST_LINKS_SWEPT // learner.link_count)
        for sweep in range(sweeps):
            learner.sweep(sweep / sweeps)
            report(sweep + 1, sweeps)
    return learner.mixture(most_questions)


class _Learner:
    """Gradient ascent on the worst case, with momentum. It keeps the safest weights that it met."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        links = graph.links
        each = np.diff(links.move_starts) + np.diff(links.split_starts)
        self.link_count = int(each @ np.diff(links.value_starts))
        self._logits, self._velocity = np.zeros((2, len(graph.moves.actions)))
        self._safest, self._worst_case = self._logits, -1.0

    def sweep(self, done: float) -> None:
        """`done` goes from 0 to 1, and the steps get smaller and the reply sharper with it."""
        graph = self._graph
        chances = chances_of(graph.moves, np.exp(self._logits))
        values = best_reply(graph, chances)
        worst_case = 1 - sum(opening_chances(graph, values)) / 2
        if worst_case > self._worst_case:
            self._safest, self._worst_case = self._logits, worst_case
        self._velocity *= _MOMENTUM
        self._velocity += advantages(graph, chances, values, _between(_TEMPERATURES, done))
        logits = self._logits + _between(_STEPS, done) * self._velocity
        logits -= _of_each_choice(np.maximum, graph.moves, logits)
        self._logits = logits.clip(_LEAST_LOGIT)

    def mixture(self, most_questions: int) -> Mixture:
        setup, moves = self._graph.setup, self._graph.moves
        weights = np.rint(np.exp(self._safest) * FULL_WEIGHT).astype(np.uint8)
        lighter = weights < FULL_WEIGHT
        sets, places = np.unique(moves.sets[lighter], return_inverse=True)
        keys = _keys(setup, places, moves.rows[lighter], moves.actions[lighter])
        order = np.argsort(keys)
        return Mixture(setup, most_questions, sets, keys[order], weights[lighter][order])


def chances_of(moves: Moves, weights: Array) -> Floats:
    weights = weights.astype(np.float64)
    chances: Floats = weights / _of_each_choice(np.add, moves, weights)
    return chances


def _of_each_choice(combine: np.ufunc, moves: Moves, numbers: Floats) -> Array:
    """For each move, the numbers of all the moves of its choice, combined."""
    starts = np.flatnonzero(np.diff(moves.choices, prepend=-1))
    return np.repeat(combine.reduceat(numbers, starts), np.diff(starts, append=len(numbers)))


def _between(ends: tuple[float, float], done: float) -> float:
    first, last = ends
    return float(first * (last / first) ** done)


def _keys(setup: GuessWhoSetup, places: Ints, rival_rows: Ints, actions: Ints) -> Ints:
    return (places * solved_race(setup).row_count + rival_rows) * setup.action_count + actions
