"""Turns the `words` argument into a word list, once a process."""

import os
import string
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

from ..errors import GuessGymError, a_few, quoted, whole_number
from ..readers.delimited import ONE_A_LINE
from ..readers.files import FileReader, existing_file
from ..readers.table import MOST_ROWS, Column, Table
from ..readers.text import warn_once
from ..readers.word_lists import word_list_table
from .corpora import corpus_entries
from .observation import PLACES
from .spelling import spellings, word_list
from .word_files import WordTable, entry_count
from .words import WordList

WordSource = str | os.PathLike[str] | Iterable[str] | WordList

BUNDLED = ("brown", "web2", "common")
DATA = Path(__file__).with_name("data")
MOST_FILE_BYTES = 64 * 2**20
_FIRST_WORDS = "; to play the first word of each line, set column=1"


@dataclass(frozen=True)
class WordReading:
    """A word list, and how its source was understood."""

    words: WordList
    form: str
    skipped: tuple[str, ...] = ()
    above: tuple[str, ...] = ()
    """The rows that were a title or a header."""
    notices: tuple[str, ...] = ()
    table: WordTable | None = None
    """A file's, kept for its counts."""


def is_name(source: str) -> bool:
    """Whether it stands for a bundled list or a corpus, and not for a file."""
    return source in BUNDLED or source.startswith("nltk:")


def load_words(source: WordSource, encoding: str | None = None, column: Column = None) -> WordList:
    """The list that a `words` argument stands for. `encoding` and `column` are for a file."""
    return source if isinstance(source, WordList) else read_words(source, encoding, column).words


def read_counts(source: WordSource, encoding: str | None, column: Column) -> dict[str, float]:
    """Each word's count in a frequency list. Entries that are one word add up."""
    table = None if isinstance(source, WordList) else read_words(source, encoding, column).table
    try:
        if table is None:
            raise GuessGymError("give a file with a column of counts, or a mapping")
        spelt, _ = spellings(table.entries)
        counts: dict[str, float] = defaultdict(float)
        for entry, count in table.counts(str(source)):
            counts[spelt[entry]] += count
    except GuessGymError as error:
        shown = quoted(os.fspath(source) if isinstance(source, os.PathLike) else source)
        raise GuessGymError(f"cannot weight {shown} by counts: {error}") from None
    return counts


def read_words(
    source: str | os.PathLike[str] | Iterable[str],
    encoding: str | None = None,
    column: Column = None,
) -> WordReading:
    """The list, and how its source was understood."""
    if isinstance(source, str) and source in BUNDLED:
        return _bundled(source)
    if isinstance(source, str) and source.startswith("nltk:"):
        return _from_corpus(source.removeprefix("nltk:"))
    if isinstance(source, str | os.PathLike):
        if not isinstance(column, str | None):
            column = whole_number("column, if it is no heading,", column, 1)
        return _from_file(existing_file("word list", source, BUNDLED), encoding, column)
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise GuessGymError(
            f"words must be a list's name, a path or a sequence of words, not {quoted(source)}"
        )
    entries = tuple(islice(source, MOST_ROWS + 1))
    if not all(issubclass(kind, str) for kind in set(map(type, entries))):
        others = (entry for entry in entries if not isinstance(entry, str))
        raise GuessGymError(f"words must all be text, unlike {a_few(others)}")
    return _from_sequence(entries)


@cache
def _bundled(name: str) -> WordReading:
    # They were cleaned when they were built.
    words = (DATA / f"{name}.txt").read_text(encoding="ascii").split()
    return WordReading(WordList(words, string.ascii_lowercase), "bundled list")


@lru_cache(maxsize=4)
def _from_corpus(name: str) -> WordReading:
    # Running text is full of numbers and punctuation, so skipping them is no news.
    words, skipped = word_list(corpus_entries(name))
    return WordReading(words, "NLTK corpus", skipped)


@lru_cache(maxsize=16)
def _from_sequence(entries: tuple[str, ...]) -> WordReading:
    return _reading("words", "sequence", list(map(str, entries)), [])


def _from_table(table: Table, name: str, column: Column) -> WordReading:
    found = WordTable(table, not name.lower().endswith((".csv", ".tsv", ".xlsx")), column)
    return _reading(name, table.form, found.entries, table.notices, found)


_from_file = FileReader(word_list_table, _from_table, MOST_FILE_BYTES)


def _reading(
    name: str, form: str, entries: list[str], notices: list[str], table: WordTable | None = None
) -> WordReading:
    hint = _FIRST_WORDS if form.endswith(ONE_A_LINE) and any(" " in e for e in entries) else ""
    if len(entries) > MOST_ROWS:
        raise GuessGymError(f"more than the limit of {MOST_ROWS:,} words")
    try:
        words, skipped = word_list(entries)
    except GuessGymError as error:
        raise GuessGymError(f"{error}{hint}") from None
    if skipped:
        count = entry_count(len(skipped))
        reason = f"that cannot be played (only letters, up to {PLACES})"
        notices.insert(0, f"skipped {count} {reason}: {a_few(skipped)}{hint}")
    warn_once(name, notices)
    above = tuple(", ".join(row.filled) for row in table.above) if table else ()
    return WordReading(words, form, skipped, above, tuple(notices), table)
