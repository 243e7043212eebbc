"""Finds a board in a table: its header, the column of names, and the columns of traits."""

import re
from collections import Counter
from itertools import islice

import numpy as np

from ..errors import GuessGymError, a_few, quoted
from ..readers.numbers import is_number
from ..readers.table import TOTALS, YES, YES_OR_NO, Row, Table, heading_key, tidy, visible
from .board import MOST_CHARACTERS, MOST_TRAITS, Board, check_size
from .board_columns import Column, Layout, questions_of

_NAME_HEADING = re.compile(
    r"(what( is|['’]s) )?(your )?(character |first |given |full |student )?names?\??"
    r"|characters?|person|who|student|pupil|vorname|nombre|nom|prénom|nome|naam|όνομα|имя"
)
_SURNAME_HEADING = re.compile(r"(your )?(last ?name|family name|surname)|nachname|apellidos?")
_TRAIT_HEADINGS = {"trait", "question", "feature", "attribute"}
_TRAIT_HEADINGS |= {f"{heading}s" for heading in _TRAIT_HEADINGS}
_GROUP_HEADINGS = {"category", "group", "type", "value", "option", "answer"}
_ID_HEADING = re.compile(r"#|id|uu?id|guid|identifier|no|nr|index|unnamed: 0|id (number|no)")
_ID_ENDING = re.compile(r"[ _-][Ii][Dd]$|[a-z]I[Dd]$")
_REMARK_HEADING = re.compile(
    r"(note|comment|remark)s?|description|e-?mail( address)?|url|link"
    r"|(image|img|photo|picture)( \w+)?|timestamp|(start|completion) time"
)
_MOST_TITLE_ROWS = 20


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
    labels = _label_columns(header, body)
    layout = _turned([header, *body], labels, table.notices) if labels else Layout(header, body)
    check_size(len(layout.body), 0)
    if len(layout.body) < 2:
        raise GuessGymError("a board needs a header and at least two characters")
    width = max(len(row.cells) for row in [layout.header, *layout.body])
    columns = [Column(layout, place) for place in range(width)]
    first = _name_column(columns)
    surnames = [c for c in columns if c is not first and _SURNAME_HEADING.fullmatch(c.key)]
    names = _names(layout, [first, *surnames])
    others = [column for column in columns if column is not first and column not in surnames]
    questions = questions_of(_trait_columns(layout, others, table.notices), table)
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
    corner, second = (heading_key(header.cell(column)) for column in (first, first + 1))
    rest = {cell for row in body for cell in row.cells[first + 2 :] if cell}
    marked = bool(rest) and all(map(_is_mark, rest))
    if corner in _TRAIT_HEADINGS:
        # Whatever their heading, traits' names show by being no marks where all the rest are.
        below = {row.cell(first + 1) for row in body} - {""}
        named = marked and below and not any(map(_is_mark, below))
        headed = second in _TRAIT_HEADINGS | _GROUP_HEADINGS
        return [first, first + 1] if named or headed else [first]
    has_names = any(_NAME_HEADING.fullmatch(heading_key(cell)) for cell in header.cells)
    grouped = corner in _GROUP_HEADINGS and second in _TRAIT_HEADINGS and not has_names
    return [first, first + 1] if grouped and marked else []


def _is_mark(cell: str) -> bool:
    return cell.lower() in YES_OR_NO or cell.isdigit()


def _turned(rows: list[Row], labels: list[int], notices: list[str]) -> Layout:
    notices.append("took the columns for characters")
    # A group holds down its rows, as a merged cell does, and may have a row to itself.
    group, headings = "", {rows[0].number: rows[0].filled[0]}
    for row in rows[1:]:
        group = (row.cell(labels[0]) or group) if len(labels) > 1 else ""
        if any(row.cells[labels[-1] :]):
            headings[row.number] = f"{group} {row.cell(labels[-1])}".strip()
    rows = [row for row in rows if row.number in headings]
    body = []
    for column in range(labels[-1] + 1, max(len(row.cells) for row in rows)):
        cells = [row.cell(column) for row in rows]
        key, marked = heading_key(cells[0]), any(map(_is_mark, cells))
        if key in {*TOTALS, "count"} or (_REMARK_HEADING.fullmatch(key) and not marked):
            notices.append(f"left out the column {quoted(cells[0])}")
        elif any(cells):
            body.append(Row(column + 1, cells))
    header = Row(labels[-1] + 1, [*headings.values()])
    return Layout(header, _without_tally(body, notices), [*headings])


