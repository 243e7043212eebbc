"""The games as text behind OpenEnv's server."""

import json
from functools import partial
from typing import Any

import gymnasium as gym
from gymnasium.error import ResetNeeded
from pydantic import model_validator

from ..core.spec import find_game
from ..errors import require_extra
from .text import Payout, TextGame

require_extra("openenv", "openenv")

from fastapi.responses import JSONResponse  # noqa: E402
from openenv.core import env_server  # noqa: E402

__all__ = ["Prompt", "Reply", "TextEnvironment", "make_app"]


class Reply(env_server.Action):  # type: ignore[misc]
    """The model's whole reply."""

    reply: str

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, action: dict[str, Any]) -> dict[str, Any]:
        """verifiers decodes a reply that is valid JSON, as [18] is, and sends an object whole."""
        reply = action.get("reply", action)
        if not isinstance(reply, str):
            reply = json.dumps(reply, ensure_ascii=False)
        return {"reply": reply}


class Prompt(env_server.Observation):  # type: ignore[misc]
    """`metadata` is the info of `TextGame`, less its arrays, and a step's `game_reward`."""

    prompt: str


class TextEnvironment(env_server.Environment):  # type: ignore[misc]
    """One client's games. `arguments` are the game's, and `text_options` are `TextGame`'s.

    Trainers add up the steps' rewards and let a model stop, so a step pays what it adds to the
    game's `Payout`. Silence then earns 0, and anything else earns more.
    """

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(
        self, game: str, arguments: dict[str, Any] | None = None, **text_options: Any
    ) -> None:
        super().__init__()
        self._env = TextGame(gym.make(find_game(game).env_id, **arguments or {}), **text_options)
        self._state = env_server.State()
        self._payout = Payout(self._env.form.lowest_return)

    @property
    def state(self) -> Any:
        return self._state

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, **options: Any
    ) -> Prompt:
        self._state = env_server.State(episode_id=episode_id)
        self._payout = Payout(self._env.form.lowest_return)
        return _observation(*self._env.reset(seed=seed, options=options))

    def step(self, action: Reply, timeout_s: float | None = None, **more: Any) -> Prompt:
        prompt, reward, terminated, truncated, info = self._env.step(action.reply)
        self._state.step_count += 1
        before = self._payout.total
        self._payout.add(float(reward), terminated or truncated or self._payout.over)
        info = info | {"game_reward": reward}
        return _observation(
            prompt, info, reward=self._payout.total - before, done=self._payout.over
        )


def _observation(prompt: str, info: dict[str, Any], **outcome: Any) -> Prompt:
    plain = {name: value for name, value in info.items() if isinstance(value, str | int | float)}
    return Prompt(prompt=prompt, metadata=plain, **outcome)


def make_app(
    game: str, arguments: dict[str, Any] | None = None, *, clients: int = 64, **text_options: Any
) -> Any:
    """An ASGI app that gives each of up to `clients` connections a game of its own."""
    make = partial(TextEnvironment, game, arguments, **text_options)
    make()  # A mistake shows now, and not at the first connection.
    app = env_server.create_fastapi_app(make, Reply, Prompt, max_concurrent_envs=clients)
    advice = "plain HTTP keeps no game between requests; play over the WebSocket at /ws"
    app.add_exception_handler(ResetNeeded, lambda *_: JSONResponse({"detail": advice}, 409))
    return app
