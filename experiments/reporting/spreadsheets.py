"""The CSV files of a run. Users' text stays text when a spreadsheet opens them."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any

from ...agents.language.model import usage
from ...baselines.scoring import REGRET
from ...envs.storage import atomic_file
from ..config import split_of
from ..intervals import Estimate
from ..running.cell_files import read_cases, read_played
from ..running.entrants import Bound
from ..running.folder import RunFolder
from ..running.schedule import Point, Schedule
from .entries import argument_text
from .page import Chapter
from .results import Comparison, Result, inexact_share

Record = dict[str, Any]

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_DIGITS = 6


class Spreadsheets:
    def __init__(
        self, schedule: Schedule, comparisons: list[Comparison], folder: RunFolder
    ) -> None:
        self._points, self._comparisons, self._folder = schedule.points, comparisons, folder
        self._players = [(each, result) for each in comparisons for result in each.players]
        names = (name for point in schedule.points for name in point.study.env | point.place)
        self._settings = [name for name in dict.fromkeys(names) if name != "opponent"]
        scorings = [point.scoring for point in schedule.points]
        self._figures = list(dict.fromkeys(name for each in scorings for name in each.figures()))
        self._scores = list(dict.fromkeys(each.engine.game.score for each in scorings))
        self._opposed = any(point.opponent for point in schedule.points)
        self._published = any(study.published for study in schedule.config.study)
        self._regret = any(study.regret for study in schedule.config.study)
        self._served = any(agent.model for agent in schedule.config.agents.values())
        texts = [setup.names for setup in {scoring.setup for scoring in scorings}]
        config = schedule.config.model_dump(mode="json")
        self._ascii = json.dumps([texts, config], ensure_ascii=False).isascii()
        self._lacking = any(each.why_no_interval(result.agent) for each, result in self._players)
        self.results = [self._result(each, result) for each, result in self._players]

    def _result(self, comparison: Comparison, result: Result) -> Record:
        reference, gap = comparison.reference, comparison.gap(result.agent)
        standard = reference.figures[comparison.measure] if reference else None
        record = self.place(comparison.point, result.agent)
        record |= {"episodes": result.episodes, "policies": result.policies}
        record |= {"exact": not result.basis, "interval_over": result.basis or None}
        if self._lacking:
            record["no_interval"] = "; ".join(comparison.why_no_interval(result.agent)) or None
        for name in self._figures:
            record |= _columns(name, result.figures.get(name))
        record |= {
            "measure": comparison.measure,
            "reference": comparison.point.reference,
            "reference_kind": comparison.reference_kind,
            **_columns("reference_value", standard),
            **_columns("gap", gap.estimate if gap else None),
            "gap_exact": gap and gap.estimate.exact,
            **({"published": result.published} if self._published else {}),
            "seen_test_words": result.seen_test_words,
            **_columns("behind", comparison.behind(result.agent)),
        }
        if self._served:
            used = usage(result.transcripts)
            record |= used if result.transcripts else dict.fromkeys(used)
        record["masked_moves"] = result.masked_moves
        if self._regret:
            record |= _columns(REGRET, regret := result.figures.get(REGRET))
            record["inexact_share"] = regret and round(inexact_share(result.cells), _DIGITS)
            record["gap_by_regret"] = gap and gap.by_regret
        return record

    def transcripts(self) -> Iterator[bytes]:
        """JSON Lines, a language model's game a line, in the order of episodes.csv."""
        for each, result in self._players:
            for game in result.transcripts:
                turns = {"turns": [exchange._asdict() for exchange in game]}
                yield json.dumps(self.place(each.point, result.agent) | turns).encode() + b"\n"

    def differences(self) -> Iterator[Record]:
        gaps = (gap for each in self._comparisons for gap in each.differences.values())
        lacking = any(gap.estimate.why_none for gap in gaps)
        for each in self._comparisons:
            for one, other in combinations([result.agent for result in each.players], 2):
                estimate, by_regret = each.differences[one, other]
                record = self.place(each.point, one) | {"other": other, "measure": each.measure}
                record |= {"exact": estimate.exact, **_columns("difference", estimate)}
                record |= {"no_interval": estimate.why_none or None} if lacking else {}
                yield record | ({"by_regret": by_regret} if self._regret else {})

    def blunders(self) -> Iterator[Record]:
        found = [
            (self.place(each.point, result.agent), blunder)
            for each, result in self._players
            for blunder in result.cells[0].blunders
        ]
        explained = any(blunder.card for _, blunder in found)
        for place, blunder in found:
            record = place | asdict(blunder)
            del record["card"]
            yield record | ({"why": blunder.shown().why} if explained else {})

    def write_records(self, name: str, records: Sequence[Record]) -> None:
        header = records[0] if records else self.place(self._points[0], "")
        rows = [list(header), *([*map(_cell, record.values())] for record in records)]
        _write(self._folder.path / name, rows, self._ascii and str(rows).isascii())

    def write_episodes(self, name: str) -> None:
        _write(self._folder.path / name, self._episodes(), self._ascii)

    def _episodes(self) -> Iterator[list[Any]]:
        """The header comes first."""
        place = self.place(self._points[0], "")
        loaded = [point.scoring.engine.loaded_arguments() for point in self._points]
        splits = any(split_of(given) is not None for given in loaded)
        splits |= any(point.study.split_seeds for point in self._points)
        start = list(dict.fromkeys([*place, "policy", *["split_seed"] * splits, "seed"]))
        weighted = any(map(_is_weighted, self._points))
        end = [*self._scores, *["weight"] * weighted, *["regret"] * self._regret]
        yield [*start, "episode", "case", "won", *end]
        for point, given in zip(self._points, loaded, strict=True):
            for cell in (cell for row in point.rows for cell in row.cells):
                if cell.key not in self._folder.failures and not isinstance(cell.agent, Bound):
                    split = split_of({**given, **cell.arguments})
                    repeat = {"policy": cell.policy, "split_seed": split, "seed": cell.seed}
                    known = self.place(point, cell.name) | repeat
                    first = [_cell(known[name]) for name in start]
                    yield from _episode_rows(first, self._folder.cell(cell.key), end)

    def place(self, point: Point, agent: str) -> Record:
        given = point.study.env | point.place
        settings = {name: given.get(name) for name in self._settings}
        for name, value in settings.items():
            if isinstance(value, list | dict):
                settings[name] = argument_text(point, name)
        who = {"study": point.study.name, "game": point.study.game, "agent": agent}
        return who | ({"opponent": point.opponent} if self._opposed else {}) | settings


