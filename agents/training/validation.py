"""The games that judge a training's rounds."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...envs.core.engine import Options
from ...envs.core.players import Player, play_out
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError
from ..policies.learning import HeldOut

Figures = dict[str, float]
GamesMaker = Callable[[Options], "FixedGames"]

HARDEST = "its hardest opponent"


class FixedGames:
    """The same games every time: each case once, or a sample where there are over `most`."""

    def __init__(self, game: GameSpec, held_out: HeldOut, most: int, arguments: Options) -> None:
        first = game.make_engine(1, {**arguments, **held_out.validation})
        try:
            cases = first.case_count()
        except GuessGymError:
            cases = most + 1
        listed = held_out.every_case or cases <= most
        self._engine = first.batch(cases if listed else most)
        self._options = first.case_options(range(cases)) if listed else {}

    def play(self, policy: Player) -> Figures:
        engine = self._engine
        games = np.arange(engine.count)
        engine.streams.seed(0, games)
        engine.deal(games, self._options)
        results = {"mean_reward": play_out(policy, engine), "win_rate": engine.won}
        if engine.opponent is None:  # In a race only winning counts.
            results[f"mean_{engine.game.score}"] = engine.scores()
        weights = engine.case_weights() if self._options else None  # A sample is drawn by weight.
        return {name: float(np.average(each, weights=weights)) for name, each in results.items()}


class Safety:
    """How a policy fares in a race against an opponent that knows how it plays."""

    def __init__(self, solver: Any, fixed_games: GamesMaker) -> None:
        self._solver = solver
        self._fixed_games = fixed_games

    def play(self, policy: Player) -> Figures:
        """Exactly where that is known, and otherwise against the hardest of the challengers."""
        if (worst := self._solver.worst_case(policy)) is not None:
            return {"mean_reward": 2 * worst.value - 1, "win_rate": worst.value}
        arguments = self._solver.engine.arguments
        results = [
            self._fixed_games({**arguments, **challenger}).play(policy)
            for challenger in self._solver.challengers(policy)
        ]
        return min(results, key=lambda figures: figures["mean_reward"])


def safety_in(engine: Any, fixed_games: GamesMaker) -> Safety | None:
    """None where no worst case can be found, as a trial with the game's own opponent shows."""
    try:
        solver = engine.game.solver_for(engine)
    except GuessGymError:
        return None
    found = solver.worst_case(engine.opponent) or solver.challengers(engine.opponent)
    return Safety(solver, fixed_games) if found else None


def mean_figures(figures: Sequence[Figures], shares: Sequence[float]) -> Figures:
    return {
        name: float(np.average([each[name] for each in figures], weights=shares))
        for name in figures[0]
    }
