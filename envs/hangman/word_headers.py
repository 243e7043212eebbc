"""Tells a word list's title and header from its words."""

import re
from itertools import islice, pairwise

from ..errors import a_few, quoted
from ..readers.table import MISSING, Row, Table, heading_key, most
from .spelling import normalize, playable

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
_PLURAL = re.compile(r"\w+[^\Wisu]s", re.IGNORECASE)
_NUMBER = re.compile(r"[-+(#$€£]?\s?[.,]?\d[\d\s.,'’/:-]*(e[-+]?\d+)?\s?[%)$€£]?", re.IGNORECASE)
_NO_NUMBER = MISSING | {"", "-", "–", "?", "#n/a", "none", "unknown"}
MOST_COLUMNS = 200
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 12


def is_number_like(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_word(cell: str) -> bool:
    return playable(normalize(cell))


def names_words(cell: str) -> bool:
    return bool(_WORD_HEADING.fullmatch(heading_key(cell)))


def _is_heading(cell: str) -> bool:
    return names_words(cell) or bool(_OTHER_HEADING.fullmatch(heading_key(cell)))


def describes_another(heading: str) -> bool:
    keys = heading_key(heading).split()
    return any(_OTHER_HEADING.fullmatch(key) or _PAIRED_HEADING.fullmatch(key) for key in keys)


class Sample:
    """The first rows of a table, by which its layout is told. Guesses go to the table's notices."""

    def __init__(self, table: Table, plain_text: bool) -> None:
        self._table = table
        self._plain_text = plain_text
        self.rows = list(islice(table.rows, _SAMPLE_ROWS))
        later = self.rows[len(self.rows) // 2 :]
        self.one_column = most(len(row.filled) < 2 for row in later)
        # A lone row of numbers and words, unless it has just one word, is a list.
        is_list = self.one_column or (len(self.rows) == 1 and len(_words_in(self.rows)) > 1)
        width = 0 if is_list else max((len(row.cells) for row in later), default=0)
        columns = range(min(width, MOST_COLUMNS))
        self.number_columns = [column for column in columns if _holds_numbers(later, column)]

    def first_data_row(self) -> int:
        if self._table.headed is not None:
            return int(self._table.headed)
        top = self.rows[:_MOST_TITLE_ROWS]
        for index in range(len(top)):
            titles = [title.filled[0] for title in top[:index] if self._is_data(title)]
            if self._is_header(index) and (not titles or self._stands_apart(index)):
                if titles:
                    self._table.notices.append(f"took {a_few(titles)} for a title")
                return index + 1 + self._is_second_header(index + 1)
        return self._titles_without_header()

    def _is_data(self, row: Row) -> bool:
        complete = self.one_column or len(row.filled) > 1
        counted = all(is_number_like(row.cell(column)) for column in self.number_columns)
        return complete and counted and any(map(is_word, row.filled))

    def _is_header(self, index: int) -> bool:
        row, rest = self.rows[index], self.rows[index + 1 :]
        several = len(row.filled) > 1
        if not _words_in(rest):
            return (several or not self._plain_text) and all(map(_is_heading, row.filled))
        if self.number_columns:
            return several and self._heads_numbers(row)
        defined = self._table.spaced and row.cells[-1].count(" ") > 1  # "WORD a unit of speech"
        if defined or (not several and not self.one_column):
            return False
        bold = self._table.bold_rows
        if row.number in bold and len(bold) <= index + 1:
            return not any(other.number in bold for other in rest)
        return _heads_columns(row, rest) if several else self._heads_plain_list(row, rest)

    def _heads_numbers(self, row: Row) -> bool:
        over = [row.cell(column) for column in self.number_columns]
        if any(map(is_number_like, over)):
            return False
        named = any(cell.lower() not in _NO_NUMBER for cell in over)
        return named or any(map(names_words, row.filled))

    def _is_second_header(self, index: int) -> bool:
        """Whether the row above only grouped the columns, or was a title of two cells."""
        if index == len(self.rows) or not any(map(names_words, self.rows[index].filled)):
            return False
        above = self.rows[index - 1]
        if self.one_column:  # "Vocabulary" above "word", but not "Word" above "word".
            return heading_key(above.filled[0]).startswith(("vocab", "word list", "wordlist"))
        named_above = any(map(names_words, above.filled))
        return self._is_header(index) and (bool(self.number_columns) or not named_above)

    def _heads_plain_list(self, row: Row, rest: list[Row]) -> bool:
        cell = row.filled[0]
        if any(map(names_words, rest[0].filled)) and not rest[0].filled[0].islower():
            return False  # "Vocabulary" above "Word" is the title.
        if _is_heading(cell) and _cased_apart(row, rest):
            return True
        keys = [normalize(other.filled[0]) for other in [row, *rest]]
        in_its_place = len(keys) > 2 and keys == sorted(keys) and keys[0][:1] == keys[1][:1]
        if not names_words(cell) or in_its_place:
            return False
        if self._plain_text and cell.islower() and row is self.rows[0]:
            self._table.notices.append(
                f"took {quoted(cell)} for a header; to play it, move it down the list"
            )
        return True

    def _stands_apart(self, index: int) -> bool:
        """Whether a header is plainly one, though rows above it could pass for data."""
        row, rest = self.rows[index], self.rows[index + 1 :]
        if self.number_columns:
            return any(map(names_words, row.filled))
        if index > 3 or any(above.filled[0].islower() for above in self.rows[:index]):
            return False
        marked = row.number in self._table.bold_rows or _cased_apart(row, rest)
        return marked or (index == 1 and self.one_column) or self._only_gap_is_before(index)

    def _only_gap_is_before(self, index: int) -> bool:
        steps = [b.number - a.number for a, b in pairwise(self.rows[index - 1 :])]
        return len(steps) > 1 and steps[0] > 1 and max(steps[1:]) == 1

    def _titles_without_header(self) -> int:
        """How many rows are a title. A first row that may be a word stays one, with a notice."""
        first, *rest = self.rows
        text = first.filled[0]
        if len(rest) < 2 or (len(first.filled) > 1 and self._is_data(first)):
            return 0
        if re.fullmatch(r"[-=_*~]{3,}", rest[0].filled[0]):
            return 2
        gap = self._only_gap_is_before(1)
        if not is_word(text):
            about_words = " " in text and any(map(_is_heading, text.split()))
            return int(not text.islower() and (gap or about_words or not self.one_column))
        apart = _cased_apart(first, rest)
        if (apart and gap) or (not self.one_column and (apart or gap or _is_heading(text))):
            self._table.notices.append(f"took {quoted(text)} for a title")
            return 1
        if (apart and len(rest) >= 5) or (gap and not text.islower()):
            self._table.notices.append(
                f"took {quoted(text)} for a word; if it is a title, delete it"
            )
        return 0


def _holds_numbers(rows: list[Row], column: int) -> bool:
    return most(is_number_like(row.cell(column)) for row in rows)


def _heads_columns(row: Row, rest: list[Row]) -> bool:
    named = any(map(names_words, row.filled)) or all(map(_is_heading, row.filled))
    return named or _cased_apart(row, rest) or _marked_apart(row, rest)


def _words_in(rows: list[Row]) -> list[str]:
    return [cell for row in rows for cell in row.filled if is_word(cell)]


def _cased_apart(row: Row, rest: list[Row]) -> bool:
    """Whether the row has capitals where all the words below it have none."""
    words = _words_in(rest)
    return bool(words) and all(map(str.islower, words)) and all(c != c.lower() for c in row.filled)


def _marked_apart(row: Row, rest: list[Row]) -> bool:
    """Whether the first row is all plurals, or all in capitals, and no word below it is."""
    words = _words_in(rest)
    marks = (_PLURAL.fullmatch, str.isupper) if len(words) > 3 else ()
    return any(all(map(mark, row.filled)) and not any(map(mark, words)) for mark in marks)
