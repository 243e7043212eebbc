"""Lets a long search show its progress, however deep in a command it runs."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar

Report = Callable[[int, int], None]
"""Takes the work done and its total."""
Display = Callable[[str], AbstractContextManager[Report]]

_QUIET_SECONDS = 1.5
_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_by(display: Display | None) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def searching(label: str, shows_parts: bool = False) -> Iterator[Report]:
    """Shows within two seconds, even inside one kernel; unless it has ended by then.

    Searches within it show only with `shows_parts`, each on a line of its own.
    """
    display = _display.get()
    if display is None:
        yield lambda done, total: None
        return
    latest: list[int] = []
    shown: list[Report] = []

    def report(done: int, total: int) -> None:
        latest[:] = done, total
        for show in shown:
            show(done, total)

    with ExitStack() as stack, shown_by(display if shows_parts else None):

        def begin() -> None:
            shown.append(stack.enter_context(display(label)))
            if latest:
                report(*latest)

        timer = threading.Timer(_QUIET_SECONDS, begin)
        timer.start()
        try:
            yield report
        finally:
            timer.cancel()
            timer.join()
