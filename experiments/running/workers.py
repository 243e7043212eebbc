"""Doing tasks in this process or in local ones, and telling how each ended."""

import atexit
import os
import tempfile
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Protocol

from filelock import FileLock

from ...agents.loading.code import describe, without_bytecode
from ...agents.loading.consent import Consent, consenting
from ...agents.loading.reads import Reads, watching
from ...envs.errors import GuessGymWarning

# Solvers' tables and torch's seed belong to the process, and a cluster's workers have threads.
_ONE_AT_A_TIME = threading.Lock()
_CRASHED = "its worker process died; it may have run out of memory"


class Task(Protocol):
    @property
    def key(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def consent(self) -> Consent:
        """The user's own, as it was where the task was planned."""

    @property
    def runs_code(self) -> bool:
        """Whether code of the user's has a part in it, so that what it reads is watched."""

    def run(self) -> bytes: ...


class Outcome(NamedTuple):
    key: str
    content: bytes | None
    """None where the task failed."""
    error: str = ""
    details: str = ""
    notices: tuple[str, ...] = ()
    reads: Reads | None = None


Executor = Callable[[Sequence[Task]], Iterator[Outcome]]


def attempt(task: Task) -> Outcome:
    with _ONE_AT_A_TIME, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GuessGymWarning)
        try:
            with consenting(*task.consent):
                content, reads = _watched(task) if task.runs_code else (task.run(), None)
        except (Exception, SystemExit) as error:
            return Outcome(task.key, None, describe(error), traceback.format_exc())
    notices = tuple(str(notice.message) for notice in caught)
    return Outcome(task.key, content, notices=notices, reads=reads)


def attempt_on_one_core(task: Task) -> Outcome:
    """For a worker beside others. The solvers ask joblib how many cores they may use."""
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    return attempt(task)


def _watched(task: Task) -> tuple[bytes, Reads]:
    with watching() as reads, without_bytecode():
        content = task.run()
        reads.note_modules()
    return content, reads


def run_locally(tasks: Sequence[Task], jobs: int) -> Iterator[Outcome]:
    """Outcomes as they come."""
    if jobs == 1:
        return map(attempt, tasks)
    return despite_crashes(partial(_in_processes, jobs=jobs), tasks, jobs)


def despite_crashes(execute: Executor, tasks: Sequence[Task], at_once: int) -> Iterator[Outcome]:
    """A dying worker takes other tasks with it, and `execute` gives no outcome for any of them.

    The first `at_once` of those were under way, so they go one by one to find the culprit.
    """
    left = {task.key: task for task in tasks}
    while left:
        for outcome in execute(list(left.values())):
            del left[outcome.key]
            yield outcome
        for key in list(left)[:at_once]:
            yield from list(execute([left.pop(key)])) or [Outcome(key, None, _CRASHED)]


def _in_processes(tasks: Sequence[Task], jobs: int) -> Iterator[Outcome]:
    from joblib import Parallel, delayed

    pool = Parallel(jobs, backend="loky", return_as="generator_unordered", batch_size=1)
    with suppress(BrokenExecutor):
        yield from pool(delayed(_attempt_for)(os.getpid(), _lifeline()[0], task) for task in tasks)


def _attempt_for(runner: int, lifeline: str, task: Task) -> Outcome:
    # joblib falls back on the runner's own process where it cannot start others.
    if os.getpid() == runner:
        return attempt(task)
    _end_with(lifeline)
    return attempt_on_one_core(task)


@cache
def _lifeline() -> tuple[str, object]:
    """A lock that this process holds for life. Any system frees it, however the process ends."""
    scratch = tempfile.TemporaryDirectory(prefix="guessgym-", ignore_cleanup_errors=True)
    atexit.register(scratch.cleanup)
    lock = FileLock(Path(scratch.name, "running"), thread_local=False)
    return lock.lock_file, lock.acquire()


@cache
def _end_with(lifeline: str) -> None:
    """A worker that outlived a killed run would go on training in the next run's folder."""

    def watch() -> None:
        try:
            FileLock(lifeline).acquire(poll_interval=0.2)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
