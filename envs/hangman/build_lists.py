"""Rebuilds the bundled word lists: `python -m guessgym.envs.hangman.build_lists --help`."""

import argparse
from pathlib import Path

from ..errors import GuessGymError, a_few
from ..readers.text import read_bytes, read_text
from ..storage import write_atomically
from .word_sources import BUNDLED, DATA, load_words
from .words import WordList

__all__ = ["main"]

_CORPORA = {"brown": "nltk:brown", "web2": "nltk:words"}
_SHORTEST_COMMON_WORD = 3


def common_words(scowl: Path) -> WordList:
    """SCOWL's two most frequent levels, with everyday words from the third, less unfit ones.

    SCOWL keeps names, abbreviations and contractions in other files than those read here.
    """
    added, left_out = _listed("common_added.txt"), _listed("common_left_out.txt")
    if strangers := added - _level(scowl, 35):
        raise GuessGymError(f"level 35 of SCOWL does not hold {a_few(sorted(strangers))}")
    return load_words(sorted((_level(scowl, 10) | _level(scowl, 20) | added) - left_out))


def _level(scowl: Path, level: int) -> set[str]:
    files = (scowl / f"{spelling}-words.{level}" for spelling in ("english", "american"))
    # On bytes, these tests pass a to z alone, whichever encoding the release uses.
    return {
        entry.decode()
        for file in files
        for entry in read_bytes(file).split()
        if entry.isalpha() and entry.islower() and len(entry) >= _SHORTEST_COMMON_WORD
    }


def _listed(name: str) -> set[str]:
    lines = read_text(DATA / name).splitlines()
    return {word for line in lines if not line.startswith("#") for word in line.split()}


def main(arguments: list[str] | None = None) -> None:
    """Rebuild the lists that the command line names."""
    parser = argparse.ArgumentParser(description="Rebuild bundled word lists from their sources.")
    parser.add_argument("lists", nargs="+", choices=BUNDLED)
    parser.add_argument("--out", type=Path, default=DATA, help="default: the package's own data")
    parser.add_argument(
        "--scowl",
        type=Path,
        default=Path("/usr/share/dict/scowl"),
        help="SCOWL's word files, for common; default: where Debian's scowl package puts them",
    )
    options = parser.parse_args(arguments)
    try:
        for name in options.lists:
            words = load_words(_CORPORA[name]) if name in _CORPORA else common_words(options.scowl)
            options.out.mkdir(parents=True, exist_ok=True)
            write_atomically(options.out / f"{name}.txt", "\n".join(sorted(words.words)) + "\n")
            print(f"{name}: {len(words):,} words, SHA-256 {words.digest}")
    except GuessGymError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
