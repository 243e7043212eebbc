from guessgym.envs.hangman.slurs import is_slur, without_slurs
from guessgym.envs.hangman.word_sources import load_words


def test_a_slur_is_known_in_any_case_and_with_its_endings():
    assert all(map(is_slur, ["wop", "WOPS", "Krautheads"]))


def test_words_that_only_hold_or_begin_like_a_slur_are_shown():
    harmless = ["japan", "raccoon", "spice", "squawk", "injunction", "hundred"]
    assert without_slurs(["wop", *harmless]) == harmless


def test_brown_keeps_its_slurs_and_common_has_none():
    assert any(map(is_slur, load_words("brown").words))
    assert not any(map(is_slur, load_words("common").words))
