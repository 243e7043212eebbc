"""Any of the games as a conversation: prompts out, replies in."""

import string
from typing import Any, SupportsFloat

import gymnasium as gym
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Text
from gymnasium.utils import RecordConstructorArgs

from ..arrays import Array
from ..core.engine import checked_actions
from ..errors import GuessGymError, quoted
from ..guess_who.engine import GuessWhoEngine
from ..hangman.cheating import CheatingEngine
from ..hangman.engine import HangmanEngine
from .prompts import GuessWhoScript, HangmanScript
from .replies import LONGEST_REPLY, UnreadableReplyError

Info = dict[str, Any]

_ROOM_FOR_FIXED_TEXT = 2000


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
            or not isinstance(engine, HangmanEngine | GuessWhoEngine)
            or env.observation_space != engine.setup.observation_space
        ):
            raise GuessGymError("TextGame wraps one guessgym game with its own observations")
        super().__init__(env)
        self._engine = engine
        self._script: HangmanScript | GuessWhoScript = (
            GuessWhoScript(engine.setup, solitaire=engine.opponent is None)
            if isinstance(engine, GuessWhoEngine)
            else HangmanScript(engine.setup, cheating=isinstance(engine, CheatingEngine))
        )
        self._seen: Array | None = None
        vocabulary = self._script.vocabulary
        characters = "".join(sorted(set(string.printable + vocabulary)))
        longest_prompt = 3 * len(vocabulary) + _ROOM_FOR_FIXED_TEXT
        self.observation_space = Text(longest_prompt, charset=characters)
        self.action_space = Text(LONGEST_REPLY, min_length=0, charset=characters)

    def reply_for(self, action: Any) -> str:
        """The reply that takes one of the game's own actions."""
        [checked] = checked_actions(action, 1, self._engine.setup.action_count)
        return self._script.reply_for(int(checked))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._prompt(observation, "", info)

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, Info]:
        if self._seen is None:
            raise ResetNeeded("call reset() first")
        if not isinstance(action, str):
            raise GuessGymError(f"a reply must be text, not {quoted(action)}; see reply_for")
        try:
            move = self._script.read(action)
        except UnreadableReplyError as reason:
            self.env.get_wrapper_attr("pass_next_turn")()
            observation, reward, terminated, truncated, info = self.env.step(0)
            info["unreadable"] = str(reason)
            news = f"Your last reply could not be read: {reason}. That cost {self._script.cost}."
        else:
            observation, reward, terminated, truncated, info = self.env.step(move)
            news = self._script.outcome(move, self._seen, observation)
        prompt, info = self._prompt(observation, news, info)
        return prompt, reward, terminated, truncated, info

    def _prompt(self, observation: Array, news: str, info: Info) -> tuple[str, Info]:
        self._seen = observation
        closing = self._script.request
        if "is_success" in info:
            closing = f"The game is over, and you {'won' if info['is_success'] else 'did not win'}."
        parts = self._script.rules, news, self._script.position(observation), closing
        return "\n\n".join(filter(None, parts)), info | {"observation": observation.copy()}
