"""Games under the Gymnasium wrappers that a player was trained with."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array

from ..arrays import Array, Floats, Ints
from ..errors import GuessGymError, GuessGymWarning, quoted
from .engine import Engine, Options, Setup

Wrapper = Callable[[Any], Any]
"""From one environment to a wrapped one. A VecNormalize or VecFrameStack stands for one too."""

SB3_PACKAGES = ("stable_baselines3.", "sb3_contrib.")
_CHANGES_ACTIONS = "a wrapper changes the actions; do that in the player's predict"


class Wrapped(NamedTuple):
    """A player with its wrappers, innermost first."""

    player: Any
    wrappers: list[Wrapper]


class View(ABC):
    """What a player is shown of its games."""

    observation_space: gym.Space[Any]

    @abstractmethod
    def show(self, observations: Array, games: Ints, starts: Array) -> tuple[Any, Array]:
        """The observations and the masks of these games, as the player takes them."""

    def note(self, games: Ints, actions: Ints) -> None:  # noqa: B027
        """The player's answer to what it was last shown."""

    @property
    def remembers(self) -> bool:
        """Whether one position looks otherwise after another, as with stacked frames."""
        return False


class PlainView(View):
    """The game's own observations."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.observation_space = setup.observation_space

    def show(self, observations: Array, games: Ints, starts: Array) -> tuple[Any, Array]:
        return observations, self._setup.allowed(observations)


class WrappedGames(Engine[Any], View):
    """A batch of real environments, each under wrappers of its own, for an agent to play.

    Results are the games' own, and `show` gives what the wrappers make of them.
    """

    def __init__(self, like: Engine[Any], count: int, wrappers: list[Wrapper]) -> None:
        super().__init__(count, like.setup)
        self.game, self.arguments = like.game, {**like.arguments, **like.loaded_arguments()}
        registered = gym.spec(like.game.env_id).kwargs
        make = partial(resolve_name(like.game.env), **registered, **self.arguments)
        self._inner = [_Innermost(make()) for _ in range(count)]
        self._engines = [env.get_wrapper_attr("engine") for env in self._inner]
        self._envs = [_wrapped(env, wrappers) for env in self._inner]
        self._shown: list[Any] = [None] * count
        self.observation_space = self._envs[0].observation_space

    def deal(self, games: Ints, options: Options | None = None) -> None:
        for game in games.tolist():
            seed = int(self.streams.states[game])
            own = {k: v[game : game + 1] if _is_list(v) else v for k, v in (options or {}).items()}
            self._inner[game].next_deal = {"seed": seed, "options": own}
            self._note(game, self._envs[game].reset(seed=seed)[0], False)

    def play(self, actions: Ints) -> Floats:
        rewards = np.zeros(self.count)
        for game in np.flatnonzero(~self.over).tolist():
            inner = self._inner[game]
            action = inner.next_action = int(actions[game])
            # A random agent draws from the game's stream too.
            self._engines[game].streams.states[0] = self.streams.states[game]
            shown, _, terminated, truncated, _ = self._envs[game].step(action)
            if inner.next_action is not None:
                raise GuessGymError(_CHANGES_ACTIONS)
            self._note(game, shown, terminated or truncated)
            rewards[game] = inner.reward
        return rewards

    def _note(self, game: int, shown: Any, ended: bool) -> None:
        engine, self._shown[game] = self._engines[game], shown
        self.streams.states[game] = engine.streams.states[0]
        self.won[game], self.terminated[game] = engine.won[0], engine.terminated[0]
        self.truncated[game] = engine.truncated[0] or (ended and not engine.terminated[0])
        if ended and not engine.over[0]:
            notice = "a wrapper ends games early, so their scores count only the moves made"
            warnings.warn(notice, GuessGymWarning, stacklevel=1)

    def show(self, observations: Array, games: Ints, starts: Array) -> tuple[Any, Array]:
        envs = [self._envs[game] for game in games]
        return _batched(envs, [self._shown[game] for game in games])

    def observations(self) -> Array:
        return np.concatenate([engine.observations() for engine in self._engines])

    def scores(self) -> Ints:
        return np.concatenate([engine.scores() for engine in self._engines])

    def case_names(self) -> list[str]:
        return [engine.case_names()[0] for engine in self._engines]

    def text(self, game: int) -> Any:
        return self._engines[game].text(0)

    def picture(self, game: int) -> Any:
        return self._engines[game].picture(0)

    def __getattr__(self, name: str) -> Any:
        """What else a game's own engine offers, for the replay of a batch of one."""
        engines = vars(self).get("_engines", ())
        return getattr(engines[0] if len(engines) == 1 else None, name)


class _Innermost(gym.Wrapper[Any, Any, Any, Any]):
    """Keeps the wrappers outside it to the deal and the moves that are to be scored."""

    next_deal: dict[str, Any] | None = None
    next_action: int | None = None
    reward = 0.0

    def reset(self, **unused: Any) -> Any:
        deal, self.next_deal = self.next_deal, None
        if deal is None:
            raise GuessGymError("a wrapper starts games again by itself; leave it out")
        return self.env.reset(**deal)

    def step(self, action: Any) -> Any:
        if action != self.next_action:
            raise GuessGymError(_CHANGES_ACTIONS)
        outcome = self.env.step(action)
        self.next_action, self.reward = None, float(outcome[1])
        return outcome


