"""Doing tasks on the workers of a Dask scheduler."""

import secrets
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from ...envs.errors import GuessGymError, GuessGymWarning, quoted, require_extra
from .manifest import package_versions
from .workers import Outcome, Task, attempt_on_one_core, despite_crashes

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 30
_PATIENCE_SECONDS = 300
_POLL_SECONDS = 2
# Those that decide a result, or whether a task can be unpickled.
_MUST_MATCH = ("guessgym", "numpy", "numba")


class ClusterLostError(ConnectionError):
    """The cluster went away during a run."""


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self._checked: set[str] = set()
        self._threads = 0
        self._await_workers(_FIRST_WORKER_SECONDS, GuessGymError)

    def run(self, tasks: Sequence[Task]) -> Iterator[Outcome]:
        """Outcomes as they come. A task whose worker dies goes to another."""
        return despite_crashes(self._run, tasks, len(tasks))

    def _run(self, tasks: Sequence[Task]) -> Iterator[Outcome]:
        from distributed import KilledWorker, wait

        waiting = iter(tasks)
        running: set[Any] = set()
        try:
            while True:
                # A few at a time, since each carries its data.
                for task in islice(waiting, max(0, 2 * self._threads - len(running))):
                    key = f"guessgym-{task.key}-{secrets.token_hex(4)}"
                    running.add(self._client.submit(attempt_on_one_core, task, key=key))
                if not running:
                    return
                self._await_workers(_PATIENCE_SECONDS, ClusterLostError)
                with suppress(TimeoutError), self._client.as_current():
                    wait(list(running), _POLL_SECONDS, "FIRST_COMPLETED")
                for future in [future for future in running if future.done()]:
                    try:
                        yield future.result(_POLL_SECONDS)
                    except TimeoutError:
                        continue  # Its worker died with the result, which is being made again.
                    except KilledWorker:
                        pass  # Dask also blames the tasks that only waited on that worker.
                    running.remove(future)
        except ClusterLostError:
            raise
        except (OSError, CancelledError, RuntimeError) as error:
            raise ClusterLostError(f"lost the scheduler at {self._address}: {error}") from None

    def _await_workers(self, seconds: float, failure: type[Exception]) -> None:
        deadline = time.monotonic() + seconds
        if not (threads := self._client.nthreads()):
            notice = f"the scheduler at {self._address} has no worker; waiting {seconds} s for one"
            warnings.warn(notice, GuessGymWarning, stacklevel=2)
        while not (threads := threads or self._client.nthreads()):
            if time.monotonic() > deadline:
                raise failure(
                    f"the scheduler at {self._address} has had no workers for {seconds} s; "
                    f"start some with: dask worker {self._address} --nthreads 1"
                )
            time.sleep(0.2)
        self._threads = sum(threads.values())
        if not self._checked.issuperset(threads):
            found = self._client.get_versions(packages=_MUST_MATCH)["workers"]
            for worker, versions in found.items():
                check_versions(worker, versions["packages"])
            self._checked.update(threads)


def check_versions(worker: str, theirs: dict[str, str | None]) -> None:
    ours = package_versions()
    for name in _MUST_MATCH:
        if theirs.get(name) != ours[name]:
            found = f"{name} {theirs[name]}" if theirs.get(name) else f"no {name}"
            raise GuessGymError(
                f"the worker {worker} has {found}, but this machine has {name} {ours[name]}; "
                "install the same versions everywhere"
            )
    if str(theirs.get("python")).split(".")[:2] != ours["python"].split(".")[:2]:
        raise GuessGymError(
            f"the worker {worker} runs Python {theirs.get('python')}, "
            f"but this machine runs {ours['python']}; use the same everywhere"
        )


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    require_extra("cluster", "distributed")
    from distributed import Client

    # Given no address, Dask would start a cluster of its own.
    if not address.strip():
        raise GuessGymError("the scheduler's address is empty; it looks like tcp://HOST:8786")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        reason = " ".join(str(error).split())
        raise GuessGymError(f"no Dask scheduler answers at {quoted(address)}: {reason}") from None
    with client:
        yield Cluster(client, address)