def _without_tally(body: list[Row], notices: list[str]) -> list[Row]:
    """A first or last column of numbers beside columns of yes and no is no character."""
    if len(body) < 2:
        return body
    for side, rest in (body[-1], body[:-1]), (body[0], body[1:]):
        name, *cells = side.cells
        others = [[cell.lower() for cell in row.cells[1:]] for row in rest]
        marks = set().union(*others)
        all_bits = marks.union(cells) <= {"", "0", "1"}
        if all_bits or marks.issuperset(cells) or not marks <= {"", *YES_OR_NO}:
            continue
        if cells == [str(sum(c in YES for c in trait)) for trait in zip(*others, strict=True)]:
            notices.append(f"left out the column {quoted(name)}, which counts the others")
            return rest
        if marks.isdisjoint(cells) and all(map(is_number, cells)):
            raise GuessGymError(
                f"column {side.number} ({quoted(name)}) has numbers where the others have yes or "
                "no; if it is no character, delete it or head it 'Total'"
            )
    return body


def _name_column(columns: list[Column]) -> Column:
    """The one headed as such, else the first that is neither a remark nor a count of the rows."""
    headed = [column for column in columns if column.key == "name"]
    # "student" may as well be a trait.
    headed += [c for c in columns if _NAME_HEADING.fullmatch(c.key) and not c.only_answers]
    used = [column for column in columns if any(column.cells)]
    first, *rest = [column for column in used if not _REMARK_HEADING.fullmatch(column.key)] or used
    numbered = rest and all(map(str.isdigit, first.cells))
    if numbered and rest[0].all_differ and not rest[0].only_answers:
        first = rest[0]
    return headed[0] if headed else first


def _names(layout: Layout, parts: list[Column]) -> list[str]:
    names = [tidy(" ".join(cells)) for cells in zip(*(part.cells for part in parts), strict=True)]
    seen: dict[str, int] = {}
    line, _ = layout.lines
    for row, name in zip(layout.body, names, strict=True):
        if not name:
            raise GuessGymError(f"{line} {row.number} has no name in {parts[0].place}")
        if (first := seen.setdefault(visible(name).casefold(), row.number)) != row.number:
            raise GuessGymError(
                f"duplicate name {quoted(name)} in {line}s {first} and {row.number}"
            )
    return names


def _may_be_a_trait(column: Column) -> bool:
    if _ID_HEADING.fullmatch(column.key):
        return False
    if _REMARK_HEADING.fullmatch(column.key) or _ID_ENDING.search(column.heading):
        return bool(column.counts) and column.only_answers  # As under "photo" or "has ID".
    counts_rows = column.all_differ and all(map(str.isdigit, column.values))
    return not (counts_rows and column.key in ("", "row"))


def _trait_columns(layout: Layout, others: list[Column], notices: list[str]) -> list[Column]:
    columns, ignored = [], []
    line, across = layout.lines
    for column in others:
        if not _may_be_a_trait(column):
            ignored.append(column.heading)
        elif column.heading:
            columns.append(column)
        elif column.counts:
            value = next(iter(column.counts))
            raise GuessGymError(
                f"{line} {layout.body[column.values.index(value)].number} has {quoted(value)} in "
                f"{column.place}, which has no heading in {line} {layout.header.number}"
            )
    if any(ignored):
        notices.append(f"made no questions of {a_few(filter(None, ignored))}")
    for heading, count in Counter(column.heading.casefold() for column in columns).items():
        if count > 1:
            raise GuessGymError(f"{count} {across}s are headed {quoted(heading)}")
    return columns
