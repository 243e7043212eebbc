"""A model on an OpenAI-compatible server, as a function from prompt to reply."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...envs.errors import GuessGymError, printable, quoted, require_extra, whole_number

__all__ = ["ChatServer", "Reply"]

# No password and no query, since an address is shown in messages and saved with a run.
_ADDRESS = re.compile(r"https?://[^\s/@?#]+(/[^\s@?#]*)?")
# A shorter key is a placeholder for a local server, and may well be a part of a reply.
_SHORTEST_SECRET = 8


class Reply(NamedTuple):
    """What a model's function may return in place of plain text, to have its tokens counted."""

    text: str
    prompt_tokens: int | None = None
    reply_tokens: int | None = None


def checked_address(base_url: object) -> str:
    if not isinstance(base_url, str) or not _ADDRESS.fullmatch(base_url):
        raise GuessGymError(
            "base_url must be a server's address, such as http://127.0.0.1:8000/v1, "
            "with no password or query; a key goes in OPENAI_API_KEY"
        )
    return base_url


class ChatServer:
    """Asks `model` at `base_url`, with the key in OPENAI_API_KEY if there is one.

    `request` goes into each request, as in {"max_tokens": 20}. One that is throttled, fails or
    takes over `timeout` seconds is tried `max_retries` more times, and then raises.
    """

    def __init__(
        self,
        model: str,
        base_url: str,
        request: Mapping[str, Any] | None = None,
        timeout: float = 300,
        max_retries: int = 5,
    ) -> None:
        require_extra("llm", "openai")
        from openai import OpenAI

        if not isinstance(model, str) or not model:
            raise GuessGymError(f"model must be the server's name for it, not {quoted(model)}")
        self.identity = model, checked_address(base_url), dict(request or {})
        """What decides a reply, for telling whether a saved one holds."""
        self._client = OpenAI(
            base_url=base_url,
            api_key=os.environ.get("OPENAI_API_KEY", "").strip() or "none",
            timeout=timeout,
            max_retries=whole_number("max_retries", max_retries, 0),
        )

    def __call__(self, prompt: str) -> Reply:
        from openai import OpenAIError

        model, address, request = self.identity
        try:
            answer = self._client.chat.completions.create(
                model=model, messages=[{"role": "user", "content": prompt}], extra_body=request
            )
            choice, used = answer.choices[0], answer.usage
            text = self._storable(choice.message.content or "")
            tokens = [getattr(used, name, None) for name in ("prompt_tokens", "completion_tokens")]
            if str(choice.finish_reason) not in ("error", "abort"):
                return Reply(text, *(count if type(count) is int else None for count in tokens))
            problem = "it gave up on a reply"
        except OpenAIError as error:
            problem = " ".join(self._storable(str(error)).split())[:300]
        except (AttributeError, LookupError, TypeError, ValueError):
            problem = "its answer is not a chat completion"
        # Raised out here, so that no traceback holds the server's words, which may echo the key.
        raise GuessGymError(f"{model} at {address} failed: {printable(problem)}")

    def _storable(self, text: str) -> str:
        key = self._client.api_key
        # JSON can hold half a character, which no file can.
        text = text.encode(errors="replace").decode()
        return text.replace(key, "<key>" if len(key) >= _SHORTEST_SECRET else key)
