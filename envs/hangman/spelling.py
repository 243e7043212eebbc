"""Turns entries as people write them into distinct, playable, lower-case words."""

import re
import string
import unicodedata
from collections.abc import Collection, Iterable

from ..errors import GuessGymError, a_few
from ..readers.table import visible
from .observation import PLACES
from .words import WordList

# Russian textbooks mark the stressed vowel, which is no part of the spelling.
_STRESS = re.compile("(?<=[\u0400-\u04ff])[\u0300\u0301]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_WITHOUT_TONOS = str.maketrans("άέήίόύώΐΰ", "αεηιουωϊϋ")


def normalize(text: str) -> str:
    """A word or a letter as a list holds it."""
    if text.isascii():
        return text.strip().lower()
    # Python lowers the Turkish İ to an i and a second dot.
    lowered = visible(visible(text).replace("İ", "i").lower()).strip()
    lowered = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), lowered)
    return _STRESS.sub("", lowered)


def playable(word: str) -> bool:
    """A mark that has no composed form, such as a Hindi vowel sign, is a letter of its own."""
    if len(word) > PLACES or not word[:1].isalpha():
        return False
    return word.isalpha() or all(unicodedata.category(letter)[0] in "LM" for letter in word)


def word_list(entries: Iterable[str]) -> tuple[WordList, tuple[str, ...]]:
    """The list, and the distinct entries that cannot be played."""
    spelt, skipped = spellings(entries)
    if not spelt:
        reason = f": only letters, up to {PLACES}, can be played, and not {a_few(skipped)}"
        raise GuessGymError("the word list is empty" + (reason if skipped else ""))
    words = dict.fromkeys(spelt.values())
    letters = set("".join(words))
    english = letters <= set(string.ascii_lowercase)
    return WordList(words, string.ascii_lowercase if english else "".join(sorted(letters))), skipped


def spellings(entries: Iterable[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The word that each entry stands for, and the distinct entries that cannot be played."""
    distinct = dict.fromkeys(entries)
    # Where dotted and dotless i are both common the list is Turkish, and I lowers to ı.
    turkish = 10 * sum("ı" in entry or "İ" in visible(entry) for entry in distinct) > len(distinct)
    spelt: dict[str, str] = {}
    in_capitals: dict[str, str] = {}
    skipped = []
    for entry in distinct:
        word = normalize(visible(entry).replace("I", "ı") if turkish else entry)
        if playable(word):
            (in_capitals if entry.isupper() else spelt)[entry] = word
        elif word:
            skipped.append(entry)
    if in_capitals:
        known = _capital_forms(spelt.values())
        spelt |= {e: known.get(visible(e).strip(), word) for e, word in in_capitals.items()}
    return spelt, tuple(skipped)


def _capital_forms(words: Collection[str]) -> dict[str, str]:
    """Capitals lose something: STRASSE is straße, ΟΔΟΣ is οδός, and neither is a second word."""
    forms = {word.translate(_WITHOUT_TONOS).upper(): word for word in words if not word.isascii()}
    return forms | {word.upper(): word for word in words}
