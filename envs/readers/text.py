"""Reads a text file, however it was saved."""

import codecs
import os
import re
from pathlib import Path

from ..errors import GuessGymError

MOST_BYTES = 128 * 2**20

# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_SAMPLE = 2**16
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")
_SAVE_AS_UTF8 = "save it as UTF-8"


def read_text(path: str | os.PathLike[str], most_bytes: int = MOST_BYTES) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, with "\\n" line ends."""
    return decode(read_bytes(path, most_bytes), str(path))[0]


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


def decode(content: bytes, name: str) -> tuple[str, str]:
    """The text, and the name of the encoding that it was in."""
    encoding = next((encoding for mark, encoding in _MARKS if content.startswith(mark)), None)
    encoding = encoding or _unmarked_encoding(content, name)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise GuessGymError(f"{name}, line {line}: not {encoding} text; {_SAVE_AS_UTF8}") from None
    if control := _CONTROL_CHARACTER.search(text, 0, _SAMPLE):
        line = text.count("\n", 0, control.start()) + 1
        raise GuessGymError(f"{name} is not a text file: line {line} holds {control[0]!r}")
    # Files that were joined hold further marks, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _unmarked_encoding(content: bytes, name: str) -> str:
    sample = content[:_SAMPLE]
    # In UTF-16 a line end, like a letter of most alphabets, has a byte that UTF-8 text has not.
    if len(content) % 2 == 0 and 25 * len(_CONTROL_BYTE.findall(sample)) > len(sample):
        return _utf16_order(sample, name)
    try:
        content.decode("UTF-8")
    except UnicodeDecodeError as error:
        start = max(0, error.start - _SAMPLE // 2)
        return _eight_bit_encoding(content[start : start + _SAMPLE], name)
    return "UTF-8"


def _utf16_order(sample: bytes, name: str) -> str:
    """In the right byte order, text has line ends and spaces, or at least low code points."""

    def plausibility(encoding: str) -> tuple[int, int]:
        text = sample.decode(encoding, "ignore")
        return sum(map(text.count, "\n\r\t ,;")), sum(character < "\u1000" for character in text)

    encoding = max("UTF-16LE", "UTF-16BE", key=plausibility)
    separators, low = plausibility(encoding)
    if 100 * separators < len(sample) and 4 * low < len(sample):
        raise GuessGymError(f"{name} is not a text file")
    return encoding


def _eight_bit_encoding(sample: bytes, name: str) -> str:
    """Any bytes pass for Windows-1252, so look for the signs of another encoding first."""
    as_utf8 = sample.decode("UTF-8", "replace")
    broken = as_utf8.count("\ufffd")
    if len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8)) >= broken:
        return "UTF-8"  # Damaged; decoding it names the line.
    high_bytes = len(re.findall(rb"[\x80-\xff]", sample))
    other_script = 2 * sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample))) > high_bytes
    # Mac OS Roman's ä, é and ü would be capitals in the middle of a word.
    if other_script or re.search(rb"[a-z][\x8a\x8e\x9f]", sample):
        raise GuessGymError(
            f"{name} is in an old encoding other than Windows-1252; {_SAVE_AS_UTF8}"
        )
    return "Windows-1252"
