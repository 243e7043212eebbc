"""What all commands share: the command groups, common options, tables and progress."""

import json
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from .. import __version__
from ..envs.errors import GuessGymError, printable, quoted
from ..envs.progress import Report

if TYPE_CHECKING:
    from ..envs.core.spec import GameSpec

app = typer.Typer(
    help="Deduction games: environments, baselines and exact optima.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
solve = typer.Typer(help="Compute a game's exact optimum.", no_args_is_help=True)
app.add_typer(solve, name="solve")


@app.callback(invoke_without_command=True)
def _show_version(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        say(f"guessgym {__version__}")
        raise typer.Exit


GameArgument = Annotated[str, typer.Argument(help="A name from guessgym list.")]
AllowCodeOption = Annotated[
    bool,
    typer.Option("--allow-code", help="Allow the Python files, .zip models and servers named."),
]
EpisodesOption = Annotated[
    int | None, typer.Option(help="Draw this many games; by default every case is played once.")
]
WrapperOption = Annotated[
    list[str] | None,
    typer.Option("--wrapper", help="One that the agent was trained under; innermost first."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
SampleOption = Annotated[
    bool, typer.Option("--sample", help="Players that have chances play by them, on both sides.")
]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same games.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="An environment argument, as in lives=none."),
]

# Wide enough that a table sent to a file or a pipe is never squeezed.
_UNLIMITED_WIDTH = 400
_SECONDS_BETWEEN_LINES = 10.0
# Searches appear from timers of their own, in any order.
_BARS_LOCK = threading.Lock()


def parse_settings(assignments: Iterable[str] | None) -> dict[str, Any]:
    settings = {}
    for assignment in assignments or ():
        name, equals, text = assignment.partition("=")
        if not equals or not name.strip():
            raise GuessGymError(f"--set takes NAME=VALUE, not {quoted(assignment)}")
        settings[name.strip()] = _parse_value(text.strip())
    return settings


def game_arguments(assignments: Iterable[str] | None, game: "GameSpec") -> dict[str, Any]:
    """Only the game's own, so that none can reach a function's other parameters."""
    arguments = parse_settings(assignments)
    game.part("engine").check_names(arguments)
    return arguments


def _parse_value(text: str) -> Any:
    constants = {"none": None, "true": True, "false": False}
    if text.lower() in constants:
        return constants[text.lower()]
    for candidate in (text, f"[{text.strip('()')}]"):
        try:
            return json.loads(candidate) if text else text
        except (ValueError, RecursionError):
            continue
    return text


def say(text: object = "") -> None:
    print(printable(text), flush=True)


def notify(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2))


def print_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1
) -> None:
    """The first `labels` columns are set left, and the figures after them right."""
    table = Table(box=box.SIMPLE_HEAD, show_header=any(columns))
    for index, column in enumerate(columns):
        justify: Any = "left" if index < labels else "right"
        table.add_column(Text(printable(column)), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)
    console.print(Text(printable(title), style="bold"))
    console.print(table)


def progress(label: str) -> AbstractContextManager[Report]:
    """Gives `report(done, total)`: a bar on a terminal, and lines in a log."""
    return _bar(label) if sys.stderr.isatty() else _logged(label)


class _Log:
    """Has a line when the work first moves, and then each tenth of it and each ten seconds."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._latest = "working"
        self._stage: tuple[bool, int] | None = None
        self.ended = threading.Event()

    def report(self, done: int, total: int) -> None:
        self._latest = f"{done:,} of {total:,}"
        stage = done > 0, 10 * done // max(total, 1)
        if stage != self._stage:
            self._stage = stage
            notify(f"{self._label}: {self._latest}")

    def keep_time(self) -> None:
        begun = time.monotonic()
        while not self.ended.wait(_SECONDS_BETWEEN_LINES):
            notify(f"{self._label}: {self._latest} after {time.monotonic() - begun:.0f} s")


@contextmanager
def _logged(label: str) -> Iterator[Report]:
    log = _Log(label)
    threading.Thread(target=log.keep_time, daemon=True).start()
    try:
        yield log.report
    finally:
        log.ended.set()


@contextmanager
def _bar(label: str) -> Iterator[Report]:
    """A search inside a longer job gets a line under that job's bar."""
    bars = _bars()
    with _BARS_LOCK:
        task = bars.add_task(printable(label), total=None)
        bars.start()
    try:
        yield lambda done, total: bars.update(task, completed=done, total=total)
    finally:
        with _BARS_LOCK:
            if len(bars.task_ids) == 1:
                bars.stop()
            bars.remove_task(task)


@cache
def _bars() -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    return Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True))
