"""Numbers as people write them, with a decimal point or comma and marks between thousands."""

import re
from collections.abc import Collection
from decimal import Decimal

_STYLES = (  # A pattern, and how to bring a match to the form 1234.5
    (r"([1-9]\d{0,2}([, '’]\d{3})+|\d+)(\.\d*)?|\.\d+", str.maketrans("−", "-", ", '’")),
    (r"([1-9]\d{0,2}([. '’]\d{3})+|\d+)(,\d+)?", str.maketrans("−,", "-.", ". '’")),
)


def is_number(cell: str) -> bool:
    return bool(readings([cell], typed=False))


def readings(cells: Collection[str], typed: bool) -> list[dict[str, Decimal]]:
    """What the cells are worth, in each style that suits them all. `typed` is a table's."""
    found = []
    for pattern, table in _STYLES[: 1 if typed and not any("," in c for c in cells) else None]:
        number = re.compile(rf"[-−+]?({pattern})([eE][-+]?\d\d?)?")
        if all(len(cell) <= 40 and number.fullmatch(cell) for cell in cells):
            found.append({cell: Decimal(cell.translate(table)) for cell in cells})
    return found
