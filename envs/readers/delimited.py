"""Reads plain lines, CSV and TSV. The content says which it is, since file names often lie."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from ..errors import GuessGymError
from .table import Row, Table, check_size

# Ties go to the first: a file split at semicolons may have a decimal comma in every row.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_EXCEL_HINT = re.compile(r'"?sep=([\t;,|])"?[\t;,]*(?=\n)', re.IGNORECASE)
_WORD_AND_COUNT = re.compile(r"\S+ +\d[\d.,]*|\d[\d.,)]* +\S+")
_STEM = re.compile(r"^[^\s/#](?:\\/|[^/\t\n ]| (?!\w\w:))*+", re.MULTILINE)
_SAMPLE_CHARACTERS = 2**17
_SAMPLE_LINES = 200


def delimited_table(text: str, suffix: str) -> Table:
    check_size(text.count("\n"))
    # A Hunspell dictionary opens with about the number of its entries, and flags follow a slash.
    if count := re.match(r"\s*(\d{1,9})(\s+#.*)?\s*\n", text):
        stems = _STEM.findall(text, count.end())
        if suffix == ".dic" or ("/" in text and 10 * abs(int(count[1]) - len(stems)) <= len(stems)):
            rows = (Row(number, [stem.strip()]) for number, stem in enumerate(stems, 2))
            return Table("Hunspell dictionary", rows, headed=False)
    hint = _EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    lines = text.lstrip()[:_SAMPLE_CHARACTERS].split("\n")
    sample = [line for line in lines if line.strip()][:_SAMPLE_LINES]
    delimiter = hint[1] if hint else _delimiter(sample)
    if delimiter:
        check_size(0, text.count(delimiter))
        return Table(
            f"text, split at {_DELIMITERS[delimiter]}", _records(text.split("\n"), delimiter)
        )
    if 2 * sum(bool(_WORD_AND_COUNT.fullmatch(line.strip())) for line in sample) > len(sample):
        return Table("text, split at spaces", _lines(text, most_splits=2))
    return Table("text, one entry a line", _lines(text, most_splits=0))


def _delimiter(sample: list[str]) -> str | None:
    """The one that splits most lines alike, if it splits at least half of them."""
    best, most_alike = None, 0
    for delimiter in _DELIMITERS:
        # A tab before or after a lone entry is a stray space.
        lines = [line for line in sample if delimiter in line.strip()]
        widths = [len(next(csv.reader([line], delimiter=delimiter))) for line in lines]
        split = [width for width in widths if width > 1]
        only_a_title = len(split) == 1 and lines[-1] != sample[-1]
        if split and 2 * len(split) >= len(sample) and not only_a_title:
            alike = max(Counter(split).values())
            if alike > most_alike:
                best, most_alike = delimiter, alike
    return best


def _records(lines: list[str], delimiter: str) -> Iterator[Row]:
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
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


def _lines(text: str, most_splits: int) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        entry = line.strip()
        if entry[:1] == entry[-1:] == '"':
            entry = entry[1:-1].strip()
        if entry:
            cells = entry.split(maxsplit=most_splits)
            yield Row(number, cells if len(cells) == 2 else [entry])
