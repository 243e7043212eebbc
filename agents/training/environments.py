"""The games that a training learns from, and those that it is validated on."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from ...envs.arrays import Array, Bools, Floats, Ints
from ...envs.core.engine import Options
from ...envs.core.players import Player
from ...envs.core.spec import find_game
from ...envs.errors import GuessGymError
from ...envs.storage import looks_like_a_path
from ..loading.reads import files_read
from ..loading.source import kind_of
from ..players import build_agent
from ..policies.learning import HeldOut, learning_of
from ..policies.metadata import seen_in
from .config import SELF, TrainConfig
from .validation import HARDEST, FixedGames, Safety, mean_figures, safety_in


class Batch:
    """Engines joined end to end, whose games start again as they end."""

    def __init__(self, envs: Sequence[Any], seed: int) -> None:
        self.engines = [env.engine for env in envs]
        self._ends = np.cumsum([engine.count for engine in self.engines])
        # Game i of a batch gets its seed plus i, so each batch starts where the last one ended.
        seed += self.engines[0].count
        for env in envs:
            env.reset(seed=seed)
            seed += env.engine.count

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


class _Side(NamedTuple):
    """The games against one opponent or host."""

    arguments: Options
    share: float


class Environments:
    def __init__(self, config: TrainConfig, old_rules: bool = False) -> None:
        """`old_rules` is that of the checkpoint that the training goes on from."""
        self._config, self._old_rules = config, old_rules
        self.code_files: set[Path] = set()
        """Those that a teacher, opponent or host in the user's code has read."""
        self.game = find_game(config.game)
        self.learning = learning_of(self.game)
        self._other_side = self.game.part("engine").player_argument
        arguments, opponents = self._stated()
        stated = self.game.make_engine(1, arguments)
        if SELF in config.opponents and stated.opponent is None:
            raise GuessGymError(f"in {self.game.name} a policy cannot play against itself")
        self.setup = stated.setup
        """As the config states it, with the validation words still among the training words."""

        size = config.validation.words
        if size is None:
            size = self.learning.validation_words(stated, old_rules)
        held_out = self.learning.hold_out(stated, size)
        self._arguments = {**arguments, **held_out.training}
        self.training_engine = self.game.make_engine(1, self._arguments)
        self.seen = seen_in(self.training_engine.setup)
        """The fingerprints of the words that it trains on."""

        # Opponents are built once, since some of them first solve the game.
        self._sides = [_Side(self._facing(name), share) for name, share in opponents.items()]
        self._usual = _Side(self._arguments, 1.0)
        usual = arguments.get(self._other_side, stated.default_of(self._other_side))
        self.validated_against = [_label(side) for side in opponents or [usual] if side is not None]
        self._validations = self._validations_on(held_out)
        if isinstance(self._validations[0], Safety):
            self.validated_against = [HARDEST]
        self.validated_on = self._caption(held_out)

    def batches(self, count: int, copies: Sequence[Player] = ()) -> list[Any]:
        """`count` games in a batch an opponent. Earlier `copies` split the share of "self"."""
        sides = self._sides if copies else self._sides or [self._usual]
        kinds = [side.arguments for side in sides]
        shares = [side.share for side in sides]
        if copies:
            *sizes, own = _apportion(count, [*shares, self._config.opponents[SELF]])
            kinds += map(self._facing, copies)
            sizes += _apportion(own, [1.0] * len(copies))
        else:
            sizes = _apportion(count, shares)
        return [
            gym.make_vec(self.game.env_id, size, "vector_entry_point", **arguments)
            for arguments, size in zip(kinds, sizes, strict=True)
            if size
        ]

    def require_room(self, count: int, key: str, self_plays: bool) -> None:
        """Raise unless every opponent's share is at least one of `count` games at once."""
        shares = {
            name: _as_written(share)
            for name, share in self._config.opponents.items()
            if self_plays or name != SELF
        }
        for name in sorted(shares, key=shares.__getitem__):
            needed = math.ceil(sum(shares.values()) / shares[name])
            if count < needed and not self._old_rules:
                raise GuessGymError(
                    f"the share of {_label(name)} is less than one of the {count:,} games that are "
                    f"played at once; raise its share, or {key} to at least {needed:,}"
                )

    def validate(self, policy: Player) -> dict[str, float]:
        """Means over the same games every time, each opponent weighted by its share."""
        figures = [games.play(policy) for games in self._validations]
        return mean_figures(figures, [side.share for side in self._sides or [self._usual]])

    def teacher_name(self) -> str:
        given = self._config.warm_start.teacher if self._config.warm_start else None
        name = given or self.learning.teacher or self.game.reference
        if name is None:
            raise GuessGymError(f"{self.game.name} has no default warm_start.teacher; name one")
        return name

    def player(self, name: str, engine: Any, role: str) -> Any:
        """The teacher, opponent or host with this name, path or code."""
        other_side = engine.other_side() if role == "teacher" else {}
        if kind_of(name) != "code":
            return build_agent(name, self.game, engine.setup, None, other_side, role)
        with files_read() as files:
            built = build_agent(name, self.game, engine.setup, None, other_side, role)
        self.code_files |= files
        return built

    def _stated(self) -> tuple[dict[str, Any], dict[str, float]]:
        """The game's arguments, and apart from them the share of each opponent but "self"."""
        arguments = dict(self._config.env)
        opponents = {name: share for name, share in self._config.opponents.items() if name != SELF}
        if isinstance(arguments.get(self._other_side), str):
            opponents = {arguments.pop(self._other_side): 1.0}
        for name in opponents:
            arguments |= self.game.needs_of(name)
        arguments |= self.learning.without_test_cases(self.game.make_engine(1, arguments))
        return arguments, opponents

    def _validations_on(self, held_out: HeldOut) -> Sequence[FixedGames | Safety]:
        """One for each opponent. Self-play alone is judged by its worst case, if it can be."""
        fixed_games = partial(FixedGames, self.game, held_out, self._config.validation.games)
        if self._config.opponents.keys() == {SELF} and not self._old_rules:
            engine = self.game.make_engine(1, {**self._arguments, **held_out.validation})
            if safety := safety_in(engine, fixed_games):
                return [safety]
        return [fixed_games(side.arguments) for side in self._sides or [self._usual]]

    def _caption(self, held_out: HeldOut) -> str:
        """Without folders, as it goes into a file that is shared."""
        played = self._config.portable().get("env", {})
        if self.validated_against:
            played[self._other_side] = " and ".join(self.validated_against)
        if held_out.split:
            played["split"] = held_out.split
        return self.game.caption(played)

    def _facing(self, opponent: Any) -> Options:
        if isinstance(opponent, str) and looks_like_a_path(opponent):
            opponent = self.player(opponent, self.training_engine, "opponent")
        arguments = {**self._arguments, self._other_side: opponent}
        return {**arguments, **self.game.make_engine(1, arguments).loaded_arguments()}


def _apportion(count: int, shares: Sequence[float]) -> list[int]:
    """Whole numbers that add up to `count`, each less than one from its share of it."""
    running = list(accumulate(map(_as_written, shares), initial=Fraction(0)))
    ends = [math.floor(count * part / running[-1] + Fraction(1, 2)) for part in running]
    return [end - start for start, end in pairwise(ends)]


def _as_written(share: float) -> Fraction:
    """So that 0.1 is exactly a ninth of 0.9."""
    return Fraction(str(share))


def _label(player: Any) -> str:
    """Without folders, as it goes into a file that is shared."""
    return Path(player).name if isinstance(player, str) else type(player).__name__
