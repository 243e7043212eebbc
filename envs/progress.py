"""Lets a long search show its progress, however deep in a command it runs."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar

Report = Callable[[int, int], None]
"""Takes the work done and its total."""
Display = Callable[[str], AbstractContextManager[Report]]

_QUIET_SECONDS = 2.0
_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_by(display: Display | None) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def searching(label: str) -> Iterator[Report]:
    """Shows once it has taken two seconds, even inside one kernel. Searches within it do not."""
    display = _display.get()
    if display is None:
        yield lambda done, total: None
        return
    latest, shown = [0, 1], list[Report]()

    def report(done: int, total: int) -> None:
        latest[:] = done, total
        for show in shown:
            show(done, total)

    with ExitStack() as stack, shown_by(None):

        def begin() -> None:
            shown.append(stack.enter_context(display(label)))
            report(*latest)

        timer = threading.Timer(_QUIET_SECONDS, begin)
        timer.start()
        try:
            yield report
        finally:
            timer.cancel()
            timer.join()
