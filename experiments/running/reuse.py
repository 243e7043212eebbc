"""Decides which saved cells still stand, and discards the others before a run goes on."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ...agents.loading.reads import digest_of
from ...envs.errors import GuessGymWarning
from .cell_files import is_sound
from .cell_reads import CellReads
from .cells import Cell
from .curves import Curve
from .folder import RunFolder
from .manifest import FIRST_REVISION, Manifest
from .schedule import Schedule, Work
from .trainings import Training, holds_rounds

Reasons = dict[str, str]
"""By a task's key, why what was saved of it no longer stands."""


def discard_outdated(schedule: Schedule, folder: RunFolder, manifest: Manifest) -> Manifest:
    """Gives the manifest to go on with. A finished run answers only to the user's own files."""
    saved, missing = list[Work](), list[Work]()
    for task in schedule.tasks:
        (saved if is_sound(folder.cell(task.key)) else missing).append(task)
    reasons = _changed_files(saved, schedule, folder, manifest)
    reasons |= _with_the_same_code(saved, reasons)
    reasons |= _made_by_the_script(saved)
    if manifest.finished and not (missing or reasons or manifest.lacks_references):
        return manifest
    reasons |= _changed_players(schedule, manifest)
    reasons |= _unrecorded(saved, folder, manifest)
    reasons |= _after_trainings(schedule, folder, {task.key for task in saved} - reasons.keys())
    _announce(reasons[task.key] for task in saved if task.key in reasons)
    # In this order, a kill at any point leaves no old cell under a manifest that vouches for it.
    if reasons or any(task.runs_code for task in missing):  # The results may come out otherwise.
        manifest = manifest.model_copy(update={"finished": False})
        folder.write_manifest(manifest)
    folder.discard(reasons)
    manifest = manifest.going_on_as(schedule.manifest())
    folder.write_manifest(manifest)
    return manifest


def changed_meanwhile(schedule: Schedule, folder: RunFolder) -> Reasons:
    """The cells that read a file before it was changed, where other cells read it after."""
    played = [t for t in schedule.tasks if t.runs_code and t.key not in folder.failures]
    records = {t.key: reads for t in played if (reads := CellReads.saved_in(folder.cell(t.key)))}
    versions = defaultdict(set)
    for reads in records.values():
        for path, digest in reads.digests.items():
            versions[path].add(digest)
    # What the players themselves write to is meant to change, as are the names in its folder.
    written = {Path(path) for reads in records.values() for path in reads.written}
    written |= {path.parent for path in written}
    reasons: Reasons = {}
    for path, digests in versions.items():
        if len(digests) > 1 and Path(path) not in written:
            now = digest_of(schedule.inputs.place(path))
            early = [key for key, reads in records.items() if reads.digests.get(path, now) != now]
            reasons |= dict.fromkeys(early, f"{path} changed during the run")
    return reasons


def _announce(reasons: Iterable[str]) -> None:
    for reason, count in Counter(reasons).items():
        cells = "1 cell is" if count == 1 else f"{count:,} cells are"
        warnings.warn(f"{reason}, so {cells} played again", GuessGymWarning, stacklevel=4)


def _changed_files(
    saved: list[Work], schedule: Schedule, folder: RunFolder, manifest: Manifest
) -> Reasons:
    inputs, reasons = schedule.inputs, {}
    digest_now = cache(lambda path: digest_of(inputs.place(path)))
    for task in saved:
        reads = CellReads.saved_in(folder.cell(task.key)) if task.runs_code else None
        if reads is None:
            if task.runs_code and manifest.records_reads:
                reasons[task.key] = "the record of what was read is damaged"
            continue
        attached = [inputs.relative(file.path) for side in task.attached for file in side.files]
        for path in [*reads.digests, *attached]:
            if reads.digests.get(path) != digest_now(path):
                reasons[task.key] = f"{path} has changed"
                break
    return reasons


def _with_the_same_code(saved: list[Work], reasons: Reasons) -> Reasons:
    """A library may keep what one cell read, and the next cell then uses it unseen."""
    sides = [(task.key, side.name) for task in saved for side in task.attached if side.runs_code]
    by_code = {code: reasons[key] for key, code in sides if key in reasons}
    return {key: by_code[code] for key, code in sides if code in by_code}


def _made_by_the_script(saved: list[Work]) -> Reasons:
    """Such an agent may depend on anything that the script did, so no file vouches for it."""
    reasons = {}
    for cell in (task for task in saved if isinstance(task, Cell)):
        for side in cell.sides:
            factory = cell.game.added_agents.get(side.name)
            if factory is not None and not _is_importable(factory):
                reasons[cell.key] = f"{side.name} is not a class or function of a module"
    return reasons


def _is_importable(factory: object) -> bool:
    if isinstance(factory, str):
        return not factory.startswith("__main__:")
    name = getattr(factory, "__qualname__", "<nameless>")
    return factory.__module__ != "__main__" and "<" not in name


def _unrecorded(saved: list[Work], folder: RunFolder, manifest: Manifest) -> Reasons:
    """Cells of which an earlier release did not note enough to tell."""
    reasons = {}
    for task in saved:
        if manifest.version == 1 and isinstance(task, Cell):
            reasons[task.key] = "release 0.1 did not record which reference played"
        elif task.runs_code and CellReads.saved_in(folder.cell(task.key)) is None:
            reasons[task.key] = "an earlier release did not record which files your code read"
    return reasons


def _changed_players(schedule: Schedule, manifest: Manifest) -> Reasons:
    return {
        task.key: f"{player} has changed since this run began"
        for task in schedule.tasks
        for player, revision in task.revisions.items()
        if manifest.players.get(player, FIRST_REVISION) != revision
    }


def _after_trainings(schedule: Schedule, folder: RunFolder, standing: set[str]) -> Reasons:
    """A policy that is trained again may differ, and a curve needs rounds that may be gone."""
    reasons: Reasons = {}
    while True:
        kept, found = standing - reasons.keys(), {}
        for task in schedule.tasks:
            if isinstance(task, Training):
                continue
            if task.key in kept and not kept.issuperset(task.trainings):
                found[task.key] = "a policy is trained again"
            if task.key not in kept and isinstance(task, Curve):
                trained = kept.intersection(task.own_trainings)
                spent = [key for key in trained if not holds_rounds(folder.cell(key))]
                found |= dict.fromkeys(spent, "a learning curve needs its training's rounds")
        if not found:
            return reasons
        reasons |= found
