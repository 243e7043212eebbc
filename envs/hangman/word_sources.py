"""Turns the `words` argument into a word list, once a process."""

import os
import string
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ..errors import GuessGymError
from .observation import PLACES
from .words import WordList

WordSource = str | os.PathLike[str] | Iterable[str] | WordList

BUNDLED = ("brown", "web2")
DATA = Path(__file__).with_name("data")


def normalize(text: str) -> str:
    """A word or a letter as a list holds it."""
    return unicodedata.normalize("NFC", text.strip().lower())


def load_words(source: WordSource) -> WordList:
    if isinstance(source, WordList):
        return source
    if isinstance(source, str) and source in BUNDLED:
        return _from_file(DATA / f"{source}.txt")
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source))
    return _from_entries(tuple(source))


@lru_cache(maxsize=16)
def _from_file(path: Path) -> WordList:
    return _from_entries(tuple(path.read_text(encoding="utf-8").splitlines()))


@lru_cache(maxsize=16)
def _from_entries(entries: tuple[str, ...]) -> WordList:
    words = {word for word in map(normalize, entries) if word.isalpha() and len(word) <= PLACES}
    if not words:
        raise GuessGymError("the word list is empty")
    letters = set("".join(words))
    english = letters <= set(string.ascii_lowercase)
    return WordList(words, string.ascii_lowercase if english else "".join(sorted(letters)))
