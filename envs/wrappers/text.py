"""Any of the games as a conversation: prompts out, replies in."""

import string
from collections.abc import Sequence
from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Text
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import create_shared_memory

from ..arrays import Array, Bools
from ..core.engine import WAIT, Engine, checked_actions
from ..core.text import Dialogue
from ..errors import GuessGymError, quoted

Info = dict[str, Any]

_ROOM_FOR_FIXED_TEXT = 2000
_ROOM_FOR_A_REPLY = 10_000


class Prompts(Text):
    """Text that refuses shared memory, which Gymnasium reads only once, before any is written."""


@create_shared_memory.register(Prompts)
def _refuse_shared_memory(space: Prompts, *arguments: Any, **more: Any) -> None:
    raise GuessGymError(
        "AsyncVectorEnv cannot pass text through shared memory: "
        "give it shared_memory=False, or use TextGame(gym.make_vec(...))"
    )


class _Text:
    def _open(self, env: Any, space: str, options: Info) -> tuple[Text, Text]:
        """Gives the spaces of one game's prompts and replies."""
        engine = getattr(getattr(env, "unwrapped", None), "engine", None)
        if (
            not isinstance(engine, Engine)
            or getattr(env, space, None) != engine.setup.observation_space
        ):
            raise GuessGymError(
                "TextGame wraps one guessgym game, or a native batch, with its own observations"
            )
        self._engine, self._dialogue = engine, Dialogue(engine, **options)
        self.form, self._started = self._dialogue.form, False
        template = options.get("prompt")
        own_text = self.form.vocabulary + (template if isinstance(template, str) else "")
        characters = "".join(sorted(set(string.printable + own_text)))
        prompts = Prompts(3 * len(own_text) + _ROOM_FOR_FIXED_TEXT, charset=characters)
        return prompts, Text(_ROOM_FOR_A_REPLY, min_length=0, charset=characters)

    def reply_for(self, action: Any) -> str:
        """The reply that takes one of the game's own actions."""
        return self.form.reply_for(int(checked_actions(action, 1, self.form.setup.action_count)[0]))