def _write(path: Path, rows: Iterable[Iterable[Any]], is_ascii: bool) -> None:
    """A row at a time, since the episodes need not fit in memory."""
    with atomic_file(path) as file:
        # Excel reads UTF-8 only after a byte order mark, which some other readers trip on.
        text = io.TextIOWrapper(file, "utf-8" if is_ascii else "utf-8-sig", newline="")
        csv.writer(text).writerows(rows)
        text.detach()


def figures(chapters: Iterable[Chapter]) -> Iterator[Record]:
    """Those of the report's tables and charts."""
    for chapter in chapters:
        found = [
            (table.title, "", row.agent, "", column, entry.estimate)
            for table in (*chapter.summaries, *chapter.tables, *chapter.details)
            for row in table.rows
            for column, entry in zip(table.columns, row.entries, strict=False)
            if entry.estimate
        ]
        found += [
            (chart.caption, file, line.agent, line.variant, x, estimate)
            for file, chart in (chapter.charts | chapter.curves).items()
            for line in chart.lines
            for x, estimate in line.points.items()
        ]
        for *where, estimate in found:
            keys = dict(zip(("title", "chart", "agent", "variant", "column"), where, strict=True))
            numbers = _columns("value", estimate) | {"exact": estimate.exact}
            yield {"study": chapter.name} | keys | numbers


def _is_weighted(point: Point) -> bool:
    """The hardest words are found only in play, so the point's own engine does not show them."""
    uneven = bool(point.study.hardest) or point.scoring.engine.case_weights() is not None
    return uneven and not point.study.episodes


def _episode_rows(start: list[Any], path: Path, names: list[str]) -> Iterator[list[Any]]:
    played, done = read_played(path), 0
    kept = {played.facts.score: played.scores, "weight": played.weights, "regret": played.regrets}
    columns = [played.won.view("u1"), *map(kept.get, names)]
    for cases in read_cases(path):
        part = slice(done, done + len(cases))
        lists = ([""] * len(cases) if each is None else each[part].tolist() for each in columns)
        for number, row in enumerate(zip(map(_cell, cases), *lists, strict=True), done):
            yield [*start, number, *row]
        done = part.stop


def _columns(name: str, estimate: Estimate | None) -> Record:
    names = name, f"{name}_low", f"{name}_high"
    numbers = estimate[:3] if estimate else [math.nan] * 3
    # Adding zero drops the sign of a zero.
    rounded = (None if math.isnan(n) else round(n, _DIGITS) + 0.0 for n in numbers)
    return dict(zip(names, rounded, strict=True))


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
