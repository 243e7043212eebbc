"""Finds the words in a table: which column holds them, and which rows are a title or a header."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, islice, pairwise

from ..errors import GuessGymError, a_few, quoted, unknown
from ..readers.numbers import is_number, readings
from ..readers.table import MISSING, TOTALS, Row, Table, heading_key, most, tidy
from ..readers.text import warn_once
from .spelling import normalize, playable

Column = int | str | None

_WORD_HEADING = re.compile(
    r"words?|word ?list|vocab(ulary)?|lemmas?|headwords?|wort(schatz|liste)?|wörter|vokabeln?"
    r"|palabras?|vocabul[aá]rio|mots?|vocabulaire|parol[ae]|palavras?|woord(en)?|słow[oa]"
    r"|kelime(ler)?|λ[έε]ξ(η|εις)|λεξιλ[όο]γιο|слов[оа]|словарь"
)
# These head columns too, but are as likely to be the first word of a plain list.
_OTHER_HEADING = re.compile(
    r"terms?|entry|entries|tokens?|names?|items?|text|list|spelling|count|freq(uency)?|rank"
    r"|translation|meaning|definition|category|notes?|begriffe?|anzahl|übersetzung|перевод"
    r"|english|german|spanish|french|italian|greek|russian|latin"
    r"|deutsch|englisch|español|inglés|français|anglais|ελληνικά|русский|английский"
)
# Like those, these head a column that says something about another, and so is no category.
_PAIRED_HEADING = re.compile(
    r"\w\w|(hint|clue|question|answer|synonym|antonym|opposite|example)s?|front|back|singular|plural"
    r"|past|present|infinitive|source|target|pos|type|topic|theme|level|hinweis|tipp"
    r"|dutch|polish|portuguese|swedish|turkish|czech|chinese|japanese|korean|arabic|hindi"
)
_COUNT_HEADING = re.compile(r"counts?|freq(uency)?|weight|occurrences|anzahl|häufigkeit")
_RANK_HEADING = re.compile(r"rank|rang|#|id|no|nr|index|length|level|year")
_PLURAL = re.compile(r"\w+[^\Wisu]s", re.IGNORECASE)
_NUMBER = re.compile(r"[-+(#$€£]?\s?[.,]?\d[\d\s.,'’/:-]*(e[-+]?\d+)?\s?[%)$€£]?", re.IGNORECASE)
_NO_NUMBER = MISSING | {"", "-", "–", "?", "#n/a", "none", "unknown"}
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 12


def _is_word(cell: str) -> bool:
    return playable(normalize(cell))


def _names_words(cell: str) -> bool:
    return bool(_WORD_HEADING.fullmatch(heading_key(cell)))


def _is_heading(cell: str) -> bool:
    return _names_words(cell) or bool(_OTHER_HEADING.fullmatch(heading_key(cell)))


class WordTable:
    """`entries` are the cells to play, and `above` the rows that were a title or a header.

    Whatever had to be guessed is added to the table's notices.
    """

    def __init__(self, table: Table, plain_text: bool, column: Column) -> None:
        self._table = table
        self._plain_text = plain_text
        self.above: list[Row] = []
        self._numbers: dict[int, list[str]] = {}  # The cells of each column of numbers.
        self.entries = _grouped_words(table, column)
        self._sample = [] if self.entries else list(islice(table.rows, _SAMPLE_ROWS))
        if not self._sample:
            return
        later = self._sample[len(self._sample) // 2 :]
        self._one_column = most(len(row.filled) < 2 for row in later)
        width = 0 if self._one_column else max(len(row.cells[:_SAMPLE_ROWS]) for row in later)
        self._numbers = {column: [] for column in range(width) if _holds_numbers(later, column)}
        start = self._first_data_row() if table.headed is None else int(table.headed)
        start, asked = (start, None) if column is None else self._find(column, start)
        self.above, body = self._sample[:start], self._sample[start:]
        self._header = self.above[-1] if self.above else Row(0, [])
        self.entries = self._entries(body, asked)

    def counts(self, name: str) -> list[tuple[str, float]]:
        """Each entry that can be played, with its count."""
        cells = zip(self.entries, self._numbers[self._count_column()], strict=False)
        pairs = [(entry, _bare(cell)) for entry, cell in cells if _is_word(entry)]
        found = readings({cell for _, cell in pairs}, self._table.typed)
        if not found:
            if odd := [f"{entry} {cell}" for entry, cell in pairs if not is_number(cell)]:
                raise GuessGymError(f"there is no count in {a_few(odd)}")
            raise GuessGymError("write the counts in one style, with no thousands marks")
        numbers = max(found, key=lambda reading: sum(reading.values()))
        if marked := [cell for cell in numbers if found[0][cell] != found[-1][cell]]:
            warn_once(name, [f"took the count {quoted(min(marked))} for {numbers[min(marked)]}"])
        return [(entry, float(numbers[cell])) for entry, cell in pairs]

    def _count_column(self) -> int:
        """The one headed as such, or else the only one whose numbers are no ranks."""
        keys = {column: heading_key(self._header.cell(column)) for column in self._numbers}
        columns = [column for column, key in keys.items() if _COUNT_HEADING.fullmatch(key)] or [
            column
            for column, key in keys.items()
            if not _RANK_HEADING.fullmatch(key) and (column or not _run(self._numbers[column]))
        ]
        if len(columns) != 1:
            many = "several columns" if columns else "no column"
            raise GuessGymError(f"{many} could hold them; head the right one 'count'")
        return columns[0]

    def _find(self, column: int | str, start: int) -> tuple[int, int | None]:
        """The first row of data, and where the column is that the user asked for."""
        if isinstance(column, int) and any(row.cell(column - 1) for row in self._sample):
            return start, column - 1
        # A header that passed for data is the first full row.
        for index, row in enumerate(self._sample):
            keys, full = list(map(heading_key, row.cells)), self._one_column or len(row.filled) > 1
            if full and isinstance(column, str) and heading_key(column) in keys:
                return index + 1, keys.index(heading_key(column))
            if full and index >= start:
                break
        if not self._one_column:
            raise unknown("column", column, self._sample[max(start - 1, 0)].filled)
        self._table.notices.append(f"found no column {quoted(column)}, so took the only one")
        return start, None

    def _first_data_row(self) -> int:
        top = self._sample[:_MOST_TITLE_ROWS]
        for index in range(len(top)):
            titles = [title.filled[0] for title in top[:index] if self._is_data(title)]
            if self._is_header(index) and (not titles or self._stands_apart(index)):
                if titles:
                    self._table.notices.append(f"took {a_few(titles)} for a title")
                return index + 1 + self._is_second_header(index + 1)
        return self._titles_without_header()

    def _is_data(self, row: Row) -> bool:
        complete = self._one_column or len(row.filled) > 1
        counted = all(_NUMBER.fullmatch(row.cell(column)) for column in self._numbers)
        return complete and counted and any(map(_is_word, row.filled))

    def _is_header(self, index: int) -> bool:
        row, rest = self._sample[index], self._sample[index + 1 :]
        if not _words_in(rest):
            lone_word = self._plain_text and len(row.filled) == 1
            return not lone_word and all(map(_is_heading, row.filled))
        if self._numbers:
            over = [row.cell(column) for column in self._numbers]
            if any(_NUMBER.fullmatch(cell) for cell in over) or len(row.filled) < 2:
                return False
            named = any(cell.lower() not in _NO_NUMBER for cell in over)
            return named or any(map(_names_words, row.filled))
        if len(row.filled) > 1 or self._one_column:
            bold = self._table.bold_rows
            if row.number in bold and len(bold) <= index + 1:
                return not any(other.number in bold for other in rest)
        if len(row.filled) > 1:
            named = any(map(_names_words, row.filled)) or all(map(_is_heading, row.filled))
            return named or _cased_apart(row, rest) or _marked_apart(row, rest)
        return self._one_column and self._heads_plain_list(row, rest)

    def _is_second_header(self, index: int) -> bool:
        """Whether the row above only grouped the columns, or was a title of two cells."""
        if index == len(self._sample) or not any(map(_names_words, self._sample[index].filled)):
            return False
        above = self._sample[index - 1]
        if self._one_column:  # "Vocabulary" above "word", but not "Word" above "word".
            return heading_key(above.filled[0]).startswith(("vocab", "word list", "wordlist"))
        named_above = any(map(_names_words, above.filled))
        return self._is_header(index) and (bool(self._numbers) or not named_above)

    def _heads_plain_list(self, row: Row, rest: list[Row]) -> bool:
        cell = row.filled[0]
        if any(map(_names_words, rest[0].filled)) and not rest[0].filled[0].islower():
            return False  # "Vocabulary" above "Word" is the title.
        if _is_heading(cell) and _cased_apart(row, rest):
            return True
        keys = [normalize(other.filled[0]) for other in [row, *rest]]
        in_its_place = len(keys) > 2 and keys == sorted(keys) and keys[0][:1] == keys[1][:1]
        if not _names_words(cell) or in_its_place:
            return False
        if self._plain_text and cell.islower() and row is self._sample[0]:
            self._table.notices.append(
                f"took {quoted(cell)} for a header; to play it, move it down the list"
            )
        return True

    def _stands_apart(self, index: int) -> bool:
        """Whether a header is plainly one, though rows above it could pass for data."""
        row, rest = self._sample[index], self._sample[index + 1 :]
        if self._numbers:
            return any(map(_names_words, row.filled))
        if index > 3 or any(above.filled[0].islower() for above in self._sample[:index]):
            return False
        marked = row.number in self._table.bold_rows or _cased_apart(row, rest)
        return marked or (index == 1 and self._one_column) or self._only_gap_is_before(index)

    def _only_gap_is_before(self, index: int) -> bool:
        steps = [b.number - a.number for a, b in pairwise(self._sample[index - 1 :])]
        return len(steps) > 1 and steps[0] > 1 and max(steps[1:]) == 1

    def _titles_without_header(self) -> int:
        """How many rows are a title. A first row that may be a word stays one, with a notice."""
        first, *rest = self._sample
        text = first.filled[0]
        if len(rest) < 2 or (len(first.filled) > 1 and self._is_data(first)):
            return 0
        if re.fullmatch(r"[-=_*~]{3,}", rest[0].filled[0]):
            return 2
        gap = self._only_gap_is_before(1)
        if not _is_word(text):
            about_words = " " in text and any(map(_is_heading, text.split()))
            return int(not text.islower() and (gap or about_words or not self._one_column))
        apart = _cased_apart(first, rest)
        if (apart and gap) or (not self._one_column and (apart or gap or _is_heading(text))):
            self._table.notices.append(f"took {quoted(text)} for a title")
            return 1
        if (apart and len(rest) >= 5) or (gap and not text.islower()):
            self._table.notices.append(
                f"took {quoted(text)} for a word; if it is a title, delete it"
            )
        return 0

    def _entries(self, body: list[Row], asked: int | None) -> list[str]:
        rows: Iterable[Row] = chain(body, self._table.rows)
        if len(self._header.filled) > 1:  # Joined files and printed pages repeat it.
            rows = (row for row in rows if row.cells != self._header.cells)
        if asked is not None:
            return self._column(rows, asked, strict=not self._table.spaced)
        columns = self._guess_columns(body)
        if len(columns) == 1:
            return self._column(rows, columns[0], strict=False)
        return [c for row in rows for c in (map(row.cell, columns) if columns else row.cells) if c]

    def _guess_columns(self, body: list[Row]) -> list[int]:
        """Those to play; none where every cell is a word."""
        table, header, cure = self._table, self._header, "to play one column, set column="
        headed = len(header.filled) > 1
        named = [column for column, cell in enumerate(header.cells) if _names_words(cell)] * headed
        columns = named or _word_columns(body) or [0]
        if table.spaced and len(columns) > 1 and len(body) > 1:
            numbers = a_few(column + 1 for column in columns)
            raise GuessGymError(
                f"split at spaces, columns {numbers} could be the words; choose one with column="
            )
        if not (named or self._numbers or table.headed) and (kinds := _categories(header, body)):
            table.notices.append(f"took the words under {a_few(map(header.cell, kinds))}; {cure}")
            return kinds
        if len(columns) > (1 if len(body) == 1 else 2) and not (headed or self._numbers):
            if len(body) > 1:
                table.notices.append(f"took every cell for a word; {cure}")
            return []
        if len(columns) > 1:
            table.notices.append(
                f"several columns hold words; took column {columns[0] + 1}; "
                "to play another, set column="
            )
        if not (self.above or self._one_column or self._numbers or table.headed is False):
            table.notices.append("found no header, so took the first row for words too")
        return columns[:1]

    def _column(self, rows: Iterable[Row], column: int, strict: bool) -> list[str]:
        entries = []
        for row in rows:
            # Unless the user chose it, a row with nothing in the column is not dropped unseen.
            entries.append(row.cell(column) or ("" if strict else " ".join(row.filled)))
            for number, cells in self._numbers.items():
                cells.append(sys.intern(row.cell(number)))  # Most counts repeat.
        totalled = entries and heading_key(entries[-1]) in TOTALS
        return entries[:-1] if totalled and any(map(_sums_up, self._numbers.values())) else entries


def _holds_numbers(rows: list[Row], column: int) -> bool:
    return most(_NUMBER.fullmatch(row.cell(column)) for row in rows)


def _words_in(rows: list[Row]) -> list[str]:
    return [cell for row in rows for cell in row.filled if _is_word(cell)]


def _cased_apart(row: Row, rest: list[Row]) -> bool:
    """Whether the row has capitals where all the words below it have none."""
    words = _words_in(rest)
    return bool(words) and all(map(str.islower, words)) and all(c != c.lower() for c in row.filled)


def _marked_apart(row: Row, rest: list[Row]) -> bool:
    """Whether the first row is all plurals, or all in capitals, and no word below it is."""
    words = _words_in(rest)
    marks = (_PLURAL.fullmatch, str.isupper) if len(words) > 3 else ()
    return any(all(map(mark, row.filled)) and not any(map(mark, words)) for mark in marks)


def _bare(count: str) -> str:
    return tidy(count).rstrip("% ")


def _sums_up(cells: list[str]) -> bool:
    """Whether the last is the sum of the others."""
    *parts, total = map(_bare, cells)
    parts = [part for part in parts if is_number(part)]
    return any(sum(map(n.__getitem__, parts)) == n[total] for n in readings({*parts, total}, False))


def _run(cells: list[str]) -> bool:
    """Whether they count the rows, as in 1, 2, 3."""
    numbers = [cell.rstrip(".)") for cell in cells[:_SAMPLE_ROWS] if cell]
    return any(numbers == [str(first + n) for n in range(len(numbers))] for first in (0, 1))


def _grouped_words(table: Table, column: Column) -> list[str]:
    groups = {name: cells for name, cells in table.groups.items() if any(map(_is_word, cells))}
    if groups and column is not None:  # Each list is a column.
        for number, (name, cells) in enumerate(groups.items(), 1):
            if heading_key(str(column)) in (heading_key(name), str(number)):
                return cells
        raise unknown("column", column, groups)
    if not all(map(_names_words, groups)):
        table.notices.append(f"took the words from the lists under {a_few(groups)}")
    return [cell for cells in groups.values() for cell in cells if cell]


def _categories(header: Row, body: list[Row]) -> list[int]:
    """The headed columns of different words, however short, where each is a list of its own."""
    variety = {}
    for column, heading in enumerate(header.cells[:_SAMPLE_ROWS]):
        cells = [row.cell(column) for row in body if row.cell(column)]
        if heading and cells:
            variety[column] = len(set(filter(_is_word, cells))) / len(cells)
    columns = _near_best(variety)
    keys = (key for column in columns for key in heading_key(header.cells[column]).split())
    paired = any(_OTHER_HEADING.fullmatch(key) or _PAIRED_HEADING.fullmatch(key) for key in keys)
    return columns if len(columns) > 1 and not paired else []


def _word_columns(rows: list[Row]) -> list[int]:
    """Those with many different words, which a column of word classes or levels has not."""
    found = {pair for row in rows for pair in enumerate(row.cells[:_SAMPLE_ROWS])}
    return _near_best(Counter(column for column, cell in found if _is_word(cell)))


def _near_best(merits: Mapping[int, float]) -> list[int]:
    """Columns are measured against the best, since a whole table may repeat itself."""
    return sorted(column for column, merit in merits.items() if 2 * merit > max(merits.values()))
