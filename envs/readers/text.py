"""Reads a text file, however it was saved."""

import os
import re
import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ..errors import GuessGymError, GuessGymWarning, printable, quoted

MOST_BYTES = 128 * 2**20

_UNICODE = {"ascii": "UTF-8", "utf-8": "UTF-8", "utf-8-sig": "UTF-8", "utf-16": "UTF-16"}
_UNICODE |= {"utf-16-le": "UTF-16LE", "utf-16-be": "UTF-16BE", "utf-32": "UTF-32"}
_EIGHT_BIT = {f"cp{page}": f"Windows-{page}" for page in range(1250, 1255)}
_EIGHT_BIT |= {f"iso8859-{part}": f"ISO-8859-{part}" for part in (2, 7, 15)}
# With cp850 or cp852 among them, a no-break space in Windows-1252 would be read as an á.
_EIGHT_BIT |= {name: name for name in ("koi8-r", "cp866", "mac-roman")}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SAMPLE = 2**16


def warn_once(name: str, notices: Iterable[str]) -> None:
    """All that there is to say about one source, as a single notice."""
    if text := "; ".join(notices):
        warnings.warn(f"{name}: {text}", GuessGymWarning, stacklevel=2)


def read_text(path: str | os.PathLike[str], most_bytes: int = MOST_BYTES) -> str:
    """The text of a file, with "\\n" line ends."""
    text, _, notices = decode(read_bytes(path, most_bytes), str(path), "save it as UTF-8")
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


def decode(
    content: bytes, name: str, cure: str, encoding: str | None = None
) -> tuple[str, str, list[str]]:
    """The text, the name of its encoding, and a notice with the `cure` where that is a guess."""
    import chardet

    known = _UNICODE | _EIGHT_BIT
    detect = partial(chardet.detect, max_bytes=MOST_BYTES, compat_names=False)
    codec = encoding or detect(content, include_encodings=known)["encoding"] or "utf-8"
    shown = encoding or known[codec]
    try:
        text = content.decode(codec)
    except LookupError:
        raise GuessGymError(
            f"unknown encoding {quoted(encoding)}; try 'utf-8' or 'cp1250'"
        ) from None
    except ValueError:
        raise GuessGymError(f"{name} is not a text file in {shown}; {cure}") from None
    # Files that were joined hold further marks, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if control := _CONTROL.search(text, 0, _SAMPLE):
        line = text.count("\n", 0, control.start()) + 1
        raise GuessGymError(f"{name} is not a text file: line {line} holds {control[0]!r}; {cure}")
    if encoding or codec not in _EIGHT_BIT:
        return text, shown, []
    odd = printable(" ".join(sorted(sign for sign in set(text) if not sign.isascii())))
    guess = f"guessed the encoding {shown}, whose letters outside a to z are {odd}"
    return text, shown, [f"{guess}; if those are wrong, {cure}"]
