import json
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from play_helpers import word_file

from guessgym import GuessGymError, advise
from guessgym.envs.guess_who.board import Board
from guessgym.envs.guess_who.board_sources import load_board

WORDS = ["banana", "bazaar", "canvas", "casual", "manual", "carpet", "cat"]
CLASSIC = load_board("classic")


@given(st.sampled_from(WORDS), st.sets(st.sampled_from(string.ascii_lowercase), max_size=8))
def test_hangman_figures_are_plain_counts(secret, guessed):
    def board(word):
        return "".join(letter if letter in guessed else "_" for letter in word)

    advice = advise("hangman", board(secret), missed=guessed - set(secret), words=WORDS)
    fitting = [word for word in sorted(WORDS) if board(word) == board(secret)]
    counts = {c: sum(c in word for word in fitting) for c in sorted({*"".join(fitting)} - guessed)}
    assert advice.fitting == fitting
    assert [(move["move"], move["words"], move["chance"]) for move in advice.moves] == [
        (c, counts[c], counts[c] / len(fitting)) for c in sorted(counts, key=lambda c: -counts[c])
    ]
    assert advice.choice == (advice.moves[0]["move"] if counts else None)


@pytest.mark.parametrize(
    "typed",
    [
        ["_a__a_", "--missed", "e,t"],
        ["? A ? ? A ?", "--missed", "E T"],
        [*".a..a.", "--missed", "et"],
        ["_A-*a_", "--missed", "t, e,", "--missed", "é"],
    ],
)
def test_a_position_is_taken_as_people_type_it(cli, tmp_path, typed):
    words = "--set", f"words={word_file(tmp_path, WORDS)}"
    found = json.loads(cli("advise", "hangman", *typed, *words, "--json").out)
    assert found["fitting"] == ["canvas", "casual", "manual"]
    assert found["moves"][0] == {"move": "c", "action": 2, "chance": 2 / 3, "words": 2}


def test_capitals_mean_a_lists_own_letters():
    assert advise("hangman", "ΑΣ_Σ", words=["ασος", "οδος"]).fitting == ["ασος"]
    assert advise("hangman", "I_I_", words=["ılık", "ilik"]).fitting == ["ılık"]


def test_the_whole_list_counts_and_bayes_advises_beyond_it():
    words = [a + b + "ng" for a in "bdfhklprstw" for b in "aiou"]
    assert len(advise("hangman", "____", words=words).fitting) == len(words)
    advice = advise("hangman", "zin_", words=words)
    assert (advice.fitting, advice.agent, advice.choice) == ([], "bayes", "g")
    assert advice.moves[0]["move"] == "g"
    assert 0.5 < advice.moves[0]["chance"] <= 1


def test_any_agent_gives_its_move():
    class Last:
        def predict(self, observations):
            return np.array([25]), None

    assert advise("hangman", "___", words=WORDS, agent="unigram").choice == "a"
    advice = advise("hangman", "___", words=WORDS, agent=Last())
    assert (advice.agent, advice.choice) == ("Last", "z")


@given(st.integers(0, 23), st.sets(st.sampled_from(CLASSIC.traits), max_size=4))
def test_guess_who_figures_are_plain_counts(secret, asked):
    has = [{t for t, yes in zip(CLASSIC.traits, row, strict=True) if yes} for row in CLASSIC.has]
    advice = advise("guess-who", yes=asked & has[secret], no=asked - has[secret])
    rows = [row for row in range(24) if has[row] & asked == has[secret] & asked]
    assert advice.fitting == [CLASSIC.names[row] for row in rows]
    yes = {trait: sum(trait in has[row] for row in rows) for trait in CLASSIC.traits}
    splits = [(t, n, len(rows) - n) for t, n in yes.items() if 0 < n < len(rows)]
    splits.sort(key=lambda split: abs(split[1] - split[2]))
    assert [(move["move"], move["yes"], move["no"]) for move in advice.moves] == splits
    assert advice.choice == (splits[0][0] if splits else None)