class TextGame(_Text, gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Each observation is a whole prompt, with the rules and the position; an action is a reply.

    Rewards, seeds and the info are those of the game. The info also has `observation`, which
    the baselines play from, and either `move`, as it was read, or why it was `unreadable`.
    Given a native batch, this makes a `VectorTextGame`.

    Options:
        whole_words: in Hangman, a reply may guess the whole word.
        prompt: text with {rules}, {news}, {position} and {request}, or a function of a
            dictionary with these and the `observation`.
        strict: read only a move that is marked, as by square brackets.
        retries: how many unreadable replies a turn leave the game as it is.
        unreadable_penalty: taken from the reward of each unreadable reply.
        best: True for the game's reference agent, or an agent or its name. The info then has
            its `best_move`, and a `move_reward` from 0 to 1.
        regret: put each turn's exact `regret` in the info, where an optimum is known.
    """

    def __new__(cls, env: Any, **options: Any) -> Any:
        is_batch = isinstance(env, VectorEnv)
        return VectorTextGame(env, **options) if is_batch else super().__new__(cls)

    def __getnewargs__(self) -> tuple[None]:
        return (None,)

    def __init__(self, env: Any, **options: Any) -> None:
        RecordConstructorArgs.__init__(self, _disable_deepcopy=True, **options)
        spaces = self._open(env, "observation_space", options)
        gym.Wrapper.__init__(self, env)
        self.observation_space, self.action_space = spaces

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        self._seen, info = self.env.reset(seed=seed, options=options)
        self._started = True
        self._dialogue.forget(0)
        return self._dialogue.prompt(0, self._seen), info | {"observation": self._seen.copy()}

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, Info]:
        if not self._started:
            raise ResetNeeded("call reset() first")
        turn = self._dialogue.read(0, action)
        reward: SupportsFloat
        if turn.move == WAIT:
            reward, terminated, truncated = 0.0, False, False
            info = {"action_mask": self._engine.masks()[0]}
        else:
            plain = isinstance(turn.move, int) and turn.move >= 0
            if not plain:
                self.env.get_wrapper_attr("replace_next_actions")([turn.move])
            step = self.env.step(turn.move if plain else 0)
            self._seen, reward, terminated, truncated, info = step
        won = bool(info.get("is_success")) if terminated or truncated else None
        info = info | turn.info | {"observation": self._seen.copy()}
        prompt = self._dialogue.prompt(0, self._seen, won)
        return prompt, float(reward) - turn.penalty, terminated, truncated, info


class VectorTextGame(_Text, VectorWrapper):
    """`TextGame` over a native batch, with the same options: a tuple of prompts, a reply a game."""

    def __init__(self, env: VectorEnv[Any, Any, Any], **options: Any) -> None:
        prompts, replies = self._open(env, "single_observation_space", options)
        VectorWrapper.__init__(self, env)
        self.single_observation_space, self.single_action_space = prompts, replies
        self.observation_space = gym.spaces.Tuple([prompts] * self.num_envs)
        self.action_space = gym.spaces.Tuple([replies] * self.num_envs)
        self._prompts = [""] * self.num_envs

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        chosen = (options or {}).get("reset_mask")
        seen, info = self.env.reset(seed=seed, options=options)
        self._started = True
        for game in range(self.num_envs) if chosen is None else np.flatnonzero(chosen).tolist():
            self._dialogue.forget(game)
            self._prompts[game] = self._dialogue.prompt(game, seen[game])
        return self._shown(seen, info)

    def step(self, actions: Sequence[str]) -> tuple[Any, Array, Bools, Bools, Info]:
        if not self._started:
            raise ResetNeeded("call reset() first")
        replies = np.array(actions, object)
        if replies.shape != (self.num_envs,) or not all(isinstance(r, str) for r in replies):
            raise GuessGymError(
                f"expected {self.num_envs:,} replies as text, not {quoted(actions)}"
            )
        dialogue = self._dialogue
        turns = [dialogue.read(game, reply) for game, reply in enumerate(replies)]
        self.unwrapped.replace_next_actions([turn.move for turn in turns])  # type: ignore[attr-defined]
        seen, rewards, terminated, truncated, info = self.env.step(np.zeros(len(turns), np.int64))
        for game, turn in enumerate(turns):
            over = terminated[game] or truncated[game]
            restarted = over and self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
            told = info["final_info"] if restarted else info
            won = bool(told["is_success"][game]) if over else None
            self._add_info(told, turn.info, game)
            if restarted:
                self._add_info(told, {"observation": info["final_obs"][game]}, game)
                info["final_obs"][game] = dialogue.prompt(game, info["final_obs"][game], won)
            self._prompts[game] = dialogue.prompt(game, seen[game], None if restarted else won)
        prompts, info = self._shown(seen, info)
        return prompts, rewards - [turn.penalty for turn in turns], terminated, truncated, info

    def _shown(self, seen: Array, info: Info) -> tuple[tuple[str, ...], Info]:
        everyone = np.ones(self.num_envs, np.bool_)
        return tuple(self._prompts), info | {"observation": seen, "_observation": everyone}


class Payout:
    """One game's reward for a trainer whose model may stop at any turn, which must never pay.

    An unfinished game gets less than the worst finished one, and a little more for each move.
    """

    def __init__(self, lowest: float) -> None:
        """A finished game gets its total reward, but no less than `lowest`."""
        self._lowest = lowest
        self._rewards: list[float] = []
        self.over = False

    def add(self, reward: float, over: bool) -> None:
        self._rewards.append(reward)
        self.over = over

    @property
    def total(self) -> float:
        if self.over:
            return float(max(self._lowest, sum(self._rewards)))
        return self._lowest - 1 / (1 + len(self._rewards))
