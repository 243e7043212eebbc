"""A model on an OpenAI-compatible server, as a function from prompt to reply."""

import json
import os
import re
import time
from collections.abc import Mapping
from multiprocessing import TimeoutError as NoResult
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

from ...envs.errors import GuessGymError, printable, quoted, require_extra, whole_number

__all__ = ["ChatServer", "Reply"]

MOST_BYTES = 4 * 2**20
_LONGEST_WAIT = 600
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
        from httpx2 import HTTPError

        for attempt in range(self._retries + 1):
            wait = min(60, 2**attempt / 4)
            try:
                # The client times each read alone, so a thread of its own times the whole.
                with ThreadPool(1) as pool:
                    posted = pool.apply_async(self._post, [prompt])
                    status, headers, body = posted.get(self._timeout)
                if status == 200 and (reply := self._reply_in(body)):
                    return reply
                problem = f"status {status}: {body}"
                if status not in (200, 408, 409, 429) and status < 500:
                    break
                # The five waits after a bare 429 outlast a limit by the minute.
                wait = min(60, wait * (8 if status == 429 else 1))
                for name, unit in (("Retry-After", 1), ("Retry-After-Ms", 0.001)):
                    if re.fullmatch(r"[0-9]+\.?[0-9]*", headers.get(name, "")):
                        wait = unit * float(headers[name])
            except (NoResult, HTTPError) as error:
                problem = str(error) or f"no whole answer came in timeout={self._timeout} seconds"
            except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
                too_long = isinstance(error, GuessGymError)
                problem = str(error) if too_long else "its answer is not a chat completion"
                break
            time.sleep(min(wait, _LONGEST_WAIT) if attempt < self._retries else 0)
        # Raised out here, so that no traceback holds the server's words, which may echo the key.
        problem = printable(" ".join(self._storable(problem).split())[:300])
        raise GuessGymError(f"{self.identity[0]} at {self.identity[1]} failed: {problem}")

    def _post(self, prompt: str) -> tuple[int, Mapping[str, str], str]:
        model, _, request = self.identity
        sent = {"model": model, "messages": [{"role": "user", "content": prompt}]} | request
        body, deadline = b"", time.monotonic() + self._timeout
        with self._client.stream("POST", "chat/completions", json=sent) as response:
            for chunk in response.iter_bytes():
                if len(body := body + chunk) > MOST_BYTES:
                    raise GuessGymError(f"its answer is over the limit of {MOST_BYTES >> 20} MB")
                if time.monotonic() > deadline:
                    raise NoResult
        return response.status_code, response.headers, body.decode(errors="replace")

    def _reply_in(self, body: str) -> Reply | None:
        """None where the server tells of an error, though its status does not."""
        answer = json.loads(body)
        if answer.get("error") or (choice := answer["choices"][0]).get("error"):
            return None
        if (finish := choice.get("finish_reason")) in ("error", "abort"):
            return None
        message, used = choice["message"], answer.get("usage") or {}
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        for call in message.get("tool_calls") or ():
            content += "\n" + json.dumps(call["function"], ensure_ascii=False)
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        counts = (used.get(name) for name in ("prompt_tokens", "completion_tokens"))
        read, written = (count if type(count) is int else None for count in counts)
        finish, reasoning = (self._storable(str(t)) if t else None for t in (finish, reasoning))
        return Reply(self._storable(content), read, written, finish, reasoning)

    def _storable(self, text: str) -> str:
        # JSON can hold half a character, which no file can.
        text = text.encode(errors="replace").decode()
        return text.replace(self._key, "<key>") if len(self._key) >= _SHORTEST_SECRET else text
