"""Turns the columns of a board file into yes/no questions."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import GuessGymError, a_few, quoted
from ..readers.numbers import is_number, readings
from ..readers.table import MISSING, NO, TICKS, YES, YES_OR_NO, Row, Table, heading_key
from .board import check_size

Questions = list[tuple[str, list[bool]]]

_DECLARED = re.compile(r"(.+?) ?\((category|number)\)", re.IGNORECASE)
_PADDED_BIT = re.compile(r"^([01])[.,]00?$")
_SPREADSHEET_ERROR = re.compile(r"#(n/a|(ref|value|div/0|num|null)!|name\?)")


def _value(cell: str) -> str:
    """One spelling for "Red", "red." and "ｒｅｄ", and for a tick drawn as an emoji."""
    value = unicodedata.normalize("NFKC", cell).lower().removesuffix("\ufe0f")
    return _PADDED_BIT.sub(r"\1", value.removesuffix(".") or value)


class Layout(NamedTuple):
    """A board with a row for each character, whichever way round the file has it."""

    header: Row
    body: list[Row]
    turned_rows: Sequence[int] = ()
    """Where the file has the characters as columns, its number for each trait's row."""

    @property
    def lines(self) -> tuple[str, str]:
        """What the file calls the line of a character, and that of a trait."""
        return ("column", "row") if self.turned_rows else ("row", "column")


class Column:
    def __init__(self, layout: Layout, index: int) -> None:
        self._layout = layout
        turned = layout.turned_rows
        self.place = f"row {turned[index]}" if turned else f"column {index + 1}"
        self.heading = heading = layout.header.cell(index)
        self.key = heading_key(heading)
        self.cells = cells = [row.cell(index) for row in layout.body]
        declared = _DECLARED.fullmatch(heading)
        self.label = declared[1] if declared else heading
        self.declared = declared[2].lower() if declared else None
        spellings = {cell: _value(cell) for cell in set(cells)}
        if not TICKS.isdisjoint(spellings.values()):  # Beside a tick, an X is a cross.
            spellings |= {cell: "✗" for cell, value in spellings.items() if value in ("x", "×")}
        marks = [cell for cell, value in spellings.items() if value in MISSING]
        self.missing = [] if self.declared == "category" else sorted(marks)
        spellings |= dict.fromkeys(self.missing, "")
        self.values = [spellings[cell] for cell in cells]
        self.counts = Counter(self.values)
        self.blanks = self.counts.pop("", 0)
        self.only_answers = self.counts.keys() <= YES_OR_NO
        self.all_differ = len(set(self.values)) == len(cells)

    def error(self, value: str, problem: str) -> GuessGymError:
        line = self._layout.body[self.values.index(value)]
        if self._layout.turned_rows:
            where = f"{self.place}, column {line.number} ({quoted(line.cells[0])})"
        else:
            where = f"row {line.number}, column {quoted(self.heading)}"
        return GuessGymError(f"{where}: {problem}")


def questions_of(columns: list[Column], table: Table) -> Questions:
    bits = any(column.counts and column.counts.keys() <= {"0", "1"} for column in columns)
    questions: Questions = []
    for column in columns:
        if not (made := _questions(column, table.typed, bits, table.notices)):
            table.notices.append(f"made no question of {quoted(column.heading)}: all are alike")
        questions += made
        check_size(0, len(questions))
    return questions


def _questions(column: Column, typed: bool, bits_elsewhere: bool, notices: list[str]) -> Questions:
    """`bits_elsewhere`: other columns write yes and no as 1 and 0."""
    counts = column.counts
    for value in filter(_SPREADSHEET_ERROR.fullmatch, counts):
        raise column.error(value, f"{quoted(value.upper())} is a spreadsheet's error, not a value")
    if column.missing:
        notices.append(
            f"took {a_few(column.missing)} under {quoted(column.heading)} for blanks; "
            f"to keep them as values, head it {quoted(f'{column.label} (category)')}"
        )
    if column.declared:
        return _numeric(column, typed) if column.declared == "number" else _categorical(column)
    # Where numbers have a type of their own, "011" is a code.
    if _are_initials(column) or (typed and any(re.fullmatch(r"0\d+", value) for value in counts)):
        return _categorical(column)
    if column.only_answers:
        return _yes_no(column)
    numbers = sum(count for value, count in counts.items() if is_number(value))
    if numbers < counts.total():
        _refuse_strays(column)
        if 2 * numbers > counts.total():
            return _numeric(column, typed)
        return _several_choices(column, notices) or _categorical(column)
    others = [value for value in column.values if value not in ("0", "1", "")]
    if 3 * len(others) <= counts.total():
        if bits_elsewhere and len(others) == 1:
            raise _stray(column, others[0], "number")
        notices.append(f"took {quoted(column.heading)} for numbers, though most are 0 or 1")
    return _numeric(column, typed)


