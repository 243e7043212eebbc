"""Runs an experiment into a folder: finishes what is missing there, then writes the results."""

import os
import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..agents.config_files import bundled_names
from ..agents.loading.consent import consenting
from ..envs.errors import GuessGymError, GuessGymWarning, whole_number
from ..envs.progress import Report
from .config import BUNDLED, load_experiment
from .reporting.outputs import Outputs
from .reporting.page import Chapter
from .reporting.tables import masked_notices
from .running.cluster import connect
from .running.folder import RunFolder
from .running.reuse import discard_outdated
from .running.schedule import Schedule
from .running.work import Foreman
from .running.workers import Executor, run_locally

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
    _curve_seconds: float = field(repr=False)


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
        if model:
            experiment = experiment.with_model(model)
        schedule = Schedule(experiment, folder.path, saved)
        execute: Executor = partial(run_locally, jobs=jobs)
        if scheduler is not None:
            execute = stack.enter_context(connect(scheduler)).run
        manifest = stack.enter_context(folder.claimed(schedule))
        manifest = discard_outdated(schedule, folder, manifest)
        work = Foreman(schedule, folder, execute, progress or (lambda done, total: None))
        reused = work.done
        work.check_servers()
        work.train(keep_checkpoints=scheduler is None)
        work.play()
        work.score_curves()
        work.reject_mixtures()
        outputs = Outputs(schedule, folder, manifest, work.sweeps)
        outputs.write()
        if not manifest.finished and not folder.failures:
            folder.write_manifest(manifest.model_copy(update={"finished": True}))
    for notice in masked_notices(outputs.comparisons):
        warnings.warn(notice, GuessGymWarning, stacklevel=2)
    return Run(
        folder=folder.path,
        results=outputs.sheets.results,
        failures=list(dict.fromkeys(folder.failures.values())),
        reused=reused,
        played=work.done - reused,
        _chapters=outputs.page.chapters,
        _curve_seconds=outputs.curves.cost_seconds,
    )


def _job_count(jobs: int, scheduler: str | None) -> int:
    if scheduler is not None and jobs != 1:
        raise GuessGymError("give either jobs or a scheduler, not both")
    if jobs == -1:
        from joblib import cpu_count

        return int(cpu_count())
    return whole_number("jobs", jobs, 1, _MOST_JOBS)
