"""Reads the counts of a frequency list from its columns of numbers."""

import re
from collections.abc import Mapping

from ..errors import GuessGymError, a_few, quoted
from ..readers.numbers import is_number, readings
from ..readers.table import Row, heading_key, tidy
from ..readers.text import warn_once

_COUNT_HEADING = re.compile(r"counts?|freq(uency)?|weight|occurrences|anzahl|häufigkeit")
_RANK_HEADING = re.compile(r"rank|rang|#|id|no|nr|index|length|level|year")
_SAMPLE_ROWS = 200


def count_cells(columns: Mapping[int, list[str]], header: Row) -> list[str]:
    """Those of the column headed as counts, or else of the only one that holds no ranks."""
    keys = {column: heading_key(header.cell(column)) for column in columns}
    found = [column for column in columns if _COUNT_HEADING.fullmatch(keys[column])]
    if not found:
        ranks = {column for column in columns if _RANK_HEADING.fullmatch(keys[column])}
        if 0 in columns and _are_ranks(columns[0]):
            ranks.add(0)
        found = [column for column in columns if column not in ranks]
    if len(found) != 1:
        many = "several columns" if found else "no column"
        raise GuessGymError(f"{many} could hold them; head the right one 'count'")
    return columns[found[0]]


def parse_counts(name: str, pairs: list[tuple[str, str]], typed: bool) -> list[tuple[str, float]]:
    """Entries with their cells, as entries with their counts. `typed` is the table's."""
    pairs = [(entry, _bare(cell)) for entry, cell in pairs]
    found = readings({cell for _, cell in pairs}, typed)
    if not found:
        if odd := [f"{entry} {cell}" for entry, cell in pairs if not is_number(cell)]:
            raise GuessGymError(f"there is no count in {a_few(odd)}")
        raise GuessGymError("write the counts in one style, with no thousands marks")
    numbers = max(found, key=lambda reading: sum(reading.values()))
    if marked := [cell for cell in numbers if found[0][cell] != found[-1][cell]]:
        warn_once(name, [f"took the count {quoted(min(marked))} for {numbers[min(marked)]}"])
    return [(entry, float(numbers[cell])) for entry, cell in pairs]


def sums_up(cells: list[str]) -> bool:
    """Whether the last is the sum of the others."""
    *parts, total = map(_bare, cells)
    parts = [part for part in parts if is_number(part)]
    styles = readings({*parts, total}, typed=False)
    return any(sum(numbers[part] for part in parts) == numbers[total] for numbers in styles)


def _bare(count: str) -> str:
    return tidy(count).rstrip("% ")


def _are_ranks(cells: list[str]) -> bool:
    """Whether they rise from 0 or 1 as ranks do, with any ties and gaps: 1, 2, 2, 4, 7."""
    numbers = [cell.rstrip(".)") for cell in cells[:_SAMPLE_ROWS] if cell]
    if not numbers or not all(re.fullmatch(r"[0-9]{1,9}", number) for number in numbers):
        return False
    ranks = list(map(int, numbers))
    first = ranks[0]
    rising = ranks == sorted(ranks) and ranks[-1] > first
    return first <= 1 and rising and all(rank >= first + ranks.index(rank) for rank in ranks)
