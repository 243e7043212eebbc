"""An account of every move of a batch: which were masked, and what each cost against best play."""

import math
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from ..baselines.cards import UNREADABLE, Card, Choice, Mistake
from ..baselines.scoring import Scoring
from ..baselines.solver import Solver, Values
from ..envs.arrays import Array, Floats, Ints
from ..envs.core.engine import PASS, Engine
from ..envs.errors import GuessGymError

_BLUNDERS = 10
_MOST_MOVES = 100_000
# Sums in another order differ in their last digits, and a tie must cost nothing.
_DIGITS = 10


class Tallies(NamedTuple):
    """One entry an episode."""

    weights: Floats
    """In proportion to the chance of its case; all 1 where the games were drawn."""
    moves: Ints
    masked: Ints
    regrets: Floats
    """NaN where regret was not asked for."""
    inexact: Ints
    """The moves whose regret comes from a search that was cut short."""


@dataclass(frozen=True)
class Blunder:
    """A costly move, and the position in which it was played."""

    regret: float
    times: int
    """How often the player made this move at this cost, here or in a like position."""
    turn: int
    case: str
    """One of the games in which it did."""
    played: str
    best: str
    exact: bool
    position: str
    """As the engine renders it."""
    card: Card | None = None
    """None in a game that has no cards, and in the runs of release 0.3."""

    def shown(self) -> Card:
        return self.card or Card(self.position, "", Choice(self.played), Choice(self.best))

    def details(self) -> str:
        """Its cost, and when it was played."""
        cost = f"{self.regret:.3f}" if self.exact else f"about {self.regret:.3f}"
        times = "once" if self.times == 1 else f"{self.times:,} times"
        return f"Cost {cost}, on turn {self.turn}, met {times}"


class _Noted(NamedTuple):
    blunder: Blunder
    mistake: Mistake


class Losses:
    """Where a player's regret arises, over all the batches of a match."""

    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring
        self.by_turn: dict[int, float] = {}
        """Weighted sums, by the player's own turn, counted from 1."""
        self.times: Counter[bytes] = Counter()
        self.costliest: dict[bytes, _Noted] = {}

    def floor(self) -> float:
        """A move that costs less cannot be among the costliest."""
        costs = [noted.blunder.regret for noted in self.costliest.values()]
        return min(costs) if len(costs) == _BLUNDERS else 0

    def blunders(self) -> list[Blunder]:
        """The costliest first, and of equals the commonest."""
        return [
            replace(blunder, times=self.times[key], card=self.scoring.card(mistake))
            for key, (blunder, mistake) in self.costliest.items()
        ]


class _Turn(NamedTuple):
    """One move of each game that is still going, a row a game."""

    games: Ints
    seen: Array
    actions: Ints
    values: Values
    costs: Floats


