"""The games as tools that a language model calls, in the form that TRL's trainers take."""

from typing import Any

import gymnasium as gym

from ..core.spec import find_game
from ..core.text import TextForm
from ..errors import GuessGymError
from .text import Payout, TextGame


def tools_of(form: TextForm) -> type:
    if form.tools is None:
        raise GuessGymError("this game's text form has no tools")
    return form.tools


def tool_text(form: TextForm, prompt: str, first: bool) -> str:
    """The prompt within one long chat, which needs the rules only once."""
    prompt = prompt if first else prompt.removeprefix(form.rules).lstrip()
    return prompt.replace(type(form).request, "Call a tool to make one move.")


def tool_environment(game: str, *, regret: bool = False, **arguments: Any) -> type:
    """A class for TRL's `environment_factory`, whose tools are the moves.

    `arguments` are the game's. The reward is the game's total, or with `regret` minus the total
    regret. A game that is left unfinished gets less than any finished one.
    """
    spec = find_game(game)

    def make() -> Any:
        return TextGame(gym.make(spec.env_id, **arguments), regret=regret)

    form = make().form  # A mistake shows now, and not inside the trainer.
    # No game pays more than 1, so no player can expect to regret more than this.
    lowest = form.lowest_return - regret

    # TRL offers every other public method to the model as a tool.
    class ToolEnvironment(tools_of(form)):  # type: ignore[misc]
        def __init__(self) -> None:
            self._env = make()
            self._payout = Payout(lowest)

        def reset(self, seed: int | None = None, **row: Any) -> str:
            """The first prompt. A row's columns may be the game's reset options, such as `word`."""
            known = spec.part("engine").reset_options
            options = {name: row[name] for name in known if row.get(name) is not None}
            self._payout = Payout(lowest)
            return tool_text(form, self._env.reset(seed=seed, options=options)[0], True)

        def get_reward(self) -> float:
            return self._payout.total

        def _play(self, move: str) -> str:
            if self._payout.over:
                return "The game is over."
            prompt, reward, terminated, truncated, info = self._env.step(f"[{move}]")
            self._payout.add(-info["regret"] if regret else reward, terminated or truncated)
            return tool_text(form, prompt, False)

    return ToolEnvironment
