"""The CSV files of a run. Users' text stays text when a spreadsheet opens them."""

import csv
import io
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ...agents.language.model import usage
from ...envs.storage import atomic_file
from ..intervals import Estimate
from ..running.cell_files import read_cases, read_played
from ..running.entrants import Bound
from ..running.folder import RunFolder
from ..running.plan import Plan, Point
from .results import Comparison
from .tables import setting_text

Record = dict[str, Any]

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_DIGITS = 6
# Every run has these columns, since readers rely on them. Other games' figures follow.
_SCORES = ("mistakes", "questions")
_FIGURES: tuple[str, ...] = ("win_rate", "mean_mistakes", "mean_questions", "win_rate_6_lives")
_FIGURES += ("win_rate_moving_first", "win_rate_moving_second")


class Spreadsheets:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        names = (name for study in plan.config.study for name in study.env | study.grid)
        self._settings = [name for name in dict.fromkeys(names) if name != "opponent"]
        scorings = [point.scoring for point in plan.points]
        self._figures = list(dict.fromkeys(chain(_FIGURES, *(s.figures() for s in scorings))))
        self._scores = list(dict.fromkeys([*_SCORES, *(s.engine.game.score for s in scorings)]))
        texts = [setup.names for setup in {scoring.setup for scoring in scorings}]
        config = plan.config.model_dump(mode="json")
        # Excel reads UTF-8 only after a byte order mark, which some other readers trip on.
        plain = json.dumps([texts, config], ensure_ascii=False).isascii()
        self._encoding = "utf-8" if plain else "utf-8-sig"

    def results(self, comparisons: Iterable[Comparison]) -> list[Record]:
        records = []
        for comparison in comparisons:
            reference = comparison.reference
            standard = reference.figures[comparison.measure] if reference else None
            for result in comparison.players:
                record = self._place(comparison.point, result.agent)
                record |= {"episodes": result.episodes, "policies": result.policies}
                record |= {"exact": not result.basis, "interval_over": result.basis or None}
                for name in self._figures:
                    record |= _columns(name, result.figures.get(name))
                record |= {
                    "measure": comparison.measure,
                    "reference": comparison.point.reference,
                    "reference_kind": comparison.reference_kind,
                    **_columns("reference_value", standard),
                    **_columns("gap", result.gap),
                    "gap_exact": result.gap and result.gap.exact,
                    "published": result.published,
                    "seen_test_words": result.seen_test_words,
                    **_columns("behind", comparison.behind(result.agent)),
                }
                if any(agent.model for agent in self._plan.config.agents.values()):
                    used = usage(result.transcripts)
                    record |= used if result.transcripts else dict.fromkeys(used)
                records.append(record)
        return records

    def transcripts(self, comparisons: Iterable[Comparison]) -> Iterator[bytes]:
        """JSON Lines, a language model's game a line, in the order of episodes.csv."""
        for comparison in comparisons:
            for result in comparison.players:
                place = self._place(comparison.point, result.agent)
                for game in result.transcripts:
                    turns = [exchange._asdict() for exchange in game]
                    yield json.dumps(place | {"turns": turns}).encode() + b"\n"

    def differences(self, comparisons: Iterable[Comparison]) -> list[Record]:
        return [
            self._place(comparison.point, agent)
            | {"other": other, "measure": comparison.measure, "exact": estimate.exact}
            | _columns("difference", estimate)
            for comparison in comparisons
            for agent, other, estimate in comparison.differences
        ]

    def write_records(self, path: Path, records: Sequence[Record]) -> None:
        header = records[0] if records else self._place(self._plan.points[0], "")
        self._write(path, list(header), (map(_cell, record.values()) for record in records))

    def write_episodes(self, path: Path, folder: RunFolder, failed: Collection[str]) -> None:
        place = self._place(self._plan.points[0], "")
        repeats = [name for name in ("policy", "split_seed", "seed") if name not in place]
        header = [*place, *repeats, "episode", "case", "won", *self._scores]
        self._write(path, header, self._episodes(folder, failed))

    def _episodes(self, folder: RunFolder, failed: Collection[str]) -> Iterator[list[Any]]:
        for point in self._plan.points:
            for row in point.rows:
                for index, cell in row.by_policy():
                    if cell.key in failed or isinstance(cell.agent, Bound):
                        continue
                    split = cell.arguments.get(
                        "split_seed", getattr(point.scoring.setup, "split_seed", None)
                    )
                    repeat = {"policy": index, "split_seed": split, "seed": cell.seed}
                    start = list(map(_cell, (self._place(point, row.agent) | repeat).values()))
                    yield from _episode_rows(start, folder.cell(cell.key), self._scores)

    def _place(self, point: Point, agent: str) -> Record:
        given = point.study.env | point.place
        settings = {name: given.get(name) for name in self._settings}
        texts = {name: setting_text(v) for name, v in settings.items() if isinstance(v, list)}
        who = {"study": point.study.name, "game": point.study.game, "agent": agent}
        return who | {"opponent": point.opponent} | settings | texts

    def _write(self, path: Path, header: list[str], rows: Iterable[Iterable[Any]]) -> None:
        """A row at a time, since the episodes need not fit in memory."""
        with atomic_file(path) as file:
            text = io.TextIOWrapper(file, self._encoding, newline="")
            csv.writer(text).writerows(chain([header], rows))
            text.detach()


def _episode_rows(start: list[Any], path: Path, scores: list[str]) -> Iterator[list[Any]]:
    played, done = read_played(path), 0
    before = [""] * scores.index(played.facts.score)
    after = [""] * (len(scores) - len(before) - 1)
    for cases in read_cases(path):
        part = slice(done, done + len(cases))
        outcomes = zip(cases, played.won[part].tolist(), played.scores[part].tolist(), strict=True)
        for number, (case, won, score) in enumerate(outcomes, done):
            yield [*start, number, _cell(case), int(won), *before, score, *after]
        done = part.stop


def _columns(name: str, estimate: Estimate | None) -> Record:
    names = name, f"{name}_low", f"{name}_high"
    if estimate is None:
        return dict.fromkeys(names)
    # Adding zero drops the sign of a zero.
    return {key: round(n, _DIGITS) + 0.0 for key, n in zip(names, estimate, strict=False)}


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