class Ledger:
    """A watcher of games that were just dealt."""

    def __init__(
        self, engine: Engine[Any], weights: Floats, solver: Solver | None, losses: Losses | None
    ) -> None:
        self._engine, self._solver, self._losses = engine, solver, losses
        self.cases = engine.case_names()
        moves, masked, inexact = np.zeros((3, engine.count), np.int64)
        regrets = np.full(engine.count, 0.0 if solver else np.nan)
        self._tallies = Tallies(weights, moves, masked, regrets, inexact)

    def __call__(self, games: Ints, seen: Array, actions: Ints) -> None:
        rows, allowed = np.arange(len(games)), self._engine.setup.allowed(seen)
        self._tallies.moves[games] += 1
        self._tallies.masked[games] += ~allowed[rows, actions] & (actions != PASS) & allowed.any(1)
        if self._tallies.moves[games].max(initial=0) > _MOST_MOVES:
            raise GuessGymError(
                f"a game has not ended after {_MOST_MOVES:,} moves; the player may be repeating "
                "itself, and the game needs a limit on turns that sets truncated"
            )
        if self._solver and len(games):
            values = self._solver.values_for(seen, actions)
            regrets = values.moves.max(axis=1) - values.moves[rows, actions]
            costs = regrets.round(_DIGITS)
            self._charge(games, np.where(costs, regrets, 0))
            self._tallies.inexact[games] += ~values.exact
            if self._losses:
                self._note_blunders(self._losses, _Turn(games, seen, actions, values, costs))

    def closed(self) -> Tallies:
        """A game that a limit ended was spared what best play would still have had to pay."""
        if self._solver and len(games := np.flatnonzero(self._solver.cut_short(self._engine))):
            seen = self._engine.observations()[games]
            values = self._solver.values_for(seen, np.full(len(games), PASS))
            self._charge(games, values.moves.max(axis=1))
            inexact = self._tallies.inexact
            inexact[games] = np.maximum(inexact[games], ~values.exact)
        return self._tallies

    def _charge(self, games: Ints, regrets: Floats) -> None:
        self._tallies.regrets[games] += regrets
        if self._losses:
            turns, by_turn = self._tallies.moves[games], self._losses.by_turn
            sums = np.bincount(turns, regrets * self._tallies.weights[games])
            for turn in np.unique(turns).tolist():
                by_turn[turn] = by_turn.get(turn, 0.0) + float(sums[turn])

    def _note_blunders(self, losses: Losses, turn: _Turn) -> None:
        """Keeps the costliest of the old and the new, passing over any that may not be shown."""
        met = self._alike_moves(turn, losses.floor())
        losses.times.update({key: len(rows) for key, rows in met.items()})
        costs = {key: noted.blunder.regret for key, noted in losses.costliest.items()}
        costs |= {key: float(turn.costs[rows[0]]) for key, rows in met.items()}
        costliest = {}
        for key in sorted(costs, key=lambda key: (-costs[key], -losses.times[key])):
            if noted := losses.costliest.get(key) or self._example(losses.scoring, turn, met[key]):
                costliest[key] = noted
            if len(costliest) == _BLUNDERS:
                break
        losses.costliest = costliest

    def _alike_moves(self, turn: _Turn, floor: float) -> dict[bytes, list[int]]:
        """The rows that cost at least `floor`, by their puzzle, move and cost."""
        parts = cast(Solver, self._solver).puzzles(turn.seen), turn.actions, turn.costs
        rows = np.flatnonzero((turn.costs > 0) & (turn.costs >= floor))
        keys = _as_bytes([part[rows] for part in parts])
        met = defaultdict(list)
        for key, row in zip(keys, rows.tolist(), strict=True):
            met[key].append(row)
        return met

    def _example(self, scoring: Scoring, turn: _Turn, rows: list[int]) -> _Noted | None:
        for row in rows:
            if scoring.may_show(self.cases[turn.games[row]], turn.seen[row]):
                return self._noted(turn, row)
        return None

    def _noted(self, turn: _Turn, row: int) -> _Noted:
        """A position can be rendered only now, while the engine is in it."""
        game, seen, played = int(turn.games[row]), turn.seen[row].copy(), int(turn.actions[row])
        values, setup = turn.values.moves[row], self._engine.setup
        allowed = setup.allowed(seen)
        # Of equally good moves, one that is not masked.
        best = int(np.lexsort((~allowed, -values[:PASS].round(_DIGITS)))[0])
        labels = [*setup.action_labels, UNREADABLE]
        blunder = Blunder(
            regret=float(turn.costs[row]),
            times=1,
            turn=int(self._tallies.moves[game]),
            case=self.cases[game],
            played=labels[played],
            best=labels[best] if allowed[best] else f"{labels[best]} again, to pass",
            exact=bool(turn.values.exact[row]),
            position=_text_of(self._engine, game, seen),
        )
        worth = float(values[played]), float(values[best])
        return _Noted(blunder, Mistake(blunder.case, seen, played, best, *worth))


def _as_bytes(parts: list[Array]) -> list[bytes]:
    """A key for each row of these arrays, side by side."""
    tables = (part.reshape(len(part), math.prod(part.shape[1:])) for part in parts)
    cells = np.hstack([np.ascontiguousarray(table).view(np.uint8) for table in tables])
    keys: list[bytes] = cells.view(f"V{cells.shape[1]}").ravel().tolist()
    return keys


def _text_of(engine: Engine[Any], game: int, observation: Array) -> str:
    with suppress(GuessGymError):
        return engine.text(game)
    return str(observation)
