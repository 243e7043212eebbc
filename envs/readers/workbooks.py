"""Reads a sheet of an Excel workbook."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from typing import Any

from ..errors import GuessGymError, a_few, quoted
from .table import Row, Table, check_size

_MOST_UNPACKED_BYTES = 256 * 2**20
_SAMPLE_ROWS = 50


def workbook_table(content: bytes) -> Table:
    with _library_errors():
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > _MOST_UNPACKED_BYTES:
            raise GuessGymError(
                f"unpacks to more than the limit of {_MOST_UNPACKED_BYTES >> 20} MB"
            )
        sheets = {sheet.title: sheet for sheet in _sheets(content, results=False)}
        samples = {title: _sample(sheet) for title, sheet in sheets.items()}
        used = [title for title, sample in samples.items() if sample]
        if not used:
            return Table("an empty workbook", iter(()))
        # A cover page or a sheet of notes is much shorter than the data.
        longest = max(map(len, samples.values()))
        title = next(title for title in used if 2 * len(samples[title]) > longest)
        bold = frozenset(cell.row for cell in samples[title] if cell.font.b)
    rows = _rows(sheets[title], content)
    table = Table(f"Excel workbook, sheet {quoted(title)}", rows, typed=True, bold_rows=bold)
    used.remove(title)
    if used:
        table.notices.append(f"read the sheet {quoted(title)} and not {a_few(used)}")
    return table


@contextmanager
def _library_errors() -> Iterator[None]:
    try:
        yield
    except GuessGymError:
        raise
    except Exception as error:  # openpyxl lets a damaged file raise whatever it runs into.
        raise GuessGymError(
            f"not a readable .xlsx workbook ({quoted(str(error))}); save it as .xlsx or CSV"
        ) from None


def _sheets(content: bytes, results: bool) -> list[Any]:
    """The visible sheets, with either their formulas or the saved results of those."""
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They concern styles and extensions, not cells.
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=results)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs record too small a size.
    return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _bounded(sheet: Any) -> Iterator[tuple[Any, ...]]:
    cells = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells += len(row)
        check_size(number, cells)
        yield row


def _sample(sheet: Any) -> list[Any]:
    """The first filled cell of each of the first filled rows."""
    filled = ([cell for cell in row if cell.value is not None] for row in _bounded(sheet))
    return list(islice((cells[0] for cells in filled if cells), _SAMPLE_ROWS))


def _rows(sheet: Any, content: bytes) -> Iterator[Row]:
    results = None
    with _library_errors():
        for number, row in enumerate(_bounded(sheet), 1):
            if any(cell.data_type == "f" for cell in row):
                if results is None:
                    [twin] = (s for s in _sheets(content, results=True) if s.title == sheet.title)
                    results = enumerate(twin.iter_rows(), 1)
                saved = next(cells for at, cells in results if at == number)
                _check_computed(row, saved)
                row = saved
            if any(cells := [_text(cell.value) for cell in row]):
                yield Row(number, cells)


def _check_computed(formulas: tuple[Any, ...], results: tuple[Any, ...]) -> None:
    for formula, result in zip(formulas, results, strict=True):
        # A formula that gave "" is marked as text; one never computed is marked as a number.
        if formula.data_type == "f" and result.value is None and result.data_type == "n":
            raise GuessGymError(
                f"the formula in cell {formula.coordinate} has no saved result; "
                "open the workbook in a spreadsheet program and save it"
            )


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value).strip()
