"""Does the tasks that a run's folder lacks, and saves each as it ends."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ...agents.language.server import refuse_aliases
from ...envs.errors import GuessGymWarning
from ...envs.progress import Report
from .attachments import Attachment
from .cell_files import is_sound
from .cell_reads import CellReads
from .cells import Cell
from .curves import Curve, Round
from .entrants import Attached, Served, Untrained
from .folder import RunFolder
from .reuse import changed_meanwhile
from .schedule import Schedule, Work
from .trainings import (
    Training,
    holds_rounds,
    read_rounds,
    read_trained,
    sweep_results,
    without_rounds,
)
from .workers import Executor, Outcome, run_locally

ERRORS = "errors.log"
REPLIES = "replies.sqlite"


class Foreman:
    def __init__(
        self, schedule: Schedule, folder: RunFolder, execute: Executor, progress: Report
    ) -> None:
        self._schedule = schedule
        self._folder = folder
        self._execute = execute
        self._progress = progress
        # A damaged cell counts as missing, and is played again.
        self._missing = {t.key for t in schedule.tasks if not is_sound(folder.cell(t.key))}
        self._total = len(schedule.tasks)
        self._chosen: dict[str, Training] = {}
        """By the name of the entrant that stood for it."""
        self._policies: dict[str, Attached] = {}
        self._notices: set[str] = set()
        self.done = self._total - len(self._missing)
        self.sweeps: list[dict[str, Any]] = []
        (folder.path / ERRORS).unlink(missing_ok=True)

    def check_servers(self) -> None:
        """A finished run opens without them."""
        cells = [cell for cell in self._schedule.cells if isinstance(cell.agent, Served)]
        if any(cell.key in self._missing for cell in cells):
            models = {cell.name: cell.agent for cell in cells if isinstance(cell.agent, Served)}
            refuse_aliases(model.server() for model in models.values())

    def train(self, keep_checkpoints: bool) -> None:
        folder, trainings = self._folder, self._schedule.trainings
        if keep_checkpoints:
            trainings = [replace(t, workspace=folder.workspace(t.key)) for t in trainings]
        self._do(trainings, self._execute)
        trained = [training for training in trainings if training.key not in folder.failures]
        # A sweep that lost a training has nothing fair to choose from.
        waiting = {t.contender for t in trainings if t.swept and t.key in folder.failures}
        swept = [t for t in trained if t.swept and t.contender not in waiting]
        self.sweeps = sweep_results(swept, folder.cell)
        best_settings = {row["setting"] for row in self.sweeps if row["chosen"]}
        for training in trained:
            path = folder.policy(training.key).absolute()
            content = read_trained(folder.cell(training.key))
            folder.save(path, content)
            if not training.swept or training.label in best_settings:
                name = f"{training.contender} {training.seed}"
                self._chosen[name] = training
                self._policies[name] = _policy(str(path), content)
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

    def score_curves(self) -> None:
        """The policies of the rounds are deleted once no curve needs them."""
        folder = self._folder
        curves = [curve for curve in self._schedule.curves if curve.key in self._missing]
        names = {curve.cell.agent.name for curve in curves if curve.own_trainings}
        rounds = {name: self._rounds_of(self._chosen[name]) for name in names & self._chosen.keys()}
        self._do([self._with_rounds(curve, rounds) for curve in curves], self._execute)
        unfinished = [curve for curve in curves if curve.key in folder.failures]
        needed = {key for curve in unfinished for key in curve.own_trainings}
        for key in (training.key for training in self._schedule.trainings):
            if key not in needed and key not in folder.failures and holds_rounds(folder.cell(key)):
                folder.save(folder.cell(key), without_rounds(folder.cell(key)))

    def reject_mixtures(self) -> None:
        """No table may mix scores from before and after a change to a file."""
        reasons = changed_meanwhile(self._schedule, self._folder)
        for task in self._schedule.tasks:
            if task.key in reasons:
                self._folder.failures[task.key] = self._logged(task, reasons[task.key])

    def _with_policies(self, cell: Cell) -> Cell:
        def trained(side: Any) -> Any:
            return self._policies.get(side.name, side) if isinstance(side, Untrained) else side

        return replace(cell, agent=trained(cell.agent), rival=trained(cell.rival))

    def _with_rounds(self, curve: Curve, rounds: dict[str, tuple[Round, ...]]) -> Curve:
        own = rounds.get(curve.cell.agent.name, curve.rounds)
        return replace(curve, cell=self._with_policies(curve.cell), rounds=own)

    def _rounds_of(self, training: Training) -> tuple[Round, ...]:
        """Their files are only ever copies, on the worker that scores them."""
        rounds = []
        for steps, cpu_seconds, content in read_rounds(self._folder.cell(training.key)):
            path = self._folder.policy(f"{training.key}-{steps}").absolute()
            rounds.append(Round(steps, cpu_seconds, _policy(str(path), content)))
        return tuple(rounds)

    def _do(self, tasks: Sequence[Work], execute: Executor) -> None:
        missing = {task.key: task for task in tasks if task.key in self._missing}
        if not missing:
            return
        self._progress(self.done, self._total)
        errors = {}
        for outcome in execute(list(missing.values())):
            task = missing[outcome.key]
            if outcome.content is None:
                errors[task.key] = self._logged(task, outcome.error, outcome.details)
            else:
                self._save(task, outcome.content, outcome)
            for notice in sorted(set(outcome.notices) - self._notices):
                self._notices.add(notice)
                warnings.warn(f"{task.title}: {notice}", GuessGymWarning, stacklevel=4)
            self.done += 1
            self._progress(self.done, self._total)
        self._folder.failures |= dict(sorted(errors.items()))

    def _save(self, task: Work, content: bytes, outcome: Outcome) -> None:
        if outcome.reads:
            reads = CellReads.of(outcome.reads, task.attached, self._schedule.inputs)
            content = reads.added_to(content)
        self._folder.save(self._folder.cell(task.key), content)

    def _logged(self, task: Work, error: str, details: str = "") -> str:
        line = f"{task.title}: {error}"
        with (self._folder.path / ERRORS).open("a", encoding="utf-8") as log:
            print(line, details, sep="\n", file=log)
        return line


def _policy(path: str, content: bytes) -> Attached:
    return Attached(path, (Attachment.of(path, content),))
