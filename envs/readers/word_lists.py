"""Splits the text of a word list, which may also be a dictionary or a list from a program."""

import re
from collections import Counter

from ..errors import GuessGymError, a_few, quoted
from .delimited import (
    DELIMITERS,
    cell_counts,
    delimited_table,
    first_lines,
    has_numbers,
    line_table,
    spaced_table,
    spaced_width,
    split_lines,
)
from .table import Column, Row, Table, check_size, heading_key, most

# "walk/90 -> walked,walks": a headword, then its count or a sign that its forms follow.
_HEADWORD = re.compile(r"([^\W\d][^\s/,;|]*)(?:/(\d[\d.,]*)\b|(?:/\w+)?\s*(?:[-=]>|→)| [-–—=] )")
_HUNSPELL_COUNT = re.compile(r"\s*(\d{1,9})(\s+#.*)?\s*\n")
_STEM = re.compile(r"^[^\s/#](?:\\/|[^/\t\n ]| (?!\w\w:))*+", re.MULTILINE)
# "[otter, heron]", or "words = ('otter', 'heron')".
_BRACKETED = re.compile(r"\s*+(?:[\w ]++[=:]\s*+)?[\[({]([^][(){}]*+)[\])}];?\s*")
_LONGEST_PHRASE = 2


def word_list_table(text: str, suffix: str, column: Column) -> Table:
    """The first of these forms that the text has."""
    lines = first_lines(text)
    delimiters = [mark for mark in DELIMITERS if not _is_punctuation(mark, lines, column)]
    return (
        _hunspell(text, suffix)
        or _bracketed(text)
        or _headwords(text, lines, column)
        or delimited_table(text, delimiters)
        or _fields(text, lines, column)
        or spaced_table(text)
        or _plain_list(text, lines)
    )


def _is_punctuation(mark: str, lines: list[str], column: Column) -> bool:
    """Whether it stands inside numbers, as in "the 1,234", or in "FIG a soft, sweet fruit"."""
    if mark == "\t" or not lines:
        return False
    if mark == "," and not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines):
        return True
    parts = [line.strip().partition(mark) for line in lines if mark in line]
    words_before = [len(before.split()) * after.startswith(" ") for before, _, after in parts]
    alike = max(Counter(cell_counts(lines, mark)).values())
    if 4 * alike < 3 * len(lines):
        return most(count > 1 for count in words_before)
    # Where nearly all lines have as many cells, "a sweet fruit, fig" may be a row all the same.
    headed = mark in lines[0] and " " not in parts[0][0].strip()
    long = most(count > _LONGEST_PHRASE for count in words_before)
    return long and not headed and column in (None, 1)


def _hunspell(text: str, suffix: str) -> Table | None:
    """It opens with about the number of its entries, and flags follow a slash."""
    count = _HUNSPELL_COUNT.match(text)
    if count is None:
        return None
    stems = _STEM.findall(text, count.end())
    counted = 10 * abs(int(count[1]) - len(stems)) <= len(stems)
    if suffix != ".dic" and not (counted and "/" in text):
        return None
    rows = (Row(number, [stem.strip()]) for number, stem in enumerate(stems, 2))
    return Table("Hunspell dictionary", rows, headed=False)


def _bracketed(text: str) -> Table | None:
    found = _BRACKETED.fullmatch(text)
    if found is None:
        return None
    check_size(text.count(",") + text.count(";"))
    entries = (entry.strip().strip("'\"‘’“”") for entry in re.split(r"[,;\n]", found[1]))
    rows = (Row(number, [entry]) for number, entry in enumerate(entries, 1) if entry)
    return Table("text, a list in brackets", rows, headed=False)


def _headwords(text: str, lines: list[str], column: Column) -> Table | None:
    """What follows a headword is about it, and is a cell only for those who ask by `column`."""

    def split(line: str) -> list[str]:
        found = _HEADWORD.match(line)
        if found is None:
            return [line] if column is None else line.split(maxsplit=1)
        rest = None if column is None else line[found.end() :].strip()
        return [cell for cell in (*found.groups(), rest) if cell]

    if len(lines) < 2 or not most(map(_HEADWORD.match, lines)):
        return None
    return Table("text, a headword a line", split_lines(text, split))


def _fields(text: str, lines: list[str], column: Column) -> Table | None:
    """Where a column was asked for, every line is split at spaces, whatever its length."""
    usual = spaced_width(lines)
    if column is None or (usual == 1 and column != 1):
        return None
    width = _cells_needed(lines, column, usual)
    if width < 2:
        return None
    check_size(0, min(width * text.count("\n"), len(text) // 2))
    rows = split_lines(text, lambda line: line.split(maxsplit=min(width, len(line)) - 1))
    table = Table("text, split at spaces", rows, spaced=True)
    below_title = lines if usual == 1 else lines[1:]
    if usual and (longer := [line.strip() for line in below_title if len(line.split()) > usual]):
        table.notices.append(f"split {a_few(longer)} at spaces, though most lines are shorter")
    return table


def _cells_needed(lines: list[str], column: int | str, usual: int) -> int:
    """The last of them is the rest of a line. A heading that no line has needs none."""
    if isinstance(column, int):
        has_counts = usual > 1 and has_numbers(lines)
        return usual if has_counts else column + 1
    for fields in map(str.split, lines):
        if heading_key(column) in map(heading_key, fields):
            return len(fields)
    return 0


def _plain_list(text: str, lines: list[str]) -> Table:
    """A short phrase is an entry that cannot be played. A longer line may open with a word."""
    long = [line.strip() for line in lines if len(line.split()) > _LONGEST_PHRASE]
    if 2 * len(long) > len(lines):
        raise GuessGymError(
            f"most lines hold several words, as {quoted(long[0])} does; "
            "say which to play with column=, as in column=1 for the first"
        )
    return line_table(text)
