"""What it costs to solve and review Hangman with six lives, where no plan is shipped or cached."""

import contextlib
import io
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from ...baselines.hangman.solvers import records
from .probes import command_cost

Row = tuple[str, float, str, float, str]
"""A measurement's name, value and unit, and its ratio to another with that one's name."""

_SOLVE = "solve hangman --set lives=6"
_REVIEW = "review hangman bigram --set lives=6"
_PLAYED_OUT = "review hangman bigram --set lives=none"


class Cost(NamedTuple):
    cpu_seconds: float
    seconds: float
    megabytes: float | None


def lives_rows(shortest: int) -> Iterator[Row]:
    """For Brown's words of at least so many letters. Each command has a process of its own."""
    _, start_up = _costs(_REVIEW, 15, one_core=True, times=2)  # The first of these compiles.
    (solve,) = _costs(_SOLVE, shortest, one_core=True)
    (for_wins,) = _costs(f"{_SOLVE} --set reward=win", shortest, one_core=True)
    review, again = _costs(_REVIEW, shortest, one_core=True, times=2)
    played_out, played_out_again = _costs(_PLAYED_OUT, shortest, one_core=True, times=2)
    yield _cpu_row("solve", solve, "solve", solve)
    yield _cpu_row("solve for wins", for_wins, "solve", solve)
    yield _cpu_row("review of bigram", review, "solve", solve)
    yield _cpu_row("the same review again", again, "the first", review)
    yield _cpu_row("a review's start-up", start_up, "the first", review)
    yield _cpu_row("review of bigram, played out", played_out, "solve", solve)
    yield _cpu_row("the same review again, played out", played_out_again, "the first", played_out)
    for name, command, alone in [
        ("solve", _SOLVE, solve),
        ("solve for wins", f"{_SOLVE} --set reward=win", for_wins),
        ("review of bigram", _REVIEW, review),
    ]:
        (cost,) = _costs(command, shortest, one_core=False)
        label = _label(f"{name} on all cores", cost)
        yield label, cost.seconds, "s", cost.seconds / alone.seconds, "one core"


def _cpu_row(name: str, cost: Cost, versus: str, other: Cost) -> Row:
    ratio = cost.cpu_seconds / other.cpu_seconds
    return _label(name, cost), cost.cpu_seconds, "CPU s", ratio, versus


def _label(name: str, cost: Cost) -> str:
    return f"{name}, {cost.megabytes:.0f} MB" if cost.megabytes else name


def _costs(command: str, shortest: int, one_core: bool, times: int = 1) -> list[Cost]:
    """Of runs in turn, which share a cache that is empty at first."""
    arguments = [*command.split(), "--set", "split=all", "--set", f"length={shortest},32"]
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        shutil.copytree(records.SHIPPED / "equilibrium", Path(folder, "shipped", "equilibrium"))
        return [pool.submit(_run, arguments, Path(folder), one_core).result() for _ in range(times)]


def _run(arguments: list[str], folder: Path, one_core: bool) -> Cost:
    os.environ["GUESSGYM_CACHE"] = str(folder / "cache")
    if one_core:
        os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    records.SHIPPED = folder / "shipped"
    begun = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        cpu_seconds, megabytes = command_cost(arguments)
    return Cost(cpu_seconds, time.perf_counter() - begun, megabytes)
