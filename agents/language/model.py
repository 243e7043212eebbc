"""A language model as a player: any function from prompt to reply, or a model on a server."""

import hashlib
import json
import os
import sqlite3
import threading
import warnings
from collections.abc import Callable, Iterable
from contextlib import closing
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

import numpy as np

from ...envs.arrays import Floats
from ...envs.core.engine import WAIT, Engine, Move
from ...envs.core.players import Watcher
from ...envs.core.text import Dialogue
from ...envs.errors import GuessGymError, GuessGymWarning, quoted, whole_number
from .server import CUT_OFF, ChatServer, Reply

__all__ = ["Exchange", "LanguageModel"]

MOST_CONCURRENT = 256
REPLIES_VERSION = 2
_CURE = (
    "allow more tokens, reasoning included, with max_tokens in the request "
    "(max_completion_tokens for OpenAI), or see to the server's content filter"
)
# So many replies, all cut off, are enough to stop paying for more.
_PATIENCE = 20
_ONE_WRITER = threading.Lock()


class Exchange(NamedTuple):
    """One prompt and its reply. The tokens are None where the model does not count them."""

    prompt: str
    reply: str
    move: str | None
    unreadable: str | None
    prompt_tokens: int | None
    reply_tokens: int | None
    finish_reason: str | None = None
    reasoning: str | None = None

    @property
    def cut_off(self) -> bool:
        """Whether the server ended it before it had a move."""
        return self.move is None and self.finish_reason in CUT_OFF


Transcript = list[Exchange]


class LanguageModel:
    """A player made from a function from prompt to reply. `text_options` are `TextGame`'s.

    Up to `concurrency` threads call the function at once. With `replies`, the path of a file,
    each reply is saved as it comes, and is not asked for again when its game is played again.
    """

    revision = 2
    """Raised when replies are read otherwise, so that an unfinished run plays its games again."""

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
        self, engine: Engine[Any], watch: Watcher | None = None
    ) -> tuple[Floats, list[Transcript]]:
        """Finish games that were just dealt; gives each one's total reward and transcript.

        Before each step, `watch` gets the games that take an action or pass, as in `play_out`.
        """
        # Unlike an executor's, this pool's threads do not hold up the exit after Ctrl-C.
        with ThreadPool(self.concurrency) as pool:
            try:
                return self._play(engine, watch, pool.imap if self.concurrency > 1 else map)
            except Exception:
                pool.terminate()
                pool.join()  # Replies under way are paid for, and so are saved.
                raise

    def _play(
        self, engine: Engine[Any], watch: Watcher | None, each: Any
    ) -> tuple[Floats, list[Transcript]]:
        dialogue = Dialogue(engine, **self.text_options)
        returns = np.zeros(engine.count)
        transcripts: list[Transcript] = [[] for _ in range(engine.count)]
        # A game's stream tells it from others with the same prompt, so no reply serves two games.
        streams = engine.streams.states.tolist()
        cut: list[str] = []
        count = 0
        while live := np.flatnonzero(~engine.over).tolist():
            seen = engine.observations()
            prompts = {game: dialogue.prompt(game, seen[game]) for game in live}
            asked = [(self._key(streams[g], len(transcripts[g]), p), p) for g, p in prompts.items()]
            moves: list[Move] = [WAIT] * engine.count
            for game, (key, prompt), reply in zip(live, asked, each(self._ask, asked), strict=True):
                turn = dialogue.read(game, reply.text, reply.cut_off)
                moves[game] = turn.move
                returns[game] -= turn.penalty
                read = turn.info.get("move"), turn.info.get("unreadable")
                exchange = Exchange(prompt, reply.text, *read, *reply[1:])
                transcripts[game].append(exchange)
                count += 1
                if exchange.cut_off:
                    cut.append(key)
                if count == len(cut) == _PATIENCE:
                    self._give_up(cut)
            games = [g for g in live if isinstance(moves[g], int) and moves[g] != WAIT]
            if watch and games:
                watch(np.array(games, int), seen[games], np.array([moves[g] for g in games], int))
            returns += engine.play_moves(moves)
        if cut and count == len(cut):
            self._give_up(cut)
        if cut:
            notice = f"{len(cut):,} of {count:,} replies were cut off before a move"
            warnings.warn(f"{notice}: {_CURE}", GuessGymWarning, stacklevel=2)
        return returns, transcripts

    def _give_up(self, keys: list[str]) -> None:
        for key in keys:  # They are to be asked for again, also if only the server is changed.
            self._sql("DELETE FROM replies WHERE key = ?", key)
        raise GuessGymError(f"all {len(keys)} replies so far were cut off before a move: {_CURE}")

    def _key(self, stream: int, turn: int, prompt: str) -> str:
        asked = json.dumps([getattr(self.function, "identity", None), (stream, turn), prompt])
        return hashlib.sha256(asked.encode()).hexdigest()

    def _ask(self, asked: tuple[str, str]) -> Reply:
        key, prompt = asked
        if saved := self._saved(key):
            return saved
        answer = self.function(prompt)
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        if not isinstance(reply.text, str):
            raise GuessGymError(f"a model's function must return text, not {quoted(answer)}")
        self._sql("INSERT OR REPLACE INTO replies VALUES (?, ?)", key, json.dumps(reply))
        return reply

    def _saved(self, key: str) -> Reply | None:
        row = self._sql("SELECT reply FROM replies WHERE key = ?", key)
        if row is None:
            return None
        reply = Reply(*json.loads(row[0]))
        # Files from before 0.4 hold a server's empty answers, which were its failures.
        return None if reply.missing and isinstance(self.function, ChatServer) else reply

    def _sql(self, statement: str, *values: str) -> Any:
        if self.replies is None:
            return None
        try:
            with _ONE_WRITER, closing(sqlite3.connect(self.replies)) as store, store:
                # Version 1 set no number, and its replies end after their tokens.
                [version] = store.execute("PRAGMA user_version").fetchone()
                if version > REPLIES_VERSION:
                    raise GuessGymError(f"{self.replies} is from a newer guessgym; upgrade it")
                if version < REPLIES_VERSION and statement.startswith("INSERT"):
                    store.execute(f"PRAGMA user_version = {REPLIES_VERSION}")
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
        "cut_off": sum(turn.cut_off for turn in turns),
    }
    for name in ("prompt_tokens", "reply_tokens"):
        counts = [getattr(turn, name) for turn in turns]
        totals[name] = None if None in counts else sum(counts)
    return totals


def usage_note(name: str, transcripts: Iterable[Transcript]) -> str:
    replies, unreadable, cut, read, written = usage(transcripts).values()
    tokens = "" if None in (read, written) else f" It read {read:,} tokens and wrote {written:,}."
    cure = f" The server cut off {cut:,} of those: {_CURE}." if cut else ""
    return f"{name} gave {replies:,} replies, {unreadable:,} of them unreadable.{cure}{tokens}"
