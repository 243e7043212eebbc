"""Finds the words in a table: which columns hold them, and what is left out."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from ..errors import GuessGymError, a_few, quoted, unknown
from ..readers.table import TOTALS, Column, Row, Table, heading_key
from .word_counts import count_cells, parse_counts, sums_up
from .word_headers import (
    MOST_COLUMNS,
    Sample,
    describes_another,
    is_number_like,
    is_word,
    names_words,
)

_TO_CHOOSE = "to play one column, set column="


def entry_count(entries: int) -> str:
    return "1 entry" if entries == 1 else f"{entries:,} entries"


class WordTable:
    """`entries` are the cells to play, and `above` the rows that were a title or a header.

    Whatever had to be guessed is added to the table's notices.
    """

    def __init__(self, table: Table, plain_text: bool, column: Column) -> None:
        self._table = table
        self._numbers: dict[int, list[str]] = {}  # The cells of each column of numbers.
        self.above: list[Row] = []
        self.entries = _grouped_words(table, column)
        if not self.entries and (sample := Sample(table, plain_text)).rows:
            self.entries = self._read(sample, column)

    def counts(self, name: str) -> list[tuple[str, float]]:
        """Each entry that can be played, with its count."""
        pairs = zip(self.entries, count_cells(self._numbers, self._header), strict=False)
        playable = [(entry, cell) for entry, cell in pairs if is_word(entry)]
        return parse_counts(name, playable, self._table.typed)

    @property
    def _header(self) -> Row:
        return self.above[-1] if self.above else Row(0, [])

    @property
    def _has_headings(self) -> bool:
        return len(self._header.filled) > 1

    @property
    def _holds_records(self) -> bool:
        """Whether headings or numbers show that a row's other cells are about its one entry."""
        return self._has_headings or bool(self._numbers)

    def _read(self, sample: Sample, column: Column) -> list[str]:
        start, asked = sample.first_data_row(), None
        if column is not None:
            start, asked = self._find(sample, column, start)
        self.above, body = sample.rows[:start], sample.rows[start:]
        self._numbers = {number: [] for number in sample.number_columns}
        rows: Iterable[Row] = chain(body, self._table.rows)
        if self._has_headings:  # Joined files and printed pages repeat them.
            header = self._header.cells
            rows = (row for row in rows if row.cells != header)
        if asked is not None:
            return self._column(rows, asked, guessed=False)
        columns = self._guess_columns(sample, body)
        if len(columns) == 1:
            return self._column(rows, columns[0], guessed=True)
        self._numbers = {}  # No count belongs to one entry.
        if columns:
            return [cell for row in rows for cell in map(row.cell, columns) if cell]
        return [cell for row in rows for cell in row.filled]

    def _find(self, sample: Sample, column: int | str, start: int) -> tuple[int, int | None]:
        """The first row of data, and where the column is that the user asked for."""
        if isinstance(column, int) and any(row.cell(column - 1) for row in sample.rows):
            return start, column - 1
        # A header that passed for data is the first full row.
        for index, row in enumerate(sample.rows):
            keys = list(map(heading_key, row.cells))
            full = sample.one_column or len(row.filled) > 1
            if full and isinstance(column, str) and heading_key(column) in keys:
                return index + 1, keys.index(heading_key(column))
            if full and index >= start:
                break
        if not sample.one_column:
            raise unknown("column", column, sample.rows[max(start - 1, 0)].filled)
        self._table.notices.append(f"found no column {quoted(column)}, so took the only one")
        return start, None

    def _guess_columns(self, sample: Sample, body: list[Row]) -> list[int]:
        """Those to play; none where every cell is an entry."""
        table, header, notices = self._table, self._header, self._table.notices
        named = [at for at, cell in enumerate(header.cells) if names_words(cell)]
        named = named if self._has_headings else []
        columns = named or _word_columns(body) or [0]
        if table.spaced and len(columns) > 1 and len(body) > 1:
            numbers = a_few(column + 1 for column in columns)
            raise GuessGymError(
                f"split at spaces, columns {numbers} could be the words; choose one with column="
            )
        if not (named or self._numbers or table.headed) and (kinds := _categories(header, body)):
            notices.append(f"took the words under {a_few(map(header.cell, kinds))}; {_TO_CHOOSE}")
            return kinds
        if len(body) == 1 and not self._holds_records:
            return []  # One row is a list.
        if len(columns) > 2 and not self._holds_records:
            notices.append(f"took every cell for a word; {_TO_CHOOSE}")
            return []
        if len(columns) > 1 and self._holds_records:
            first = columns[0] + 1
            notices.append(f"several columns hold words; took column {first}; {_TO_CHOOSE}")
        if not (self.above or sample.one_column or self._numbers or table.headed is False):
            notices.append("found no header, so took the first row for words too")
        return columns[:1]

    def _column(self, rows: Iterable[Row], column: int, guessed: bool) -> list[str]:
        """Its cells. Other cells that may have been meant as entries are counted in a notice."""
        entries: list[str] = []
        left_out: list[str] = []
        others_count = guessed and not self._holds_records
        for row in rows:
            entry = row.cell(column)
            if not entry and guessed:
                entry = " ".join(row.filled)
            elif not entry and self._table.spaced:
                left_out.append(" ".join(row.filled))
            elif others_count and len(row.cells) > 1:
                left_out += filter(None, row.cells[:column] + row.cells[column + 1 :])
            entries.append(entry)
            for number, cells in self._numbers.items():
                cells.append(sys.intern(row.cell(number)))  # Most counts repeat.
        if left_out:
            self._table.notices.append(
                f"took column {column + 1}; left out {entry_count(len(left_out))} outside it: "
                f"{a_few(dict.fromkeys(left_out))}; to play another, set column="
            )
        totalled = entries and heading_key(entries[-1]) in TOTALS
        return entries[:-1] if totalled and any(map(sums_up, self._numbers.values())) else entries


def _grouped_words(table: Table, column: Column) -> list[str]:
    if not any(is_word(cell) for cells in table.groups.values() for cell in cells):
        return []
    groups = {
        name: cells for name, cells in table.groups.items() if not all(map(is_number_like, cells))
    }
    if column is not None:  # Each list is a column.
        for number, (name, cells) in enumerate(groups.items(), 1):
            if heading_key(str(column)) in (heading_key(name), str(number)):
                return cells
        raise unknown("column", column, groups)
    if not all(map(names_words, groups)):
        table.notices.append(f"took the words from the lists under {a_few(groups)}")
    return [cell for cells in groups.values() for cell in cells if cell]


def _categories(header: Row, body: list[Row]) -> list[int]:
    """The headed columns of different words, however short, where each is a list of its own."""
    variety = {}
    for column, heading in enumerate(header.cells[:MOST_COLUMNS]):
        cells = [row.cell(column) for row in body if row.cell(column)]
        if heading and cells:
            variety[column] = len(set(filter(is_word, cells))) / len(cells)
    columns = _near_best(variety)
    paired = any(describes_another(header.cells[column]) for column in columns)
    return columns if len(columns) > 1 and not paired else []


def _word_columns(rows: list[Row]) -> list[int]:
    """Those with many different words, which a column of word classes or levels has not."""
    found = {pair for row in rows for pair in enumerate(row.cells[:MOST_COLUMNS])}
    return _near_best(Counter(column for column, cell in found if is_word(cell)))


def _near_best(merits: Mapping[int, float]) -> list[int]:
    """Columns are measured against the best, since a whole table may repeat itself."""
    return sorted(column for column, merit in merits.items() if 2 * merit > max(merits.values()))
