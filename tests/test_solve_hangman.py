import json

import pytest

from guessgym.envs.errors import GuessGymError
from guessgym.envs.hangman.minimax import lengths, solve_lengths, solver
from guessgym.envs.hangman.word_sources import load_words

WORDS = ["bat", "cat", "hat", "mat", "dog", "bill", "dill"]
VALUES = {3: 3, 4: 1}


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GUESSGYM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def solved(words):
    return {found.length: found.lower for found in solve_lengths(load_words(words)) if found.exact}


def test_the_cache_is_keyed_by_the_words_of_each_length(monkeypatch):
    assert solved(WORDS) == VALUES
    assert solved([*WORDS, "rat"]) == {3: 4, 4: 1}
    monkeypatch.setattr(lengths, "memory_for", lambda words: pytest.fail("searched again"))
    assert solved([word.upper() for word in reversed(WORDS)]) == VALUES
    assert solved(WORDS[:5]) == {3: 3}


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:20],
        lambda content: b"\xff\x00" * 5000,
        lambda content: content.replace(b'"value": 3', b'"value": 2'),
        lambda content: content.replace(b'"version": 1', b'"version": 2'),
    ],
)
def test_a_damaged_cache_is_mended(cache_folder, damage):
    solved(WORDS)
    sound = {path: path.read_bytes() for path in cache_folder.rglob("*.json")}
    assert any(damage(content) != content for content in sound.values())
    for path, content in sound.items():
        path.write_bytes(damage(content))
    assert solved(WORDS) == VALUES
    assert {path: path.read_bytes() for path in sound} == sound


def test_an_unusable_cache_costs_only_time(cache_folder):
    cache_folder.write_text("a file, not a folder")
    assert solved(WORDS) == VALUES
    assert cache_folder.read_text() == "a file, not a folder"


def test_bounds_hold_the_value_and_are_not_cached(cache_folder, cli):
    solver.memory_for.cache_clear()
    arguments = "solve", "adversarial-hangman", "--set", "length=3", "--seconds", 0
    arguments += "--set", "adversary=minimax"
    (found,) = json.loads(cli(*arguments, "--json").out)
    assert 10 <= found["lower"] <= 15 <= found["upper"] <= 20
    assert (found["exact"], found["value"]) == (False, None)
    table = cli(*arguments)
    assert "bounds" in table.out
    assert "exact" not in table.out
    assert "only bounds" in table.err
    assert not list(cache_folder.rglob("*.json"))


def test_the_command_prints_each_length(cli, tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("\n".join(WORDS))
    arguments = "solve", "adversarial-hangman", "--set", f"words={path}"
    found = json.loads(cli(*arguments, "--json").out)
    assert [row.pop("best_response")["value"] for row in found] == [3, 1]
    assert found == [
        {"length": 3, "words": 5, "lower": 3, "upper": 3, "exact": True, "value": 3},
        {"length": 4, "words": 2, "lower": 1, "upper": 1, "exact": True, "value": 1},
    ]
    rows = [line.split() for line in cli(*arguments).out.splitlines()]
    assert ["3", "5", "3", "exact", "3", "exact"] in rows


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--set", "lenght=4"), "did you mean 'length'"),
        (("--set", "length=30"), "length 30"),
        (("--seconds", "nan"), "seconds"),
    ],
)
def test_the_command_names_a_mistake(cli, arguments, cause):
    finished = cli("solve", "adversarial-hangman", *arguments)
    assert finished.status == 2
    assert cause in finished.err


def test_a_length_without_words_is_refused():
    with pytest.raises(GuessGymError, match="no word of length 5"):
        solve_lengths(load_words(WORDS), [3, 5])
