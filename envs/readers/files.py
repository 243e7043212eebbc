"""Finds a user's file, tells its format, and reads it once for as long as it stays the same."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from ..errors import GuessGymError, quoted, unknown
from .json_tables import json_table
from .table import Table, check_size
from .text import decode, encoding_of, read_bytes
from .workbooks import workbook_table

Result = TypeVar("Result")
Split = Callable[..., Table]
"""Makes a table of text that is not JSON, given the file's suffix and the reader's options."""

_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*["\[\]{])')
_UNREAD_FORMATS = {b"\xd0\xcf\x11\xe0": "an .xls, .doc or locked file", b"%PDF-": "a PDF"}
_UNREAD_FORMATS |= {b"{\\rtf": "rich text", b"\x1f\x8b": "compressed", b"<?xml": "XML"}
# Some file systems keep time in steps this long, so a newer file can change and keep its time.
_SETTLING_SECONDS = 2
_FILES_KEPT = 16


def existing_file(what: str, source: str | os.PathLike[str], bundled: Collection[str]) -> Path:
    name = os.fspath(source)
    path = os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
    if os.path.exists(path):  # noqa: PTH110 (and for a name that is too long)
        return Path(path)
    if isinstance(source, str) and not re.search(r"[./\\]", name):
        raise GuessGymError(f"{unknown(what, name, bundled)}, or give the path of a file")
    raise GuessGymError(f"cannot read the {what} {name}: no such file")


class FileReader(Generic[Result]):
    """Remembers what `interpret(table, name, *options)` made of each file's content."""

    def __init__(self, split: Split, interpret: Callable[..., Result], most_bytes: int) -> None:
        self._interpret, self._split = interpret, split
        self._most_bytes = most_bytes
        self._by_content: dict[tuple[Any, ...], Result] = {}
        self._by_stamp = lru_cache(_FILES_KEPT)(lambda stamp, *how: self._read(*how))

    def __call__(self, path: Path, encoding: str | None = None, *options: Any) -> Result:
        if not isinstance(encoding, str | None):
            raise GuessGymError(f"encoding must be a name such as 'cp1250', not {quoted(encoding)}")
        status = path.stat()
        stamp: tuple[int, ...] = (status.st_dev, status.st_ino)
        if stat.S_ISREG(status.st_mode):  # A pipe can be read only once.
            if abs(time.time() - max(status.st_mtime, status.st_ctime)) < _SETTLING_SECONDS:
                return self._read(path, encoding, *options)
            stamp += (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return self._by_stamp(stamp, path, encoding, *options)

    def _read(self, path: Path, encoding: str | None, *options: Any) -> Result:
        content = read_bytes(path, self._most_bytes)
        key = path.resolve(), hashlib.sha256(content).digest(), encoding, options
        if key not in self._by_content:
            try:
                table = self._table(content, path.suffix.lower(), encoding, *options)
                result = self._interpret(table, str(path), *options)
            except GuessGymError as error:
                raise GuessGymError(f"{path}: {error}") from None
            self._by_content = dict([*self._by_content.items(), (key, result)][-_FILES_KEPT:])
        return self._by_content[key]

    def _table(self, content: bytes, suffix: str, encoding: str | None, *options: Any) -> Table:
        if content.startswith(b"PK\x03\x04"):
            return workbook_table(content)
        for start, kind in _UNREAD_FORMATS.items():
            if content.startswith(start):
                raise GuessGymError(f"this is {kind}; save it as plain text, CSV or .xlsx")
        encoding = encoding_of(content, encoding)
        text = decode(content, encoding)
        if text.strip() and (suffix in (".json", ".jsonl") or _JSON_START.match(text)):
            table = json_table(text)
        else:
            check_size(text.count("\n"))
            table = self._split(text, suffix, *options)
        return replace(table, form=f"{encoding} {table.form}")