class _Echo(gym.Env[Array, Any]):
    """Stands under an opponent's wrappers, since its seat has no environment of its own.

    A race gives no reward before its end, after which nobody is asked for a move.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.observation_space = setup.observation_space
        self.action_space = gym.spaces.Discrete(setup.action_count)
        self.seen: Array = np.zeros(0)
        self.played = 0

    def reset(self, **unused: Any) -> tuple[Array, dict[str, Any]]:
        return self.seen, {"action_mask": self.action_masks().astype(np.int8)}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if action != self.played:
            raise GuessGymError(_CHANGES_ACTIONS)
        return self.seen, 0.0, False, False, self.reset()[1]

    def action_masks(self) -> Array:
        return self.setup.allowed(self.seen)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("setup"), name)


class _Normalized(gym.ObservationWrapper[Any, Any, Any]):
    def __init__(self, env: gym.Env[Any, Any], statistics: Any) -> None:
        super().__init__(env)
        if statistics.observation_space.shape != env.observation_space.shape:
            raise GuessGymError("VecNormalize needs the wrappers that were inside it in training")
        self._statistics = statistics

    def observation(self, observation: Any) -> Any:
        return self._statistics.normalize_obs(observation)


class _Stacked(gym.Wrapper[Any, Any, Any, Any]):
    """stable-baselines3's own stacking of frames, for a batch of one."""

    def __init__(self, env: gym.Env[Any, Any], stacker: Any) -> None:
        super().__init__(env)
        like, space = stacker.stacked_obs, env.observation_space
        if like.observation_space != space:
            raise GuessGymError("VecFrameStack needs the wrappers that were inside it in training")
        self._frames = type(like)(1, like.n_stack, space, _channels_order(like))
        self.observation_space = self._frames.stacked_observation_space

    def reset(self, **keywords: Any) -> Any:
        observation, info = self.env.reset(**keywords)
        return self._only(self._frames.reset(self._batch_of(observation))), info

    def step(self, action: Any) -> Any:
        observation, *outcome = self.env.step(action)
        frames, _ = self._frames.update(self._batch_of(observation), np.zeros(1, np.bool_), [{}])
        return self._only(frames), *outcome

    def _batch_of(self, observation: Any) -> Any:
        return _concatenated(self.env.observation_space, [observation])

    def _only(self, frames: Any) -> Any:
        """A copy, since the frames are shifted in place."""
        if isinstance(frames, dict):
            return {key: part[0].copy() for key, part in frames.items()}
        return frames[0].copy()


def _channels_order(frames: Any) -> Any:
    if isinstance(frames.observation_space, gym.spaces.Dict):
        parts = frames.sub_stacked_observations
        return {key: _channels_order(part) for key, part in parts.items()}
    return "first" if frames.channels_first else "last"


class WrapperStacks(View):
    """An opponent's wrappers: a stack for each game, since some remember earlier steps."""

    def __init__(self, wrappers: list[Wrapper], setup: Setup) -> None:
        self._wrappers, self._setup = wrappers, setup
        self._stacks: dict[int, Any] = {0: self._new()}
        self.observation_space = self._stacks[0].observation_space

    @cached_property
    def remembers(self) -> bool:
        space, game = self._setup.observation_space, np.full(1, -1)
        seen = np.eye(2, space.shape[0], dtype=space.dtype)  # type: ignore[index]
        alone = self.show(seen[1:], game, np.ones(1))
        self.show(seen[:1], game, np.ones(1))
        return not data_equivalence(alone, self.show(seen[1:], game, np.zeros(1)), exact=True)

    def show(self, observations: Array, games: Ints, starts: Array) -> tuple[Any, Array]:
        shown = []
        for seen, game, start in zip(observations, games.tolist(), starts, strict=True):
            stack = self._stacks.get(game) or self._stacks.setdefault(game, self._new())
            stack.unwrapped.seen = seen
            shown.append((stack.reset() if start else stack.step(stack.unwrapped.played))[0])
        return _batched([self._stacks[game] for game in games.tolist()], shown)

    def note(self, games: Ints, actions: Ints) -> None:
        for game, action in zip(games.tolist(), actions.tolist(), strict=True):
            self._stacks[game].unwrapped.played = action

    def _new(self) -> Any:
        return _wrapped(_Echo(self._setup), self._wrappers)


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _batched(envs: list[Any], shown: list[Any]) -> tuple[Any, Array]:
    """The observations and the masks, as a player takes them."""
    masks = [env.get_wrapper_attr("action_masks")() for env in envs]
    return _concatenated(envs[0].observation_space, shown), np.array(masks, np.bool_)


def _concatenated(space: gym.Space[Any], observations: list[Any]) -> Any:
    batch: Any = create_empty_array(space, len(observations))
    return concatenate(space, observations, batch)


def is_sb3(thing: object, *class_names: str) -> bool:
    """`isinstance` for classes of stable-baselines3, which takes seconds to import."""
    kinds = (kind for kind in type(thing).__mro__ if kind.__module__.startswith(SB3_PACKAGES))
    return any(kind.__name__ in class_names for kind in kinds)


def _wrapped(env: Any, wrappers: list[Wrapper]) -> Any:
    for wrapper in wrappers:
        env = _wrapped_once(env, wrapper)
    return env


def _wrapped_once(env: Any, wrapper: Wrapper) -> Any:
    if is_sb3(wrapper, "VecNormalize"):
        return _Normalized(env, wrapper)
    if is_sb3(wrapper, "VecFrameStack"):
        return _Stacked(env, wrapper)
    for_vectors = isinstance(wrapper, type) and issubclass(wrapper, VectorEnv)
    env = wrapper(env) if callable(wrapper) and not for_vectors else None
    if not isinstance(env, gym.Env):
        raise GuessGymError(
            f"a wrapper is a class or function that wraps one game, not {quoted(wrapper)}"
        )
    if hasattr(env, "obs_rms") and getattr(env, "update_running_mean", False):
        raise GuessGymError(
            f"{type(env).__name__} would learn new statistics from these games; give it "
            "the obs_rms from training, and set update_running_mean = False"
        )
    return env
