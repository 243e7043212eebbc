"""Finds a board in a table: its header, the column of names, and the columns of traits."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..errors import GuessGymError, a_few, quoted
from ..readers.numbers import is_number
from ..readers.table import (
    MOST_CELLS,
    TOTALS,
    YES,
    YES_OR_NO,
    Row,
    Table,
    heading_key,
    tidy,
    visible,
)
from .board import MOST_CHARACTERS, MOST_TRAITS, Board, check_size
from .board_columns import Column, Questions, questions_of

_NAME_HEADING = re.compile(
    r"(what( is|['’]s) )?(your )?(character |first |given |full |student )?names?\??"
    r"|characters?|person|who|student|pupil|vorname|nombre|nom|prénom|nome|naam|όνομα|имя"
)
_SURNAME_HEADING = re.compile(r"(your )?(last ?name|family name|surname)|nachname|apellidos?")
_TRAIT_HEADING = re.compile(r"(trait|question|feature|attribute)s?")
_GROUP_HEADING = re.compile(r"category|group|type|value|option|answer")
_INDEX_HEADING = re.compile(r"|#|id|no|nr|index|row|unnamed: 0")
_REMARK_HEADING = re.compile(
    r"(note|comment|remark)s?|description|e-?mail( address)?|url|link"
    r"|(image|img|photo|picture)( \w+)?|timestamp|(start|completion) time"
)
_MOST_TITLE_ROWS = 20


class _Places(NamedTuple):
    """What the file calls the lines of characters and traits, and its numbers for the traits'."""

    character: str = "row"
    trait: str = "column"
    numbers: Sequence[int] = range(1, MOST_CELLS)

    def of_trait(self, place: int) -> str:
        return f"{self.trait} {self.numbers[place]}"

    def of_cell(self, header: Row, body: list[Row], place: int, at: int) -> str:
        if self.character == "row":
            return f"row {body[at].number}, column {quoted(header.cell(place))}"
        return f"{self.of_trait(place)}, column {body[at].number} ({quoted(body[at].cells[0])})"


def board_in(table: Table) -> tuple[Board, list[Row]]:
    """The board, and the rows above its header. Guesses are added to the table's notices."""
    rows = _rows(table)
    unheaded = table.headed is False and len(rows[0].cells) == 2  # {"Ada": "red"}
    rows = [Row(0, ["name", "traits"])] * unheaded + rows
    start = 0 if table.headed or unheaded else _header_row(rows)
    header, body = rows[start], _without_footer(rows[start + 1 :], table.notices)
    if len(header.filled) > 1:  # Joined files and printed pages repeat it.
        body = [row for row in body if row.cells != header.cells]
    if not table.typed:
        _refuse_ragged(header, body)
    places = _Places()
    if labels := _label_columns(header, body):
        (header, *body), places = _transposed([header, *body], labels, table.notices)
    check_size(len(body), 0)
    if len(body) < 2:
        raise GuessGymError("a board needs a header and at least two characters")
    width = max(len(row.cells) for row in [header, *body])
    names_at = _name_column(header, body, width)
    surnames_at = _headed(header, _SURNAME_HEADING) - {names_at}
    names = _names(body, names_at, sorted(surnames_at), places)
    others = set(range(width)) - {names_at} - surnames_at
    columns = _trait_columns(header, body, others, places, table.notices)
    questions = _questions(columns, table)
    has = np.array([answers for _, answers in questions], np.bool_).reshape(-1, len(names)).T
    return Board(names, [label for label, _ in questions], has), rows[:start]


def _rows(table: Table) -> list[Row]:
    most = MOST_TRAITS + 2 * _MOST_TITLE_ROWS
    rows = []
    for row in islice(table.rows, most + 1):
        if len(row.cells) > most:
            raise GuessGymError(f"row {row.number} has over the limit of {MOST_TRAITS:,} columns")
        if any(cells := [tidy(cell) for cell in row.cells]):
            rows.append(Row(row.number, cells))
    if len(rows) > most:
        raise GuessGymError(f"more than the limit of {MOST_CHARACTERS:,} characters")
    if not rows:
        raise GuessGymError("the board is empty")
    return rows