def _are_initials(column: Column) -> bool:
    """M and F, or teams X and Y, are categories, though some of the letters can mean yes or no."""
    values = column.counts.keys()
    if len(values) < 2 or max(map(len, values)) > 1 or values & {"0", "1"}:
        return False
    if values >= {"m", "f"} and "t" not in values:
        return True
    return not column.blanks and (values <= YES or values <= NO)


def _yes_no(column: Column) -> Questions:
    spelt_no = next((value for value in column.counts if value in NO), None)
    if column.blanks and spelt_no:
        raise column.error("", f"blank, where other rows say {quoted(spelt_no)}; is it yes or no?")
    return [(column.label, [value in YES for value in column.values])]


def _refuse_strays(column: Column) -> None:
    counts = column.counts
    others = [value for value in column.values if value and value not in YES_OR_NO]
    mostly_answers = 2 * len(others) <= counts.total()
    says_yes, says_no = counts.keys() & YES, counts.keys() & NO
    if says_yes & {"yes", "true"}:
        stray = True
    elif says_yes and (says_no or column.blanks):
        stray = mostly_answers
    else:  # A beard can be "no", "short" or "long".
        stray = mostly_answers and len(others) == 1
    if stray:
        raise _stray(column, others[0], "category")


def _stray(column: Column, value: str, kind: str) -> GuessGymError:
    return column.error(
        value,
        f"{quoted(value)} is neither yes nor no; if the column is not yes/no, "
        f"head it {quoted(f'{column.label} ({kind})')}",
    )


def _categorical(column: Column) -> Questions:
    """A question a value; a blank is none of them."""
    values = sorted(column.counts)
    if not column.blanks and len(values) <= 2:
        values = values[:-1]  # Its answer follows from the other's, or is yes for everyone.
    if values == [column.label.lower()] and len(column.counts) == 1:
        return [(column.label, list(map(bool, column.values)))]
    return [
        (f"{column.label} = {value}", [cell == value for cell in column.values]) for value in values
    ]


def _several_choices(column: Column, notices: list[str]) -> Questions:
    """A question a choice, where cells such as "cat, dog" list what others hold alone."""
    choices = {value: set(re.split(r"\s*[,;]\s*", value)) - {""} for value in column.counts}
    if not any(len(parts) > 1 and parts & choices.keys() for parts in choices.values()):
        return []
    notices.append(f"took the cells of {quoted(column.heading)} for lists of choices")
    distinct = sorted(set().union(*choices.values()))
    check_size(0, len(distinct))
    return [
        (f"{column.label} = {choice}", [choice in choices.get(cell, ()) for cell in column.values])
        for choice in distinct
    ]


def _numeric(column: Column, typed: bool) -> Questions:
    """A question for each gap between neighbouring values."""
    for value in dict.fromkeys(column.values):
        if not is_number(value):
            raise column.error(
                value,
                f"{quoted(value) if value else 'a blank'} is not a number; if the column is "
                f"not numeric, head it {quoted(f'{column.label} (category)')}",
            )
    found = readings(column.counts, typed)
    # Only the order matters, so 1,750 may be read either way among numbers written alike.
    if len({tuple(sorted(reading, key=reading.__getitem__)) for reading in found}) != 1:
        value = next(value for value in column.counts if not value.lstrip("+-−").isdigit())
        raise column.error(
            value,
            f"cannot tell decimal marks from thousands marks, as in {quoted(value)}; "
            "write the column's numbers in one style, with no thousands marks",
        )
    numbers = found[0]
    agreed = all(reading == numbers for reading in found)
    shown = {n: f"{n.normalize():f}" if agreed else value for value, n in numbers.items()}
    ranks = {number: rank for rank, number in enumerate(sorted(shown))}
    ranked = [ranks[numbers[value]] for value in column.values]
    return [
        (f"{column.label} > {shown[number]}", [other > rank for other in ranked])
        for number, rank in list(ranks.items())[:-1]
    ]
