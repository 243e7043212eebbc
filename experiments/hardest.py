"""Which words an agent finds hardest."""

import warnings
from functools import lru_cache
from typing import Any, NamedTuple

from ..agents.loading.source import AgentSource
from ..envs.core.engine import Options
from ..envs.core.players import Player
from ..envs.core.spec import GameSpec
from ..envs.errors import GuessGymWarning, whole_number
from .evaluation import Match, evaluate


class HardWord(NamedTuple):
    word: str
    mistakes: int


def hardest(
    agent: AgentSource | Player,
    *,
    top: int | None = 20,
    by_length: bool = False,
    seed: int = 0,
    allow_code: bool = False,
    **env_arguments: Any,
) -> list[HardWord]:
    """Play every word of fair Hangman out, and rank the words by `agent`'s mistakes.

    Gives the `top` words (None for all), or with `by_length` the top of each length, shortest
    first. Ties are in alphabetical order. The split is "all" unless an argument says otherwise.
    """
    if top is not None:
        top = whole_number("top", top, 1)
    if env_arguments.get("lives") is not None:
        warnings.warn("every word is played out, so lives is ignored", GuessGymWarning, 2)
    split = "all" if env_arguments.get("test_words") is None else "test"
    arguments = {"split": split, **env_arguments, "lives": None}
    played = evaluate(agent, "hangman", seed=seed, allow_code=allow_code, **arguments).per_episode
    ranked = sorted(
        map(HardWord, played.cases, played.scores.tolist()),
        key=lambda entry: (-entry.mistakes, entry.word),
    )
    if not by_length:
        return ranked[:top]
    lengths = sorted({len(entry.word) for entry in ranked})
    return [entry for n in lengths for entry in [e for e in ranked if len(e.word) == n][:top]]


def hard_host(game: GameSpec, arguments: Options, agent: str, top: int, checking: bool) -> Options:
    """With the words that `agent` finds hardest. They take time, so `checking` takes them all."""
    engine = game.make_engine(1, {**arguments, "hard_rate": 0})
    if checking:
        Match(agent, engine)
        return {**arguments, "hard_words": engine.setup.word_lists().played}
    return {**arguments, "hard_words": _hardest(agent, top, engine.setup)}


@lru_cache(maxsize=16)
def _hardest(agent: str, top: int, setup: Any) -> list[str]:
    return [entry.word for entry in hardest(agent, top=top, **setup.arguments() | {"lives": None})]
