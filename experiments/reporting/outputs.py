"""Writes a run's tables, charts and report into its folder."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..running.folder import RunFolder
from ..running.manifest import Manifest
from ..running.schedule import Schedule
from .charts import draw_together
from .curves import LearningCurves
from .page import ReportPage
from .results import compare_all
from .spreadsheets import Record, Spreadsheets, figures

REPORT = "report.html"
_ALL_CURVES = "charts/learning-curves.svg"


class Outputs:
    def __init__(
        self, schedule: Schedule, folder: RunFolder, manifest: Manifest, sweeps: list[Record]
    ) -> None:
        self.comparisons = compare_all(schedule, folder)
        self.curves = LearningCurves(self.comparisons, folder)
        charts = self.curves.charts()
        self.page = ReportPage(schedule, self.comparisons, folder, manifest, sweeps, charts)
        self.sheets = Spreadsheets(schedule, self.comparisons, folder)
        self._folder = folder
        self._was_finished = manifest.finished

    def write(self) -> None:
        """A finished run's files are left as they are, unless they have gone or been cut short."""
        folder, sheets = self._folder, self.sheets
        for name, records in self._tables().items():
            if self._is_wanted(name, len(records)):
                sheets.write_records(name, records)
        if self._is_wanted("episodes.csv", sum(row["episodes"] for row in sheets.results)):
            sheets.write_episodes("episodes.csv")
        for name, render in self._documents().items():
            if self._is_wanted(name):
                folder.save(folder.path / name, render().encode())
        chats, path = b"".join(sheets.transcripts()), folder.path / "transcripts.jsonl"
        if chats and not (self._hold_more and path.is_file()):
            folder.save(path, chats)

    @property
    def _hold_more(self) -> bool:
        """Whether the files that are there hold more than could be written now."""
        return self._was_finished and bool(self._folder.failures)

    def _tables(self) -> dict[str, list[Record]]:
        sheets = self.sheets
        always = {"results.csv": sheets.results, "differences.csv": list(sheets.differences())}
        if_any = {
            "figures.csv": list(figures(self.page.chapters)),
            "blunders.csv": list(sheets.blunders()),
            "sweeps.csv": self.page.sweeps,
            "curves.csv": self.curves.records(sheets),
        }
        return always | {name: records for name, records in if_any.items() if records}

    def _documents(self) -> dict[str, Callable[[], str]]:
        """What renders each chart, and last the report."""
        documents = dict(self.page.pictures)
        if len(overview := self.curves.overview()) > 1:
            documents[_ALL_CURVES] = partial(draw_together, overview)
        return documents | {REPORT: self.page.html}

    def _is_wanted(self, name: str, rows: int | None = None) -> bool:
        if not self._was_finished:
            return True
        return not self._hold_more and not _is_intact(self._folder.path / name, rows)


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
