"""Any of the games as a conversation: prompts out, replies in."""

import string
from typing import Any, SupportsFloat

import gymnasium as gym
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Text
from gymnasium.utils import RecordConstructorArgs

from ..arrays import Array
from ..core.engine import Engine, checked_actions
from ..core.text import LONGEST_REPLY, UnreadableReplyError
from ..errors import GuessGymError, quoted

Info = dict[str, Any]

_ROOM_FOR_RULES = 2000


class TextGame(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Each observation is a whole prompt, with the rules and the position; an action is a reply.

    Rewards, seeds and the info are those of the game. The info also has `observation`, which
    the baselines play from, and after an unreadable reply the reason, as `unreadable`.
    """

    def __init__(self, env: gym.Env[Array, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        engine = getattr(getattr(env, "unwrapped", None), "engine", None)
        if (
            not isinstance(env, gym.Env)
            or not isinstance(engine, Engine)
            or env.observation_space != engine.setup.observation_space
        ):
            raise GuessGymError("TextGame wraps one guessgym game with its own observations")
        super().__init__(env)
        self._actions = engine.setup.action_count
        self._form = engine.game.part("text")(engine)
        self._seen: Array | None = None
        vocabulary = self._form.vocabulary
        characters = "".join(sorted(set(string.printable + vocabulary)))
        self.observation_space = Text(3 * len(vocabulary) + _ROOM_FOR_RULES, charset=characters)
        self.action_space = Text(LONGEST_REPLY, min_length=0, charset=characters)

    def reply_for(self, action: Any) -> str:
        """The reply that takes one of the game's own actions."""
        return str(self._form.reply_for(int(checked_actions(action, 1, self._actions)[0])))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._prompt(observation, "", info)

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, Info]:
        if self._seen is None:
            raise ResetNeeded("call reset() first")
        if not isinstance(action, str):
            raise GuessGymError(f"a reply must be text, not {quoted(action)}; see reply_for")
        try:
            move = self._form.read(action)
        except UnreadableReplyError as reason:
            self.env.get_wrapper_attr("pass_next_turn")()
            observation, reward, terminated, truncated, info = self.env.step(0)
            info["unreadable"] = str(reason)
            news = f"Your last reply could not be read: {reason}. That cost {self._form.cost}."
        else:
            observation, reward, terminated, truncated, info = self.env.step(move)
            news = self._form.outcome(move, self._seen, observation)
        prompt, info = self._prompt(observation, news, info)
        return prompt, reward, terminated, truncated, info

    def _prompt(self, observation: Array, news: str, info: Info) -> tuple[str, Info]:
        self._seen = observation
        closing = self._form.request
        if "is_success" in info:
            closing = f"The game is over, and you {'won' if info['is_success'] else 'did not win'}."
        parts = self._form.rules, news, self._form.position(observation), closing
        return "\n\n".join(filter(None, parts)), info | {"observation": observation.copy()}
