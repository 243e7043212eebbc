"""Doing tasks in this process or in local ones, and telling how each ended."""

import os
import threading
import time
import traceback
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from functools import cache
from typing import NamedTuple, Protocol

from ...agents.code import describe
from ...envs.errors import GuessGymWarning

# Solvers' tables and torch's seed belong to the process, and a cluster's workers have threads.
_ONE_AT_A_TIME = threading.Lock()


class Task(Protocol):
    @property
    def key(self) -> str: ...

    @property
    def title(self) -> str: ...

    def run(self) -> bytes: ...


class Outcome(NamedTuple):
    key: str
    content: bytes | None
    """None where the task failed."""
    error: str = ""
    details: str = ""
    notices: tuple[str, ...] = ()


def attempt(task: Task) -> Outcome:
    with _ONE_AT_A_TIME, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GuessGymWarning)
        try:
            content = task.run()
        except (Exception, SystemExit) as error:
            return Outcome(task.key, None, describe(error), traceback.format_exc())
    return Outcome(task.key, content, notices=tuple(str(notice.message) for notice in caught))


def crashed(task: Task) -> Outcome:
    return Outcome(task.key, None, "its worker process died; it may have run out of memory")


def run_locally(tasks: Sequence[Task], jobs: int) -> Iterator[Outcome]:
    """Outcomes as they come."""
    if jobs == 1:
        yield from map(attempt, tasks)
        return
    left = {task.key: task for task in tasks}
    while left:
        try:
            for outcome in _in_processes(list(left.values()), jobs):
                del left[outcome.key]
                yield outcome
        except BrokenExecutor:
            # A dead worker takes the pool with it. Those that were running now go one by one.
            for task in list(left.values())[:jobs]:
                del left[task.key]
                try:
                    yield from _in_processes([task], jobs)
                except BrokenExecutor:
                    yield crashed(task)


def _in_processes(tasks: list[Task], jobs: int) -> Iterator[Outcome]:
    from joblib import Parallel, delayed

    pool = Parallel(jobs, backend="loky", return_as="generator_unordered", batch_size=1)
    yield from pool(delayed(_attempt_for)(os.getpid(), task) for task in tasks)


def _attempt_for(runner: int, task: Task) -> Outcome:
    # joblib falls back on the runner's own process where it cannot start others.
    if os.getpid() != runner:
        _end_with(runner if os.name == "posix" else os.getppid())
    return attempt(task)


@cache
def _end_with(parent: int) -> None:
    """A worker that outlived a killed run would go on training in the next run's folder."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
