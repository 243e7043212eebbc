"""Runs an experiment into a folder: finishes what is missing there, then writes the results."""

import csv
import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..agents.config_files import bundled_names
from ..agents.loading.consent import consenting
from ..envs.errors import GuessGymError, GuessGymWarning, whole_number
from ..envs.progress import Report
from .config import BUNDLED, load_experiment
from .reporting.page import Chapter, ReportPage
from .reporting.results import compare_all
from .reporting.spreadsheets import Spreadsheets, figures
from .reporting.tables import masked_notices
from .running.cell_files import is_sound
from .running.cells import Cell
from .running.cluster import connect
from .running.entrants import Attached, Attachment, Served, Untrained
from .running.folder import RunFolder
from .running.manifest import Manifest
from .running.schedule import Schedule
from .running.trainings import read_trained, sweep_results
from .running.workers import Executor, Task, run_locally

REPORT = "report.html"
ERRORS = "errors.log"
REPLIES = "replies.sqlite"
_MOST_JOBS = 1024


@dataclass(frozen=True)
class Run:
    """What `run_experiment` did."""

    folder: Path
    results: list[dict[str, Any]] = field(repr=False)
    """The rows of results.csv, with None for an empty cell."""
    failures: list[str]
    """A line for each cell that failed. The next run in this folder tries them again."""
    reused: int
    """How many cells an earlier run had saved."""
    played: int
    _chapters: list[Chapter] = field(repr=False)


def run_experiment(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    allow_code: bool = False,
    progress: Report | None = None,
    model: Mapping[str, Any] | None = None,
) -> Run:
    """Run a config (a bundled one's name, a path or a dictionary) in the folder `out`.

    Cells go to `jobs` local processes (-1 for one a core), or to the workers of the Dask
    `scheduler`. `allow_code` lets the config run the Python files and .zip models that it names,
    and call its servers. `model` changes keys of its language model, such as `base_url`.
    `progress` gets the cells done and their total. Failed cells raise nothing: see `failures`.
    """
    jobs = _job_count(jobs, scheduler)
    with consenting(allow_code), ExitStack() as stack:
        experiment, folder = load_experiment(config), RunFolder(Path(out))
        saved = folder.saved_manifest()
        if saved and config in bundled_names(BUNDLED):
            experiment = saved.as_begun(experiment)
        schedule = Schedule(experiment.with_model(model) if model else experiment, saved)
        execute: Executor = partial(run_locally, jobs=jobs)
        if scheduler is not None:
            execute = stack.enter_context(connect(scheduler)).run
        manifest = stack.enter_context(folder.claimed(schedule))
        work = _Work(schedule, folder, execute, progress or (lambda done, total: None))
        reused = work.done
        work.train(keep_checkpoints=scheduler is None)
        work.play()
        comparisons = compare_all(schedule, folder)
        page = ReportPage(schedule, comparisons, folder, manifest, work.sweeps)
        sheets = Spreadsheets(schedule, comparisons, folder)
        _write_outputs(folder, manifest, page, sheets)
    for notice in masked_notices(comparisons):
        warnings.warn(notice, GuessGymWarning, stacklevel=2)
    failures = list(dict.fromkeys(folder.failures.values()))
    return Run(folder.path, sheets.results, failures, reused, work.done - reused, page.chapters)


def _job_count(jobs: int, scheduler: str | None) -> int:
    if scheduler is not None and jobs != 1:
        raise GuessGymError("give either jobs or a scheduler, not both")
    if jobs == -1:
        from joblib import cpu_count

        return int(cpu_count())
    return whole_number("jobs", jobs, 1, _MOST_JOBS)