def test_questions_are_taken_as_people_type_them(cli):
    out = cli("advise", "guess-who", "--yes", "Hat or BALD?", "--no", "glasses, big nose").out
    assert "Still fitting (5): Bill, Eric, George, Maria, Richard" in out
    odd = Board("ABC", ["tea or coffee", "tall, very", "tea"], np.eye(3))
    assert advise("guess-who", yes="tea or coffee", no="tall, very", board=odd).fitting == ["A"]
    best = advise("guess-who", combine=2).moves[0]
    assert (best["yes"], best["no"], " or " in best["move"]) == (12, 12, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("hangman", "give the word so far"),
        (f"hangman {'_' * 33}", "1 to 32 places"),
        ("hangman _a_ --missed e,a", "'a' cannot be both missed and shown"),
        ("hangman _é_ --missed 3", "'3', 'é'"),
        (f"hangman _a --missed {string.ascii_lowercase[1:]}", "none fits a blank"),
        ("hangman __ --missed et --set lives=2", "lost the game already"),
        ("hangman __ --yes hat", "unknown argument 'yes'"),
        ("hangman __ --agent nobody", "unknown hangman agent"),
        ("hangman __ --set agent=bayes", "unknown argument 'agent'"),
        ("guess-who hat", "as yes and no"),
        ("guess-who --yes hatt", "did you mean 'hat'"),
        ("guess-who --yes hat --no hat", "answers yes to “hat” and no to “hat”\n"),
        ("guess-who --yes female,beard --no sad", "answers yes to “female” and yes to “beard”\n"),
    ],
)
def test_a_slip_or_a_contradiction_is_named(cli, arguments, cause):
    status, out, err = cli("advise", *arguments.split())
    assert (status, out) == (2, "")
    assert cause in err


def test_a_position_that_is_not_text_is_refused():
    with pytest.raises(GuessGymError, match="give the word so far"):
        advise("hangman", 5)


def test_an_exact_agents_advice_gives_each_moves_value(cli):
    words = ["bat", "cat", "hat", "hit"]
    advice = advise("hangman", "__t", words=words, agent="optimal")
    values = {move["move"]: move["value"] for move in advice.moves}
    assert values == {"a": -1.0, "h": -1.0, "b": -1.25, "c": -1.25, "i": -1.5}
    assert advice.exact
    advice = advise("hangman", "__t", words=words, agent="candidates")
    assert (advice.exact, "value" in advice.moves[0]) == (None, False)
    shown = cli("advise", "guess-who", "--yes", "hat", "--agent", "optimal").out
    assert "value" in shown
    shown = cli("advise", "hangman", "_a__a_").out
    assert "hangman: words=brown, split=all, lives=none" in shown
    assert "Still fitting in brown (" in shown


@pytest.mark.parametrize(
    ("reward", "last_life", "two_lives"), [("mistakes", -0.75, -1), ("win", -0.5, 0.5)]
)
def test_values_follow_the_lives_that_are_left_and_the_reward(reward, last_life, two_lives):
    """With one life left, any plan finds just one of the four words."""
    listed = {"words": ["bat", "cat", "hat", "hit"], "lives": 2, "reward": reward}
    advice = advise("hangman", "__t", missed="z", agent="optimal", **listed)
    assert advice.exact
    assert {move["value"] for move in advice.moves} == {last_life}
    with_two = advise("hangman", "__t", agent="optimal", **listed).moves[0]
    assert (with_two["move"], with_two["value"]) == ("a", two_lives)


def test_chances_follow_the_hosts_weights():
    listed = {"words": ["bat", "cat", "hat", "hit"], "word_weights": {"bat": 3, "cat": 1}}
    advice = advise("hangman", "_at", **listed)
    assert advice.fitting == ["bat", "cat"]
    assert [(move["move"], move["chance"]) for move in advice.moves] == [("b", 0.75), ("c", 0.25)]
    assert advise("hangman", "h_t", missed="a", **listed).moves[0]["chance"] == 1


def test_slurs_count_in_the_figures_and_are_not_spelt_out(cli):
    advice = advise("hangman", "_oon", words=["coon", "moon", "soon"])
    assert (advice.fitting, advice.withheld) == (["moon", "soon"], 1)
    assert advice.moves[0] == {"move": "c", "action": 2, "chance": 1 / 3, "words": 1}
    for flags in ([], ["--json"]):
        out = cli("advise", "hangman", "_oon", *flags).out
        assert "moon" in out
        assert "coon" not in out