def _header_row(rows: list[Row]) -> int:
    """The first row too wide to be a title, unless one as wide with "name" follows it."""
    top = rows[:_MOST_TITLE_ROWS]
    if all(len(row.filled) < 2 for row in top):
        raise GuessGymError(
            "found only one column; a board has a column of names and a column a trait, "
            "split at commas, semicolons or tabs"
        )
    # A header may leave its corner blank, so the first column counts either way.
    first = min(row.cells.index(row.filled[0]) for row in top)
    widths = [len(row.filled) + (not row.cell(first)) for row in top]
    start = next(at for at, width in enumerate(widths) if width > max(1, max(widths) // 2))
    for at in range(start, min(start + 3, len(top))):
        if "name" in map(heading_key, top[at].cells) and (
            at == start or widths[at] >= widths[start]
        ):
            return at
    header = rows[start]
    below = [row for row in rows[start + 1 :] if row.cells != header.cells]
    like_data = sum(
        cell.lower() in YES_OR_NO or any(row.cell(column) == cell for row in below)
        for column, cell in enumerate(header.cells)
        if cell
    )
    if 2 * like_data >= len(header.filled):
        raise GuessGymError(
            f"row {header.number} looks like a character, not a header; "
            "add a row above the characters with 'name' and the traits' names"
        )
    return start


def _without_footer(body: list[Row], notices: list[str]) -> list[Row]:
    """Drops notes that a gap sets off from an unbroken table, and a row of totals."""
    gaps = [at for at in range(1, len(body)) if body[at].number > body[at - 1].number + 1]
    end = len(body)
    if gaps and gaps[0] > 1 and all(len(row.filled) == 1 for row in body[gaps[0] :]):
        end = gaps[0]
    if end and heading_key(body[end - 1].filled[0]) in TOTALS:
        end -= 1
    if end < len(body):
        notices.append(f"took {a_few(row.filled[0] for row in body[end:])} for a footer")
    return body[:end]


def _refuse_ragged(header: Row, body: list[Row]) -> None:
    needed = max(column for column, cell in enumerate(header.cells) if cell) + 1
    widths = Counter(len(row.cells) for row in body)
    for row in body:
        # Some programs end every row but the header with a delimiter.
        width = len(row.cells)
        if width < needed or (width > len(header.cells) and 2 * widths[width] <= len(body)):
            raise GuessGymError(
                f"row {row.number} ({quoted(row.filled[0])}) has {width} cells, "
                f"but the header has {needed}"
            )


def _label_columns(header: Row, body: list[Row]) -> list[int]:
    """Where characters are columns, the one that names the traits, after any that groups them."""
    first = header.cells.index(header.filled[0])
    traits, groups = _headed(header, _TRAIT_HEADING), _headed(header, _GROUP_HEADING)
    if not traits:
        return []
    rest = {cell for row in body for cell in row.cells[first + 2 :] if cell}
    marked = bool(rest) and all(map(_is_mark, rest))
    second = {row.cell(first + 1) for row in body} - {""}
    if first in traits:
        # Whatever their heading, traits' names show by being no marks where all the rest are.
        named = marked and second and not any(map(_is_mark, second))
        return [first, first + 1] if named or first + 1 in traits | groups else [first]
    grouped = first in groups and first + 1 in traits and not _headed(header, _NAME_HEADING)
    return [first, first + 1] if grouped and marked else []


def _is_mark(cell: str) -> bool:
    return cell.lower() in YES_OR_NO or cell.isdigit()


def _transposed(
    rows: list[Row], labels: list[int], notices: list[str]
) -> tuple[list[Row], _Places]:
    notices.append("took the columns for characters")
    # A group holds down its rows, as a merged cell does, and may have a row to itself.
    group, headings = "", {rows[0].number: rows[0].filled[0]}
    for row in rows[1:]:
        group = (row.cell(labels[0]) or group) if len(labels) > 1 else ""
        if any(row.cells[labels[-1] :]):
            headings[row.number] = f"{group} {row.cell(labels[-1])}".strip()
    rows = [row for row in rows if row.number in headings]
    turned = [Row(labels[-1] + 1, [*headings.values()])]
    for column in range(labels[-1] + 1, max(len(row.cells) for row in rows)):
        cells = [row.cell(column) for row in rows]
        key, marked = heading_key(cells[0]), any(map(_is_mark, cells))
        if key in {*TOTALS, "count"} or (_REMARK_HEADING.fullmatch(key) and not marked):
            notices.append(f"left out the column {quoted(cells[0])}")
        elif any(cells):
            turned.append(Row(column + 1, cells))
    _leave_out_tally(turned, notices)
    return turned, _Places("column", "row", [*headings])


def _leave_out_tally(turned: list[Row], notices: list[str]) -> None:
    """A last column of numbers beside columns of yes and no is no character."""
    *others, last = ([cell.lower() for cell in row.cells[1:]] for row in turned[1:] or turned)
    marks, name = {cell for cells in others for cell in cells}, quoted(turned[-1].cells[0])
    if not (others and marks <= {"", *YES_OR_NO}) or marks.issuperset(last):
        return
    if last == [str(sum(cell in YES for cell in cells)) for cells in zip(*others, strict=True)]:
        notices.append(f"left out the column {name}, which counts the others")
        turned.pop()
    elif all(map(is_number, last)):
        raise GuessGymError(
            f"column {turned[-1].number} ({name}) has numbers where the others have yes or no; "
            "if it is no character, delete it or head it 'Total'"
        )


def _name_column(header: Row, body: list[Row], width: int) -> int:
    """The one headed as such, else the first that is neither a remark nor a count of the rows."""
    keys = [heading_key(cell) for cell in header.cells]
    if "name" in keys:
        return keys.index("name")
    for column, key in enumerate(keys):
        # "student" may as well be a trait.
        if _NAME_HEADING.fullmatch(key) and any(
            row.cell(column).lower() not in {"", *YES_OR_NO} for row in body
        ):
            return column
    used = [column for column in range(width) if any(row.cell(column) for row in body)]
    used = sorted(set(used) - _headed(header, _REMARK_HEADING)) or used
    if len(used) > 1 and all(row.cell(used[0]).isdigit() for row in body):
        following = {row.cell(used[1]).lower() for row in body}
        if len(following) == len(body) and not following <= YES_OR_NO:
            return used[1]
    return used[0]


def _headed(header: Row, heading: re.Pattern[str]) -> set[int]:
    return {at for at, cell in enumerate(header.cells) if heading.fullmatch(heading_key(cell))}


def _names(body: list[Row], column: int, surname_columns: list[int], places: _Places) -> list[str]:
    names = [tidy(" ".join(map(row.cell, [column, *surname_columns]))) for row in body]
    seen: dict[str, int] = {}
    line = places.character
    for row, name in zip(body, names, strict=True):
        if not name:
            raise GuessGymError(f"{line} {row.number} has no name in {places.of_trait(column)}")
        if (first := seen.setdefault(visible(name).casefold(), row.number)) != row.number:
            raise GuessGymError(
                f"duplicate name {quoted(name)} in {line}s {first} and {row.number}"
            )
    return names


def _trait_columns(
    header: Row, body: list[Row], others: set[int], places: _Places, notices: list[str]
) -> list[Column]:
    columns, ignored = [], []
    for place in sorted(others):
        where = partial(places.of_cell, header, body, place)
        column = Column(header.cell(place), [row.cell(place) for row in body], where)
        key, distinct = heading_key(column.heading), column.counts.keys()
        counts_rows = len(distinct) == len(body) and all(map(str.isdigit, distinct))
        answers = bool(distinct) and distinct <= YES_OR_NO
        if (counts_rows and _INDEX_HEADING.fullmatch(key)) or (
            not answers and _REMARK_HEADING.fullmatch(key)
        ):
            ignored.append(column.heading)
        elif column.heading:
            columns.append(column)
        elif distinct:
            value, line = next(iter(distinct)), places.character
            raise GuessGymError(
                f"{line} {body[column.values.index(value)].number} has {quoted(value)} in "
                f"{places.of_trait(place)}, which has no heading in {line} {header.number}"
            )
    if any(ignored):
        notices.append(f"made no questions of {a_few(filter(None, ignored))}")
    for heading, count in Counter(column.heading.casefold() for column in columns).items():
        if count > 1:
            raise GuessGymError(f"{count} {places.trait}s are headed {quoted(heading)}")
    return columns


def _questions(columns: list[Column], table: Table) -> Questions:
    bits = any(column.only_bits for column in columns)
    questions: Questions = []
    for column in columns:
        made = questions_of(column, table.typed, bits, table.notices)
        if not made:
            table.notices.append(f"made no question of {quoted(column.heading)}: all are alike")
        questions += made
        check_size(0, len(questions))
    return questions
