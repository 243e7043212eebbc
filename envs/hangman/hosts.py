"""The hosts of Adversarial Hangman, which choose among the answers that some word still fits."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Protocol

import numpy as np

from ..arrays import Ints
from ..errors import GuessGymError, a_few, exited, one_of, quoted
from .minimax import worst_answer
from .word_index import families_of, family_rank
from .words import WordList

__all__ = ["HOSTS", "Dodge", "Host", "LargestFamily", "Minimax"]

Families = Mapping[int, Sequence[str]]


class Host(Protocol):
    """What `adversary=` takes. One host serves all the games of a batch, in turn."""

    def answer(self, letter: str, families: Families, /) -> int:
        """One key of `families`, which maps each answer to the fitting words that give it.

        An answer is a bit mask of the letter's places, with bit 0 for the first; 0 is a miss.
        """


class LargestFamily:
    """Keeps the most words. Ties go to the fewest places, then to the smallest mask."""

    def answer(self, letter: str, families: Families) -> int:
        return min(families, key=lambda places: family_rank(len(families[places]), places))


class Dodge(LargestFamily):
    """Says "miss" whenever a fitting word allows, and otherwise keeps the most words."""

    def answer(self, letter: str, families: Families) -> int:
        return 0 if 0 in families else super().answer(letter, families)


class Minimax:
    """Forces the most mistakes from a perfect guesser. Ties go as for `LargestFamily`."""

    def answer(self, letter: str, families: Families) -> int:
        # The search takes only whole positions, and any words are one in a list of their own.
        fitting = [word for family in families.values() for word in family]
        words = WordList(fitting, "".join(sorted(set(letter).union(*fitting))))
        return worst_answer(words, np.arange(len(words)), words.alphabet.index(letter))


HOSTS: Mapping[str, Host] = {
    "largest-family": LargestFamily(),
    "dodge": Dodge(),
    "minimax": Minimax(),
}


def host_of(adversary: Any) -> Host:
    if isinstance(adversary, str):
        return HOSTS[one_of("adversary", adversary, HOSTS)]
    if isinstance(adversary, type) or not callable(getattr(adversary, "answer", None)):
        raise GuessGymError(
            f"adversary must be {', '.join(HOSTS)} or an object with a method "
            f"answer(letter, families), not {quoted(adversary)}"
        )
    host: Host = adversary
    return host


def ask(host: Host, words: WordList, fitting: Ints, letter: int) -> int:
    """The host's checked answer, where `fitting` are the rows of `words` that fit so far."""
    rows = families_of(words, fitting, letter)
    families = {answer: [words.words[row] for row in rows[answer].tolist()] for answer in rows}
    return checked_answer(host, words.alphabet[letter], families)


def checked_answer(host: Host, letter: str, families: Families) -> int:
    try:
        # The host may change what it is given.
        answer = host.answer(letter, {places: list(words) for places, words in families.items()})
    except SystemExit as stop:
        raise exited("host", stop) from stop
    if isinstance(answer, bool) or not isinstance(answer, Integral) or answer not in families:
        raise GuessGymError(
            f"the host answered {quoted(answer)} to {quoted(letter)}, which no fitting word gives; "
            f"the keys of its families were {a_few(map(str, families))}"
        )
    return int(answer)
