"""A model on an OpenAI-compatible server, as a function from prompt to reply."""

import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from multiprocessing import TimeoutError as NoResult
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

from ...envs.errors import GuessGymError, printable, quoted, require_extra, whole_number

__all__ = ["ChatServer", "Reply"]

MOST_BYTES = 4 * 2**20
CUT_OFF = ("length", "content_filter")
_LONGEST_WAIT = 600
# Doubled at each try. Five waits for a busy server outlast a limit by the minute or a cold start.
_FIRST_WAIT_IF_BUSY, _FIRST_WAIT_IF_UNREACHED = 2.0, 0.25
_LONGEST_UNASKED_WAIT = 60
# No password and no query, since an address is shown in messages and saved with a run.
_ADDRESS = re.compile(r"https?://([^\s/@?#:[]+|\[[\da-fA-F:]+\])(:[0-9]+)?(/[^\s@?#]*)?")
_THIS_MACHINE = re.compile(r"https?://(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])([:/].*)?")
_KEY_IN_JSON = re.compile(
    r'(?i)(api.?key|"key|authorization|password|secret|("|access.|auth.|api.|hf.)token)": "'
    r'|"(sk-|bearer )'
)
# A shorter key is a placeholder for a local server, and may well be a part of a reply.
_SHORTEST_SECRET = 8


class Reply(NamedTuple):
    """What a model's function may return in place of plain text."""

    text: str
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    finish_reason: str | None = None
    reasoning: str | None = None

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in CUT_OFF

    @property
    def missing(self) -> bool:
        """Whether a server gave no text, and no limit is the cause."""
        return not self.text.strip() and not self.cut_off


class _AttemptError(Exception):
    """One request failed. With no `first_wait`, another would fail too."""

    def __init__(
        self, problem: str, first_wait: float | None = None, asked_wait: float | None = None
    ) -> None:
        super().__init__(problem)
        self.first_wait = first_wait
        self.asked_wait = asked_wait

    def wait(self, attempt: int) -> float | None:
        if self.asked_wait is not None:
            return min(self.asked_wait, _LONGEST_WAIT)
        if self.first_wait is None:
            return None
        return min(self.first_wait * 2.0**attempt, _LONGEST_UNASKED_WAIT)


def checked_address(base_url: object) -> str:
    if not isinstance(base_url, str) or not _ADDRESS.fullmatch(base_url):
        raise GuessGymError(
            "base_url must be a server's address, such as http://127.0.0.1:8000/v1, "
            "with no password or query; a key goes in OPENAI_API_KEY"
        )
    return base_url


def checked_request(request: Mapping[str, Any]) -> dict[str, Any]:
    if _KEY_IN_JSON.search(json.dumps(dict(request), default=str)):
        raise GuessGymError(
            "request seems to hold a key, and is saved with the results; put the key in "
            "OPENAI_API_KEY, or in a variable that api_key_env names"
        )
    return dict(request)


