"""Reads plain lines, CSV and TSV. The content says which it is, since file names often lie."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from ..errors import GuessGymError
from .table import Row, Table, check_size, most

# Ties go to the first: a file split at semicolons may have a decimal comma in every row.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_EXCEL_HINT = re.compile(r'"?sep=([\t;,|])"?[\t;,]*(?=\n)', re.IGNORECASE)
# "walk/90 -> walked,walks": a headword, then its count or a sign that its forms follow.
_HEADWORD = re.compile(r"([^\W\d][^\s/,;|]*)(?:/(\d[\d.,]*)\b|(?:/\w+)?\s*(?:[-=]>|→)| [-–—=] )")
_STEM = re.compile(r"^[^\s/#](?:\\/|[^/\t\n ]| (?!\w\w:))*+", re.MULTILINE)
_SAMPLE_CHARACTERS = 2**17
_SAMPLE_LINES = 200


def dictionary_table(text: str, suffix: str) -> Table:
    """A word list may also be a dictionary, whose lines open with a word and go on about it."""
    check_size(text.count("\n"))
    # A Hunspell dictionary opens with about the number of its entries, and flags follow a slash.
    if count := re.match(r"\s*(\d{1,9})(\s+#.*)?\s*\n", text):
        stems = _STEM.findall(text, count.end())
        if suffix == ".dic" or ("/" in text and 10 * abs(int(count[1]) - len(stems)) <= len(stems)):
            rows = (Row(number, [stem.strip()]) for number, stem in enumerate(stems, 2))
            return Table("Hunspell dictionary", rows, headed=False)
    sample = _sample(text)
    if most(map(_HEADWORD.match, sample)):
        return Table("text, a headword a line", _lines(text, _headword))
    # Commas that all stand between digits, as in "the 1,234", set off no word.
    commas = any(re.search(r"(?<!\d),|,(?!\d)", line) for line in sample)
    return delimited_table(text, suffix, _DELIMITERS if commas else "\t;|")


def delimited_table(text: str, suffix: str, delimiters: Iterable[str] = _DELIMITERS) -> Table:
    check_size(text.count("\n"))
    hint = _EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    sample = _sample(text)
    delimiter = hint[1] if hint else _delimiter(sample, delimiters)
    if delimiter:
        check_size(0, text.count(delimiter))
        return Table(f"text, split at {_DELIMITERS[delimiter]}", _records(text, delimiter))
    if (width := _spaced_width(sample)) > 1:
        check_size(0, width * text.count("\n"))
        rows = _lines(text, lambda line: cells if len(cells := line.split()) == width else [line])
        return Table("text, split at spaces", rows, spaced=True)
    return Table("text, one entry a line", _lines(text, lambda line: [line]))


def _sample(text: str) -> list[str]:
    lines = text.lstrip()[:_SAMPLE_CHARACTERS].split("\n")
    return [line for line in lines if line.strip()][:_SAMPLE_LINES]


def _headword(line: str) -> list[str]:
    return list(filter(None, found.groups())) if (found := _HEADWORD.match(line)) else [line]


def _spaced_width(sample: list[str]) -> int:
    """How many cells most lines have, unless they look like phrases in a list of words."""
    widths = [len(line.split()) for line in sample] or [1]
    [(width, count)] = Counter(widths).most_common(1)
    counted = most(re.search(r"\d", line) for line in sample)
    return width if 2 * count > len(sample) and (counted or 1 not in widths[1:]) else 1


def _delimiter(sample: list[str], delimiters: Iterable[str]) -> str | None:
    """The one that splits most lines alike, if it splits at least half of them."""
    alike = {}
    for delimiter in delimiters:
        # A tab before or after a lone entry is a stray space.
        lines = [line for line in sample if delimiter in line.strip()]
        widths = [len(next(csv.reader([line], delimiter=delimiter))) for line in lines]
        split = [width for width in widths if width > 1]
        only_a_title = len(split) == 1 and lines[-1] != sample[-1]
        if split and 2 * len(split) >= len(sample) and not only_a_title:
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


def _lines(text: str, split: Callable[[str], list[str]]) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        cells = split(line.strip())
        if '"' in line:
            cells = [cell[1:-1].strip() if cell[0] == cell[-1] == '"' else cell for cell in cells]
        if any(cells):
            yield Row(number, cells)
