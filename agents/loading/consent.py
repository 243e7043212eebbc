"""What the user has allowed. Entry points state it, and whatever runs or unpickles checks it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from ...envs.errors import GuessGymError


class Consent(NamedTuple):
    code: bool = False
    pickles: bool = False
    """To stable-baselines3's .zip files alone. `code` allows them too."""


_given: ContextVar[Consent | None] = ContextVar("consent", default=None)


@contextmanager
def consenting(code: bool = False, pickles: bool = False) -> Iterator[None]:
    """It replaces any consent from further out, so a call allows only what it says itself."""
    token = _given.set(Consent(code, pickles))
    try:
        yield
    finally:
        _given.reset(token)


def consent_given() -> Consent:
    """For work that goes to another thread or process, where none is given."""
    return _given.get() or Consent()


def require_consent(what: str, is_model: bool = False) -> None:
    given = _given.get()
    if given is None:
        raise GuessGymError(
            f"this {what}, which is not allowed here; if you trust it, use a command that takes "
            "--allow-code, or pass the object that make_agent(..., allow_code=True) gives"
        )
    if not (given.code or (is_model and given.pickles)):
        narrower = " (or --allow-pickle, allow_pickle=True)" if is_model else ""
        raise GuessGymError(
            f"this {what}; if you trust it, pass --allow-code or allow_code=True{narrower}"
        )
