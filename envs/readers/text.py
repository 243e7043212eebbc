"""Reads a text file, however it was saved."""

import math
import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from ..errors import GuessGymError, GuessGymWarning, quoted

MOST_BYTES = 128 * 2**20

# Each further candidate, such as Windows-1250, gets short Windows-1252 lists misread.
_UNICODE = {"ascii": "UTF-8", "utf_8": "UTF-8", "utf_16": "UTF-16", "utf_32": "UTF-32"}
_UNICODE |= {"utf_16_le": "UTF-16LE", "utf_16_be": "UTF-16BE"}
_EIGHT_BIT = {f"cp{page}": f"Windows-{page}" for page in (1251, 1252, 1253)}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SAMPLE = 2**16


def warn_once(name: str, notices: Iterable[str]) -> None:
    """All that there is to say about one source, as a single notice."""
    if text := "; ".join(notices):
        warnings.warn(f"{name}: {text}", GuessGymWarning, stacklevel=2)


def read_text(path: str | os.PathLike[str], most_bytes: int = MOST_BYTES) -> str:
    """The text of a file, with "\\n" line ends."""
    text, _, notices = decode(read_bytes(path, most_bytes), str(path))
    warn_once(str(path), notices)
    return text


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


def decode(content: bytes, name: str) -> tuple[str, str, list[str]]:
    """The text, the name of its encoding, and a notice where that is a guess."""
    from charset_normalizer import from_bytes

    known = _UNICODE | _EIGHT_BIT
    # Lists and tables are not prose, so the library scores them as noise: none is too noisy, and
    # where UTF-8 is a match it goes first, or a board of ticks would be read as Cyrillic.
    matches = from_bytes(
        content, cp_isolation=[*known], threshold=math.inf, preemptive_behaviour=False
    )
    as_utf8 = (m for m in matches if known[m.encoding] == "UTF-8" and not _control(str(m)))
    match = next(as_utf8, matches.best())
    if match is None:
        raise GuessGymError(f"{name} is not a text file in a known encoding; save it as UTF-8")
    # Files that were joined hold further marks, and DOS ends a file with Ctrl-Z.
    text = str(match).replace("\ufeff", "").removesuffix("\x1a")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if control := _control(text):
        line = text.count("\n", 0, control.start()) + 1
        raise GuessGymError(f"{name} is not a text file: line {line} holds {control[0]!r}")
    encoding = known[match.encoding]
    if match.encoding in _EIGHT_BIT and (odd := re.search(r"\b\w{0,40}[^\0-~]\w*|[^\0-~]", text)):
        guess = f"guessed the encoding {encoding}, which gives {quoted(odd[0])}"
        return text, encoding, [f"{guess}; if letters look wrong, save the file as UTF-8"]
    return text, encoding, []


def _control(text: str) -> re.Match[str] | None:
    return _CONTROL.search(text, 0, _SAMPLE)
