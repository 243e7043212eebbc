"""Turns a file into text."""

import codecs
import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from ..errors import GuessGymError, GuessGymWarning, quoted

MOST_BYTES = 128 * 2**20

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_SAVE_AS_UTF8 = 'save it as UTF-8 (under Save As: "CSV UTF-8" in Excel, Encoding in Notepad)'
_SET_ENCODING = (
    "set encoding= to how it was saved, such as cp1252 (Western Windows), cp1250 (Central "
    "European), cp1251 (Cyrillic), cp1253 (Greek), cp1254 (Turkish), mac-roman or utf-16-le"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SAMPLE = 2**16


def warn_once(name: str, notices: Iterable[str]) -> None:
    """All that there is to say about one source, as a single notice."""
    if text := "; ".join(notices):
        warnings.warn(f"{name}: {text}", GuessGymWarning, stacklevel=2)


def read_text(path: str | os.PathLike[str], most_bytes: int = MOST_BYTES) -> str:
    """The text of a file, with "\\n" line ends."""
    content = read_bytes(path, most_bytes)
    try:
        return _decode(content, encoding_of(content), _SAVE_AS_UTF8)
    except GuessGymError as error:
        raise GuessGymError(f"{path}: {error}") from None


def read_bytes(path: str | os.PathLike[str], most_bytes: int = MOST_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size <= most_bytes:
                # A pipe has no size, so the limit also bounds the read.
                content = file.read(size + 1 if size else most_bytes + 1)
                if len(content) <= most_bytes:
                    return content
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise GuessGymError(f"cannot read {path}: {reason.lower()}") from None
    raise GuessGymError(f"{path} is larger than the limit of {most_bytes / 2**20:g} MB")


def encoding_of(content: bytes, stated: str | None = None) -> str:
    """The one that a byte order mark gives, else the one stated, else UTF-8. Never a guess."""
    marked = (name for mark, name in _MARKS.items() if content.startswith(mark))
    return next(marked, stated or "UTF-8")


def decode(content: bytes, encoding: str) -> str:
    """As `read_text`, for a file whose encoding the user can state."""
    return _decode(content, encoding, f"{_SET_ENCODING}; or {_SAVE_AS_UTF8}")


def _decode(content: bytes, encoding: str, cure: str) -> str:
    try:
        text = _plain(content.decode(encoding))
    except UnicodeDecodeError as error:
        line = _plain(content[: error.start].decode(encoding, "replace")).count("\n") + 1
        raise GuessGymError(f"line {line} is not {encoding} text; {cure}") from None
    except (LookupError, ValueError):
        raise GuessGymError(f"unknown encoding {quoted(encoding)}; {cure}") from None
    if control := _CONTROL.search(text, 0, _SAMPLE):
        line = text.count("\n", 0, control.start()) + 1
        raise GuessGymError(f"line {line} holds {control[0]!r}, so is not {encoding} text; {cure}")
    return text


def _plain(text: str) -> str:
    # Files that were joined hold further marks, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
