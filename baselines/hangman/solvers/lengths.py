"""Word lengths are independent games, and the kernels release the lock, so each gets a thread."""

import threading
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from typing import TypeVar

import joblib
import numpy as np

from ....envs.hangman.hosts import HOSTS, Host
from ....envs.hangman.words import WordList, with_lengths
from ....envs.progress import searching, shown_by

Solved = TypeVar("Solved")

# Each may fill a table of 170 MB, and all together stay under 1 GB.
_MOST_THREADS = 4
_SECONDS_BETWEEN_REPORTS = 0.2


def each_length(
    words: WordList, solve: Callable[[WordList], Solved], host: Host | None = None
) -> list[Solved]:
    """What `solve` gives for the words of each length, the shortest first."""
    sizes = {
        length: len(words.rows_of_length(length)) for length in np.unique(words.lengths).tolist()
    }
    return in_parallel(
        "words searched", sizes, lambda length: solve(with_lengths(words, length, length)), host
    )


def in_parallel(
    label: str, sizes: Mapping[int, int], solve: Callable[[int], Solved], host: Host | None = None
) -> list[Solved]:
    """What `solve` gives for each length of `sizes`, which are their parts of the progress shown.

    A user's `host` is asked by one thread at a time.
    """
    if len(sizes) < 2:
        return list(map(solve, sizes))
    threads = min(joblib.cpu_count(), _MOST_THREADS) if is_built_in(host) else 1
    # Many short words are the hardest, and a hard length that began last would end alone.
    order = sorted(sizes, key=lambda length: -sizes[length] / length)
    progress = _Progress(sizes)
    with searching(label) as report, ThreadPoolExecutor(threads) as pool:
        try:
            futures = {length: pool.submit(progress.follow, solve, length) for length in order}
            while _still_running(futures.values()):
                report(progress.done(), sum(sizes.values()))
        finally:
            progress.stopped.set()
    return [futures[length].result() for length in sizes]


def is_built_in(host: Host | None) -> bool:
    return host is None or type(host) in map(type, HOSTS.values())


def _still_running(futures: Collection[Future[Solved]]) -> bool:
    """After a short wait. Raises the error of any that has failed."""
    finished, running = wait(futures, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
    for future in finished:
        future.result()
    return bool(running)


class _Progress:
    """Adds up what the threads' searches report. Once stopped, they end at their next report."""

    def __init__(self, sizes: Mapping[int, int]) -> None:
        self.stopped = threading.Event()
        self._sizes = sizes
        self._shares = dict.fromkeys(sizes, 0.0)

    def done(self) -> int:
        return int(sum(self._shares[length] * size for length, size in self._sizes.items()))

    def follow(self, solve: Callable[[int], Solved], length: int) -> Solved:
        worker = threading.current_thread()

        def report(done: int, total: int) -> None:
            self._shares[length] = max(self._shares[length], done / total)
            if self.stopped.is_set() and threading.current_thread() is worker:
                raise CancelledError

        report(0, 1)
        with shown_by(lambda label: nullcontext(report)):
            solved = solve(length)
        self._shares[length] = 1.0
        return solved
