"""Rows of text cells: the form that every kind of file is brought to."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import GuessGymError

Column = int | str | None
"""A column as a user names it: by its heading, or by its number from 1."""

MOST_ROWS = 2_000_000
MOST_CELLS = 10_000_000

# What the last row is called where it sums the others.
TOTALS = frozenset({"total", "totals", "grand total", "sum", "summe", "gesamt", "итого", "σύνολο"})

TICKS = frozenset("✓✔✅☑")
YES = TICKS | {"true", "t", "yes", "y", "1", "x", "ja", "wahr", "oui"}
YES |= {"vrai", "sí", "si", "sì", "sim", "verdadero", "vero", "waar", "да", "истина", "ναι"}
NO = frozenset({"false", "f", "no", "n", "0", "-", "–", "—", "✗", "✘", "❌", "☐", "nein", "non"})
NO |= {"falsch", "faux", "não", "falso", "nee", "onwaar", "нет", "ложь", "όχι"}
YES_OR_NO = YES | NO
# How R, pandas, databases and people mark a missing value. "none" is a value.
MISSING = frozenset({"na", "n/a", "n.a", "<na>", "nan", "null", "\\n"})

# Soft hyphens, joiners and direction marks, which come along with text pasted from the web.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
# Between letters of a script such as Persian, or between emoji, a joiner changes how they look.
_SHAPED = r"[^\0-\u05ff\s\u200b-\u200f]"
_JOINER = re.compile(rf"(?<={_SHAPED})([\u200c\u200d])(?={_SHAPED})")


class Row(NamedTuple):
    number: int
    """As the user's editor or spreadsheet counts."""
    cells: list[str]
    """Stripped, and not all blank."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass
class Table:
    form: str
    """The format in words, such as "UTF-8 text, split at semicolons"."""
    rows: Iterator[Row]
    headed: bool | None = None
    """Whether the first row is a header, where the format says so."""
    typed: bool = False
    """Cells had types and places of their own: no row is ragged, and 1.234 is a fraction."""
    spaced: bool = False
    """Lines were split at spaces, so neighbouring cells may be one phrase."""
    bold_rows: frozenset[int] = frozenset()
    groups: dict[str, list[str]] = field(default_factory=dict)
    """Named lists of text. On a board they are a character's traits, and otherwise words."""
    notices: list[str] = field(default_factory=list)


def visible(text: str) -> str:
    """Without invisible characters, and with accents composed."""
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def tidy(cell: str) -> str:
    """With single spaces, and no invisible characters but the joiners that show."""
    if not cell.isascii():
        cell = "".join(p if at % 2 else visible(p) for at, p in enumerate(_JOINER.split(cell)))
    return " ".join(cell.split())


def heading_key(cell: str) -> str:
    """A heading in the form that the lists of known headings hold."""
    return tidy(visible(cell).lower().replace("_", " ")).strip(".:* ")


def most(votes: Iterable[object]) -> bool:
    """Whether more than half are true."""
    return sum(1 if vote else -1 for vote in votes) > 0


def check_size(rows: int, cells: int = 0) -> None:
    if rows > MOST_ROWS:
        raise GuessGymError(f"more than the limit of {MOST_ROWS:,} rows")
    if cells > MOST_CELLS:
        raise GuessGymError(f"more than the limit of {MOST_CELLS:,} cells")
