"""Which words an agent finds hardest."""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..agents.loading.consent import consenting
from ..agents.loading.source import AgentSource
from ..envs.core.engine import Options
from ..envs.core.players import Player
from ..envs.core.spec import GameSpec, find_game
from ..envs.errors import GuessGymWarning, whole_number
from ..envs.hangman.slurs import is_slur
from ..envs.progress import searching
from .evaluation import Match, open_engine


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
    wrappers: Sequence[Any] = (),
    deterministic: bool | None = None,
    **env_arguments: Any,
) -> list[HardWord]:
    """Play every word of fair Hangman out, and rank the words by `agent`'s mistakes.

    Gives the `top` words (None for all), or with `by_length` the top of each length, shortest
    first. Ties are in alphabetical order, and slurs are left out. The split is "all" unless an
    argument says otherwise.
    """
    if top is not None:
        top = whole_number("top", top, 1)
    if env_arguments.get("lives") is not None:
        warnings.warn("every word is played out, so lives is ignored", GuessGymWarning, 2)
    with consenting(allow_code):
        engine = open_engine(find_game("hangman"), played_out(env_arguments))
        match = Match(agent, engine, seed=seed, wrappers=wrappers, deterministic=deterministic)
        ranked = [entry for entry in _ranking(match) if not is_slur(entry.word)]
    if not by_length:
        return ranked[:top]
    lengths: dict[int, list[HardWord]] = {}
    for entry in ranked:
        lengths.setdefault(len(entry.word), []).append(entry)
    return [entry for length in sorted(lengths) for entry in lengths[length][:top]]


def played_out(arguments: Options) -> Options:
    """Those of the games that `hardest` plays."""
    split = "all" if arguments.get("test_words") is None else "test"
    return {"split": split, **arguments, "lives": None}


def _ranking(match: Match) -> list[HardWord]:
    with searching("words played") as report:
        played = match.evaluate(report).per_episode
    entries = map(HardWord, played.cases, played.scores.tolist())
    return sorted(entries, key=lambda entry: (-entry.mistakes, entry.word))


def hard_host(game: GameSpec, arguments: Options, agent: str, top: int, checking: bool) -> Options:
    """With the words that `agent` finds hardest. They take time, so `checking` takes them all."""
    engine = game.make_engine(1, {**arguments, "hard_rate": 0})
    if checking:
        Match(agent, engine)
        return {**arguments, "hard_words": engine.setup.word_lists().played}
    return {**arguments, "hard_words": _hardest(agent, top, engine.setup)}


@lru_cache(maxsize=16)
def _hardest(agent: str, top: int, setup: Any) -> list[str]:
    """A host deals these, and so slurs stay among them."""
    with consenting():
        engine = open_engine(find_game("hangman"), played_out(setup.arguments()))
        return [entry.word for entry in _ranking(Match(agent, engine))[:top]]
