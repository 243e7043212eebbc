"""A language model as a player: any function from prompt to reply, or a model on a server."""

import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from ...envs.arrays import Floats
from ...envs.core.engine import WAIT, Engine, Move
from ...envs.core.text import Dialogue
from ...envs.errors import GuessGymError, quoted, whole_number
from .server import Reply

__all__ = ["Exchange", "LanguageModel"]

MOST_CONCURRENT = 256
_ONE_WRITER = threading.Lock()


class Exchange(NamedTuple):
    """One prompt and its reply. The tokens are None where the model does not count them."""

    prompt: str
    reply: str
    move: str | None
    unreadable: str | None
    prompt_tokens: int | None
    reply_tokens: int | None


Transcript = list[Exchange]


class LanguageModel:
    """A player made from a function from prompt to reply. `text_options` are `TextGame`'s.

    Up to `concurrency` threads call the function at once. With `replies`, the path of a file,
    each reply is saved as it comes, and is not asked for again when its game is played again.
    """

    def __init__(
        self,
        function: Callable[[str], str | Reply],
        concurrency: int = 1,
        replies: str | os.PathLike[str] | None = None,
        **text_options: Any,
    ) -> None:
        if not callable(function):
            raise GuessGymError(
                f"a model is a function from prompt to reply, not {quoted(function)}"
            )
        self.function = function
        self.concurrency = whole_number("concurrency", concurrency, 1, MOST_CONCURRENT)
        self.replies = replies
        self.text_options = text_options

    def play(
        self, engine: Engine[Any], watch: Callable[..., None] | None = None
    ) -> tuple[Floats, list[Transcript]]:
        """Finish games that were just dealt; gives each one's total reward and transcript."""
        dialogue = Dialogue(engine, **self.text_options)
        returns = np.zeros(engine.count)
        transcripts: list[Transcript] = [[] for _ in range(engine.count)]
        # A game's stream tells it from others with the same prompt, so no reply serves two games.
        streams = engine.streams.states.tolist()
        with ThreadPoolExecutor(self.concurrency) as pool:
            each = pool.map if self.concurrency > 1 else map
            while live := np.flatnonzero(~engine.over).tolist():
                if watch:
                    watch(live)
                seen = engine.observations()
                prompts = [dialogue.prompt(game, seen[game]) for game in live]
                places = [(streams[game], len(transcripts[game])) for game in live]
                replies = list(each(self._ask, prompts, places))
                moves: list[Move] = [WAIT] * engine.count
                for game, prompt, (text, *tokens) in zip(live, prompts, replies, strict=True):
                    moves[game], info, penalty = dialogue.read(game, text)
                    returns[game] -= penalty
                    read = info.get("move"), info.get("unreadable")
                    transcripts[game].append(Exchange(prompt, text, *read, *tokens))
                returns += engine.play_moves(moves)
        return returns, transcripts

    def _ask(self, prompt: str, place: tuple[int, int]) -> Reply:
        asked = json.dumps([getattr(self.function, "identity", None), place, prompt])
        key = hashlib.sha256(asked.encode()).hexdigest()
        if saved := self._sql("SELECT reply FROM replies WHERE key = ?", key):
            return Reply(*json.loads(saved[0]))
        answer = self.function(prompt)
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        if not isinstance(reply.text, str):
            raise GuessGymError(f"a model's function must return text, not {quoted(answer)}")
        self._sql("INSERT OR REPLACE INTO replies VALUES (?, ?)", key, json.dumps(reply))
        return reply

    def _sql(self, statement: str, *values: str) -> Any:
        if self.replies is None:
            return None
        try:
            with _ONE_WRITER, closing(sqlite3.connect(self.replies)) as store, store:
                store.execute("CREATE TABLE IF NOT EXISTS replies (key PRIMARY KEY, reply)")
                return store.execute(statement, values).fetchone()
        except sqlite3.Error as error:
            raise GuessGymError(f"cannot keep replies in {self.replies}: {error}") from None


def usage(transcripts: Iterable[Transcript]) -> dict[str, Any]:
    """Totals over games. Those of tokens are None unless every reply was counted."""
    turns = [exchange for transcript in transcripts for exchange in transcript]
    totals: dict[str, Any] = {
        "replies": len(turns),
        "unreadable": sum(turn.unreadable is not None for turn in turns),
    }
    for name in ("prompt_tokens", "reply_tokens"):
        counts = [getattr(turn, name) for turn in turns]
        totals[name] = None if None in counts else sum(counts)
    return totals


def usage_note(name: str, transcripts: Iterable[Transcript]) -> str:
    replies, unreadable, read, written = usage(transcripts).values()
    tokens = "" if None in (read, written) else f" It read {read:,} tokens and wrote {written:,}."
    return f"{name} gave {replies:,} replies, {unreadable:,} of them unreadable.{tokens}"
