"""Words that we never spell out unasked. The games deal them all the same."""

import fnmatch
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_LIST = Path(__file__).with_name("data") / "slurs.txt"


def is_slur(word: str) -> bool:
    return _pattern().match(word.lower()) is not None


def without_slurs(words: Iterable[str]) -> list[str]:
    return [word for word in words if not is_slur(word)]


@cache
def _pattern() -> re.Pattern[str]:
    lines = _LIST.read_text(encoding="utf-8").splitlines()
    entries = [entry for line in lines if not line.startswith("#") for entry in line.split()]
    return re.compile("|".join(map(fnmatch.translate, entries)))
