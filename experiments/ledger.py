"""An account of every move of a batch: which were masked, and what each cost against best play."""

import base64
import io
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from ..baselines.solver import Solver, Values
from ..envs.arrays import Array, Floats, Ints
from ..envs.core.engine import PASS, Engine
from ..envs.errors import GuessGymError

_BLUNDERS = 10
_MOST_MOVES = 100_000
_PICTURE_SIZE = (640, 640)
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
    picture: str = ""
    """A PNG in base 64, where one was asked for."""


class Losses:
    """Where a player's regret arises, over all the batches of a match."""

    def __init__(self, pictures: bool = False) -> None:
        self.pictures = pictures
        self.by_turn: dict[int, float] = {}
        """Weighted sums, by the player's own turn, counted from 1."""
        self.times: Counter[bytes] = Counter()
        self.costliest: dict[bytes, Blunder] = {}

    def blunders(self) -> list[Blunder]:
        """The costliest first, and of equals the commonest."""
        return [replace(each, times=self.times[key]) for key, each in self.costliest.items()]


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
                self._note_blunders(self._losses, games, seen, actions, values, costs)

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

    def _note_blunders(
        self, losses: Losses, games: Ints, seen: Array, actions: Ints, values: Values, costs: Floats
    ) -> None:
        """A position can be drawn only now, while the engine is in it."""
        kept = {key: blunder.regret for key, blunder in losses.costliest.items()}
        floor = min(kept.values()) if len(kept) == _BLUNDERS else 0
        rows = np.flatnonzero((costs > 0) & (costs >= floor)).tolist()
        puzzles = cast(Solver, self._solver).puzzles(seen)
        keys = [b"".join(each[row].tobytes() for each in (puzzles, actions, costs)) for row in rows]
        losses.times.update(keys)
        met = dict(zip(keys, rows, strict=True))
        kept |= {key: float(costs[row]) for key, row in met.items()}
        labels = [*self._engine.setup.action_labels, "an unreadable reply"]

        def drawn(key: bytes) -> Blunder:
            row, game = met[key], int(games[met[key]])
            allowed = np.append(self._engine.setup.allowed(seen[row]), False)
            best = np.lexsort((~allowed, -values.moves[row].round(_DIGITS)))[0]
            return Blunder(
                regret=kept[key],
                times=1,
                turn=int(self._tallies.moves[game]),
                case=self.cases[game],
                played=labels[actions[row]],
                best=labels[best] if allowed[best] else f"{labels[best]} again, to pass",
                exact=bool(values.exact[row]),
                position=_text_of(self._engine, game, seen[row]),
                picture=picture_of(self._engine, game) if losses.pictures else "",
            )

        ranked = sorted(kept, key=lambda key: (-kept[key], -losses.times[key]))[:_BLUNDERS]
        losses.costliest = {key: losses.costliest.get(key) or drawn(key) for key in ranked}


def _text_of(engine: Engine[Any], game: int, observation: Array) -> str:
    with suppress(GuessGymError):
        return engine.text(game)
    return str(observation)


def picture_of(engine: Engine[Any], game: int) -> str:
    """A small PNG in base 64; empty where the game has no picture."""
    content = io.BytesIO()
    with suppress(GuessGymError):
        picture = engine.picture(game)
        picture.thumbnail(_PICTURE_SIZE)
        picture.save(content, "PNG")
    return base64.b64encode(content.getvalue()).decode()