class _Work:
    def __init__(
        self, schedule: Schedule, folder: RunFolder, execute: Executor, progress: Report
    ) -> None:
        self._schedule, self._folder = schedule, folder
        self._execute, self._progress = execute, progress
        tasks: list[Task] = [*schedule.trainings, *schedule.cells]
        # A damaged cell counts as missing, and is played again.
        self._missing = {task.key for task in tasks if not is_sound(folder.cell(task.key))}
        self._total = len(tasks)
        self._policies: dict[str, Attached] = {}
        self._notices: set[str] = set()
        self.done = self._total - len(self._missing)
        self.sweeps: list[dict[str, Any]] = []
        (folder.path / ERRORS).unlink(missing_ok=True)

    def train(self, keep_checkpoints: bool) -> None:
        folder, trainings = self._folder, self._schedule.trainings
        if keep_checkpoints:
            trainings = [replace(t, workspace=folder.workspace(t.key)) for t in trainings]
        self._do(trainings, self._execute)
        trained = [training for training in trainings if training.key not in folder.failures]
        # A sweep that lost a training has nothing fair to choose from.
        waiting = {t.contender for t in trainings if t.swept and t.key in folder.failures}
        sweeps = [t for t in trained if t.swept and t.contender not in waiting]
        self.sweeps = sweep_results(sweeps, folder.cell)
        chosen = {row["setting"] for row in self.sweeps if row["chosen"]}
        for training in trained:
            content, path = read_trained(folder.cell(training.key)), folder.policy(training.key)
            folder.save(path, content)
            if not training.swept or training.label in chosen:
                file = Attachment.of(str(path.absolute()), content)
                policy = Attached(file.path, (file,))
                self._policies[f"{training.contender} {training.seed}"] = policy
        folder.drop_checkpoints(training.key for training in trained)

    def play(self) -> None:
        cells = [self._with_policies(cell) for cell in self._schedule.cells]
        self._do([cell for cell in cells if not isinstance(cell.agent, Served)], self._execute)
        # Here, one by one: the key stays on this machine, and the limit on requests holds.
        served = [
            replace(cell, agent=replace(cell.agent, replies=self._folder.path / REPLIES))
            for cell in cells
            if isinstance(cell.agent, Served)
        ]
        self._do(served, partial(run_locally, jobs=1))

    def _with_policies(self, cell: Cell) -> Cell:
        def trained(side: Any) -> Any:
            return self._policies.get(side.name, side) if isinstance(side, Untrained) else side

        return replace(cell, agent=trained(cell.agent), rival=trained(cell.rival))

    def _do(self, tasks: Sequence[Task], execute: Executor) -> None:
        missing = {task.key: task for task in tasks if task.key in self._missing}
        if not missing:
            return
        self._progress(self.done, self._total)
        errors = {}
        for outcome in execute(list(missing.values())):
            if outcome.content is None:
                errors[outcome.key] = f"{missing[outcome.key].title}: {outcome.error}"
                with (self._folder.path / ERRORS).open("a", encoding="utf-8") as log:
                    print(errors[outcome.key], outcome.details, sep="\n", file=log)
            else:
                self._folder.save(self._folder.cell(outcome.key), outcome.content)
            for notice in sorted(set(outcome.notices) - self._notices):
                self._notices.add(notice)
                warnings.warn(f"{missing[outcome.key].title}: {notice}", GuessGymWarning, 4)
            self.done += 1
            self._progress(self.done, self._total)
        self._folder.failures |= dict(sorted(errors.items()))


def _write_outputs(
    folder: RunFolder, manifest: Manifest, page: ReportPage, sheets: Spreadsheets
) -> None:
    """A finished run's files are left as they are, unless they have gone or been cut short."""
    kept = manifest.finished and bool(folder.failures)  # They hold more than could be written now.

    def wanted(name: str, rows: int | None = None) -> bool:
        return not manifest.finished or not (kept or _is_intact(folder.path / name, rows))

    tables = {"results.csv": sheets.results, "differences.csv": list(sheets.differences())}
    if_any = {
        "figures.csv": list(figures(page.chapters)),
        "blunders.csv": list(sheets.blunders()),
        "sweeps.csv": page.sweeps,
    }
    for name, records in (tables | {n: rows for n, rows in if_any.items() if rows}).items():
        if wanted(name, len(records)):
            sheets.write_records(name, records)
    if wanted("episodes.csv", sum(row["episodes"] for row in sheets.results)):
        sheets.write_episodes("episodes.csv")
    for name, text in (page.pictures | {REPORT: page.html}).items():
        if wanted(name):
            folder.save(folder.path / name, text().encode())
    chats, path = b"".join(sheets.transcripts()), folder.path / "transcripts.jsonl"
    if chats and not (kept and path.is_file()):
        folder.save(path, chats)
    if not manifest.finished and not folder.failures:
        folder.write_manifest(manifest.model_copy(update={"finished": True}))


def _is_intact(path: Path, rows: int | None) -> bool:
    """Whether a table has its rows, or a page or chart its end."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if any(b"\0" * 8 in block for block in iter(partial(file.read, 2**20), b"")):
            return False
        file.seek(max(file.tell() - 16, 0))
        end = file.read()
    if rows is None:
        return f"</{path.suffix[1:]}>".encode() in end
    with path.open(encoding="latin-1", newline="") as text:
        return end.endswith(b"\n") and sum(1 for _ in csv.reader(text)) > rows
