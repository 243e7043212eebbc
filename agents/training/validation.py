"""The games that judge a training's rounds."""

from collections.abc import Sequence

import numpy as np

from ...envs.core.engine import Options
from ...envs.core.players import Player, play_out
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError
from ..policies.learning import HeldOut

Figures = dict[str, float]


class FixedGames:
    """The same games every time: each case once, or a sample where there are over `most`."""

    def __init__(self, game: GameSpec, arguments: Options, held_out: HeldOut, most: int) -> None:
        first = game.make_engine(1, {**arguments, **held_out.validation})
        try:
            cases = first.case_count()
        except GuessGymError:
            cases = most + 1
        listed = held_out.every_case or cases <= most
        self.engine = first.batch(cases if listed else most)
        self._options = first.case_options(range(cases)) if listed else {}

    def play(self, policy: Player) -> Figures:
        engine = self.engine
        games = np.arange(engine.count)
        engine.streams.seed(0, games)
        engine.deal(games, self._options)
        results = {"mean_reward": play_out(policy, engine), "win_rate": engine.won}
        if engine.opponent is None:  # In a race only winning counts.
            results[f"mean_{engine.game.score}"] = engine.scores()
        weights = engine.case_weights() if self._options else None  # A sample is drawn by weight.
        return {name: float(np.average(each, weights=weights)) for name, each in results.items()}


def mean_figures(figures: Sequence[Figures], shares: Sequence[float]) -> Figures:
    return {
        name: float(np.average([each[name] for each in figures], weights=shares))
        for name in figures[0]
    }
