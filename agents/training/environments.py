"""The games that a training learns from, and those that it is validated on."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from ...envs.core.engine import Options
from ...envs.core.players import Player, play_out
from ...envs.core.spec import find_game
from ...envs.errors import GuessGymError
from ..learning import learning_of
from .config import SELF, TrainConfig


class Environments:
    def __init__(self, config: TrainConfig) -> None:
        self._config = config
        self.game = game = find_game(config.game)
        self.learning = learning_of(game)
        arguments = dict(config.env)
        for name in config.opponents:
            arguments |= game.needs_of(name)
        stated = game.make_engine(1, arguments)
        self.setup = stated.setup
        """As the config states it, with the validation words still among the training words."""
        self._other_side = stated.player_argument
        training, validation = self.learning.hold_out(stated, config.validation.words)
        self._arguments = {**arguments, **training}
        # Opponents are built once, since some of them first solve the game.
        self._opponents: list[tuple[Options, float]] = [
            (self._facing(name), share) for name, share in config.opponents.items() if name != SELF
        ]
        self._validations = [
            (*self._validation({**opponent, **(validation or {})}, validation is not None), share)
            for opponent, share in self._opponents or [(self._arguments, 1.0)]
        ]

    def batches(self, count: int, copies: Sequence[Player] = ()) -> list[Any]:
        """`count` games in a batch an opponent. Earlier `copies` split the share of "self"."""
        own_share = self._config.opponents.get(SELF, 0)
        selves = [(self._facing(copy), own_share / len(copies)) for copy in copies]
        kinds, shares = zip(*(self._opponents + selves or [(self._arguments, 1.0)]), strict=True)
        ends = np.round(np.cumsum(shares) / sum(shares) * count).astype(int)
        return [
            gym.make_vec(self.game.env_id, int(size), "vector_entry_point", **arguments)
            for arguments, size in zip(kinds, np.diff(ends, prepend=0), strict=True)
            if size
        ]

    def validate(self, policy: Player) -> dict[str, float]:
        """Means over the same games every time, each opponent weighted by its share."""
        figures: dict[str, float] = {}
        total = sum(share for *_, share in self._validations)
        for engine, options, share in self._validations:
            games = np.arange(engine.count)
            engine.streams.seed(0, games)
            engine.deal(games, options)
            results = {"mean_reward": play_out(policy, engine), "win_rate": engine.won}
            if engine.opponent is None:  # In a race only winning counts.
                results[f"mean_{self.game.score}"] = engine.scores()
            for name, values in results.items():
                figures[name] = figures.get(name, 0.0) + float(values.mean()) * share / total
        return figures

    def _facing(self, opponent: Any) -> Options:
        arguments = {**self._arguments, self._other_side: opponent}
        return {**arguments, **self.game.make_engine(1, arguments).loaded_arguments()}

    def _validation(self, arguments: Options, held_out: bool) -> tuple[Any, Options]:
        """An engine, and the options that deal each case once; none where a sample has to do."""
        sample, most = self.game.make_engine(1, arguments), self._config.validation.games
        try:
            cases = sample.case_count()
        except GuessGymError:
            cases = most + 1
        if held_out or cases <= most:
            return sample.batch(cases), sample.case_options(range(cases))
        return sample.batch(most), {}
