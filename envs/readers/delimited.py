"""Reads plain lines, CSV and TSV. The content says which it is, since file names often lie."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from ..errors import GuessGymError
from .table import Row, Table, check_size, most

# Ties go to the first: a file split at semicolons may have a decimal comma in every row.
DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
ONE_A_LINE = "text, one entry a line"
_EXCEL_HINT = re.compile(r'"?sep=([\t;,|])"?[\t;,]*(?=\n)', re.IGNORECASE)
_SAMPLE_CHARACTERS = 2**17
_SAMPLE_LINES = 200


def delimited_table(text: str, delimiters: Iterable[str] = DELIMITERS) -> Table | None:
    """Where one of the delimiters splits at least half of the lines."""
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    delimiter = hint[1] if hint else _delimiter(first_lines(text), delimiters)
    if delimiter is None:
        return None
    check_size(0, text.count(delimiter))
    return Table(f"text, split at {DELIMITERS[delimiter]}", _records(text, delimiter))


def spaced_table(text: str) -> Table | None:
    """Where spaces set off columns. A line with another number of them stays whole."""
    width = spaced_width(first_lines(text))
    if width < 2:
        return None

    def split(line: str) -> list[str]:
        cells = line.split()
        return cells if len(cells) == width else [line]

    check_size(0, width * text.count("\n"))
    return Table("text, split at spaces", split_lines(text, split), spaced=True)


def line_table(text: str) -> Table:
    return Table(ONE_A_LINE, split_lines(text, lambda line: [line]))


def first_lines(text: str) -> list[str]:
    """Those that the format is told by. None is blank."""
    lines = text.lstrip()[:_SAMPLE_CHARACTERS].split("\n")
    return [line for line in lines if line.strip()][:_SAMPLE_LINES]


def spaced_width(lines: list[str]) -> int:
    """How many columns the lines have, or 0 if they do not line up as a table's do.

    Without numbers, only the first line may differ. Otherwise phrases would pass for rows.
    """
    widths = [len(line.split()) for line in lines] or [0]
    [(width, count)] = Counter(widths).most_common(1)
    lined_up = width == 1 or has_numbers(lines) or set(widths[1:]) <= {width}
    return width if 2 * count > len(lines) and lined_up else 0


def has_numbers(lines: list[str]) -> bool:
    """Whether most of them have a field that starts as a number does."""
    return most(re.search(r"(?<!\S)[^\w\s]?\d", line) for line in lines)


def split_lines(text: str, split: Callable[[str], list[str]]) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        cells = split(line.strip())
        if '"' in line:
            cells = list(map(_unquoted, cells))
        if any(cells):
            yield Row(number, cells)


def cell_counts(lines: list[str], delimiter: str) -> list[int]:
    # A tab before or after a lone entry is a stray space.
    return [
        len(next(csv.reader([line], delimiter=delimiter))) if delimiter in line.strip() else 1
        for line in lines
    ]


def _unquoted(cell: str) -> str:
    return cell[1:-1].strip() if cell[0] == cell[-1] == '"' else cell


def _delimiter(lines: list[str], delimiters: Iterable[str]) -> str | None:
    """The one that splits most lines alike, if it splits at least half of them."""
    alike = {}
    for delimiter in delimiters:
        counts = cell_counts(lines, delimiter)
        split = [count for count in counts if count > 1]
        only_a_title = len(split) == 1 and counts[-1] == 1
        if split and 2 * len(split) >= len(lines) and not only_a_title:
            alike[delimiter] = max(Counter(split).values())
    return max(alike, key=alike.__getitem__, default=None)


def _records(text: str, delimiter: str) -> Iterator[Row]:
    lines = text.split("\n")
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for record in reader:
            spans = reader.line_num > done + 1 or reader.line_num == len(lines)
            if spans and "\n" in "".join(record):  # A stray quotation mark swallows later rows.
                list(csv.reader(lines[done : reader.line_num], reader.dialect, strict=True))
            if any(cells := [cell.strip() for cell in record]):
                yield Row(done + 1, cells)
            done = reader.line_num
    except csv.Error:
        raise GuessGymError(
            f"row {done + 1} has a quotation mark that is never closed, or a cell far too long"
        ) from None