class ChatServer:
    """Asks `model` at `base_url`, with the key in the variable `api_key_env`; "" sends none.

    `request` goes into each request, as in {"temperature": 0}. One that is throttled, fails or
    takes over `timeout` seconds in all is tried `max_retries` more times, and then raises.
    """

    def __init__(
        self,
        model: str,
        base_url: str,
        request: Mapping[str, Any] | None = None,
        timeout: float = 300,
        max_retries: int = 5,
        api_key_env: str | None = None,
    ) -> None:
        require_extra("llm", "httpx2")
        from httpx2 import Client, Limits

        if not isinstance(model, str) or not model:
            raise GuessGymError(f"model must be the server's name for it, not {quoted(model)}")
        if not (isinstance(timeout, int | float) and 0 < timeout < 1e6):
            raise GuessGymError(f"timeout must be seconds above 0, not {quoted(timeout)}")
        self.identity = model, checked_address(base_url), checked_request(request or {})
        """What decides a reply, for telling whether a saved one holds."""
        self._timeout, self._retries = timeout, whole_number("max_retries", max_retries, 0)
        variable = "OPENAI_API_KEY" if api_key_env is None else api_key_env
        self._key = os.environ.get(variable, "").strip()
        # Neither message quotes `api_key_env`, where a user may have put the key itself.
        if api_key_env and not self._key:
            raise GuessGymError(f"the variable in {quoted(model)}'s api_key_env is not set")
        if not (self._key.isascii() and self._key.isprintable()):
            raise GuessGymError(f"the key for {quoted(model)} has a character outside ASCII")
        self._client = Client(
            base_url=base_url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=timeout,
            limits=Limits(max_connections=None),
            trust_env=not _THIS_MACHINE.fullmatch(base_url),  # A proxy would see the key.
        )

    def __call__(self, prompt: str) -> Reply:
        return self._ask(prompt)[0]

    def served_model(self) -> str | None:
        """The server's own name for the model that answers, which takes one short prompt."""
        return self._ask("Reply with the word yes.")[1]

    def _ask(self, prompt: str) -> tuple[Reply, str | None]:
        for attempt in range(self._retries + 1):
            try:
                return self._ask_once(prompt)
            except _AttemptError as failure:
                problem, wait = str(failure), failure.wait(attempt)
            if wait is None or attempt == self._retries:
                break
            time.sleep(wait)
        # Raised out here, so that no traceback holds the server's words, which may echo the key.
        problem = printable(" ".join(self._storable(problem).split())[:300])
        raise GuessGymError(f"{self.identity[0]} at {self.identity[1]} failed: {problem}")

    def _ask_once(self, prompt: str) -> tuple[Reply, str | None]:
        status, headers, body = self._post_in_time(prompt)
        asked_wait = _asked_wait(headers)
        busy = _AttemptError(f"status {status}: {body}", _FIRST_WAIT_IF_BUSY, asked_wait)
        if status in (408, 409, 429) or status >= 500 or (status == 402 and asked_wait is not None):
            raise busy
        if status != 200:
            raise _AttemptError(str(busy))
        try:
            answer = json.loads(body.strip() or "{}")
            if _tells_of_an_error(answer):
                raise busy
            reply = self._reply_in(answer)
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            raise _AttemptError("its answer is not a chat completion") from None
        if reply.missing:
            raise _AttemptError("its answer is empty", _FIRST_WAIT_IF_BUSY, asked_wait)
        served = answer.get("model")
        return reply, self._storable(str(served)) if served else None

    def _post_in_time(self, prompt: str) -> tuple[int, Mapping[str, str], str]:
        from httpx2 import HTTPError

        try:
            # The client times each read alone, so a thread of its own times the whole.
            with ThreadPool(1) as pool:
                return pool.apply_async(self._post, [prompt]).get(self._timeout)
        except (NoResult, HTTPError) as error:
            problem = str(error) or f"no whole answer came in timeout={self._timeout} seconds"
            raise _AttemptError(problem, _FIRST_WAIT_IF_UNREACHED) from None
        except (TypeError, ValueError) as error:
            raise _AttemptError(f"the request cannot be sent: {error}") from None

    def _post(self, prompt: str) -> tuple[int, Mapping[str, str], str]:
        model, _, request = self.identity
        sent = {"model": model, "messages": [{"role": "user", "content": prompt}]} | request
        body, deadline = b"", time.monotonic() + self._timeout
        with self._client.stream("POST", "chat/completions", json=sent) as response:
            for chunk in response.iter_bytes():
                if len(body := body + chunk) > MOST_BYTES:
                    raise _AttemptError(f"its answer is over the limit of {MOST_BYTES >> 20} MB")
                if time.monotonic() > deadline:
                    raise NoResult
        return response.status_code, response.headers, body.decode(errors="replace")

    def _reply_in(self, answer: Any) -> Reply:
        if not answer.get("choices"):
            return Reply("")
        choice, used = answer["choices"][0], answer.get("usage") or {}
        message = choice["message"]
        finish = choice.get("finish_reason")
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        return Reply(
            text=self._storable(_text_of(message)),
            prompt_tokens=_count(used.get("prompt_tokens")),
            reply_tokens=_count(used.get("completion_tokens")),
            finish_reason=self._storable(str(finish)) if finish else None,
            reasoning=self._storable(str(reasoning)) if reasoning else None,
        )

    def _storable(self, text: str) -> str:
        # JSON can hold half a character, which no file can.
        text = text.encode(errors="replace").decode()
        return text.replace(self._key, "<key>") if len(self._key) >= _SHORTEST_SECRET else text


def refuse_aliases(servers: Iterable[ChatServer]) -> None:
    """Raise where a server answers two names with one model, as one that has only one does."""
    by_address: dict[str, dict[str, ChatServer]] = defaultdict(dict)
    for server in servers:
        name, address, _ = server.identity
        by_address[address.rstrip("/")][name] = server
    for address, named in by_address.items():
        if len(named) > 1:
            _refuse_aliases_at(address, named)


def _refuse_aliases_at(address: str, servers: dict[str, ChatServer]) -> None:
    asked_as: dict[str | None, str] = {}
    for name, server in servers.items():
        served = server.served_model()
        if served is not None and served in asked_as:
            raise GuessGymError(
                f"{address} answers both {quoted(asked_as[served])} and {quoted(name)} with the "
                f"model {quoted(served)}, so there are not two models to compare"
            )
        asked_as[served] = name


def _tells_of_an_error(answer: Any) -> bool:
    """Some servers do, under the status 200."""
    [choice, *_] = answer.get("choices") or [{}]
    failed = choice.get("finish_reason") in ("error", "abort")
    return bool(answer.get("error") or choice.get("error") or failed)


def _text_of(message: Any) -> str:
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    calls = [call["function"] for call in message.get("tool_calls") or ()]
    # On one line, since calls that are made together are not a change of mind.
    called = " ".join(json.dumps(call, ensure_ascii=False) for call in calls)
    return "\n".join(filter(None, [content, called]))


def _count(tokens: object) -> int | None:
    return tokens if type(tokens) is int else None


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    """In seconds. A server gives milliseconds, seconds or a date."""
    for name, unit in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
        if re.fullmatch(r"[0-9]+\.?[0-9]*", headers.get(name, "")):
            return unit * float(headers[name])
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(headers.get("Retry-After", ""))
        return max(0.0, date.timestamp() - time.time())
    return None
