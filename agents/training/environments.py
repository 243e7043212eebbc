"""The games that a training learns from, and those that it is validated on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

import gymnasium as gym
import numpy as np

from ...envs.arrays import Array, Bools, Floats, Ints
from ...envs.core.engine import Options
from ...envs.core.players import Player, play_out
from ...envs.core.spec import find_game
from ...envs.errors import GuessGymError
from ...envs.storage import looks_like_a_path
from ..loading.code import files_read
from ..loading.players import build_agent
from ..policies.learning import learning_of
from ..policies.metadata import seen_in
from .config import SELF, TrainConfig

_NONE: Mapping[str, str] = MappingProxyType({})


class Batch:
    """Engines joined end to end, whose games start again as they end."""

    def __init__(self, envs: Sequence[Any], seed: int) -> None:
        self.engines = [env.engine for env in envs]
        self._ends = np.cumsum([engine.count for engine in self.engines])
        for env, end in zip(envs, self._ends.tolist(), strict=True):
            env.reset(seed=seed + end)

    def observations(self) -> Array:
        return np.concatenate([engine.observations() for engine in self.engines])

    def masks(self) -> Bools:
        return np.concatenate([engine.masks() for engine in self.engines]).astype(np.bool_)

    def play(self, actions: Ints) -> tuple[Floats, Bools, Bools]:
        """Gives the rewards, and which games are terminated and truncated, until `restart`."""
        parts = zip(self.engines, np.split(actions, self._ends[:-1]), strict=True)
        steps = [(engine.play(part), engine.terminated, engine.truncated) for engine, part in parts]
        rewards, terminated, truncated = map(np.concatenate, zip(*steps, strict=True))
        return rewards, terminated, truncated

    def restart(self) -> None:
        for engine in self.engines:
            engine.deal(np.flatnonzero(engine.over))


class Environments:
    def __init__(
        self, config: TrainConfig, pinned: Mapping[str, str] = _NONE, old_rules: bool = False
    ) -> None:
        """`pinned` renames shipped policies to those that a training began with."""
        self._config, self._pinned = config, pinned
        self.code_files: set[Path] = set()
        """Those that a teacher, opponent or host in the user's code has read."""
        self.game = game = find_game(config.game)
        self.learning = learning_of(game)
        self._other_side = game.part("engine").player_argument
        arguments, opponents = dict(config.env), dict(config.opponents)
        if isinstance(arguments.get(self._other_side), str):
            opponents = {arguments.pop(self._other_side): 1.0}
        for name in opponents:
            arguments |= game.needs_of(name)
        arguments |= self.learning.without_test_cases(game.make_engine(1, arguments))
        stated = game.make_engine(1, arguments)
        if SELF in config.opponents and stated.opponent is None:
            raise GuessGymError(f"in {game.name} a policy cannot play against itself")
        self.setup = stated.setup
        """As the config states it, with the validation words still among the training words."""
        if (size := config.validation.words) is None:
            size = self.learning.validation_words(stated, old_rules)
        held_out = self.learning.hold_out(stated, size)
        self._arguments = {**arguments, **held_out.training}
        self.seen = seen_in(game.make_engine(1, self._arguments).setup)
        """The fingerprints of the words that it trains on."""
        # Opponents are built once, since some of them first solve the game.
        named = [name for name in opponents if name != SELF or not config.opponents]
        self._opponents = [(self._facing(name), opponents[name]) for name in named]
        usual = arguments.get(self._other_side, stated.default_of(self._other_side))
        self.validated_against = [_label(side) for side in named or [usual] if side is not None]
        """Self-play alone is validated against the game's default opponent."""
        self._validations = [
            (*self._validation({**opponent, **held_out.validation}, held_out.every_case), share)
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
            weights = engine.case_weights() if options else None  # A sample is drawn by weight.
            for name, values in results.items():
                mean = float(np.average(values, weights=weights))
                figures[name] = figures.get(name, 0.0) + mean * share / total
        return figures

    def player(self, name: str, engine: Any, role: str) -> Any:
        """The teacher, opponent or host with this name, path or code."""
        other_side = engine.other_side() if role == "teacher" else {}
        name = self._pinned.get(name, name)
        with files_read() as files:
            built = build_agent(name, self.game, engine.setup, None, other_side, role)
        self.code_files |= files
        return built

    def _facing(self, opponent: Any) -> Options:
        if isinstance(opponent, str) and (looks_like_a_path(opponent) or opponent in self._pinned):
            opponent = self.player(opponent, self.game.make_engine(1, self._arguments), "opponent")
        arguments = {**self._arguments, self._other_side: opponent}
        return {**arguments, **self.game.make_engine(1, arguments).loaded_arguments()}

    def _validation(self, arguments: Options, every_case: bool) -> tuple[Any, Options]:
        """An engine, and the options that deal each case once; none where a sample has to do."""
        sample, most = self.game.make_engine(1, arguments), self._config.validation.games
        try:
            cases = sample.case_count()
        except GuessGymError:
            cases = most + 1
        if every_case or cases <= most:
            return sample.batch(cases), sample.case_options(range(cases))
        return sample.batch(most), {}


def _label(player: Any) -> str:
    """Without folders, as it goes into a file that is shared."""
    return Path(player).name if isinstance(player, str) else type(player).__name__
