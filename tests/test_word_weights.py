"""A host that draws by weight."""

import pickle
from collections import Counter
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from data_files import write
from experiment_files import read_rows
from hypothesis import given
from hypothesis import strategies as st

import guessgym
from guessgym import GuessGymError, GuessGymWarning
from guessgym.envs.core.spec import find_game
from guessgym.envs.hangman.setup import hangman_setup

pytestmark = pytest.mark.filterwarnings("error::guessgym.GuessGymWarning")

WORDS = ["cat", "dog", "emu", "jazz", "mole", "otter"]
WEIGHTS = {"cat": 1, "Emu": 3, "jazz": 4, "mole": 0}


def engine_of(count=1, game="hangman", **arguments):
    return find_game(game).make_engine(count, {"words": WORDS, "split": "all"} | arguments)


def shares_drawn(engine, options=None):
    games = np.arange(engine.count)
    engine.streams.seed(0, games)
    engine.deal(games, options)
    return {word: n / engine.count for word, n in Counter(engine.case_names()).items()}


def shares_of_cases(engine):
    words = engine.case_options(range(engine.case_count()))["word"]
    weights = np.ones(len(words)) if engine.case_weights() is None else engine.case_weights()
    return dict(zip(words, weights / weights.sum(), strict=True))


@given(
    st.lists(st.sampled_from([0, 1, 2, 30]), min_size=6, max_size=6).filter(any),
    st.sampled_from([0, 0.3, 1]),
)
def test_draws_cases_and_setup_agree_with_the_weights(numbers, rate):
    weights = dict(zip(WORDS, numbers, strict=True))
    engine = engine_of(4000, word_weights=weights, hard_words=["dog", "mole"], hard_rate=rate)
    chances = (1 - rate) * np.array(numbers) / sum(numbers) + rate * np.array(
        [0, 1, 0, 0, 1, 0]
    ) / 2
    expected = {word: chance for word, chance in zip(WORDS, chances, strict=True) if chance}
    assert shares_of_cases(engine) == pytest.approx(expected)
    assert shares_drawn(engine) == pytest.approx(expected, abs=0.03)
    known = np.ones(6) if engine.setup.weights is None else engine.setup.weights
    assert known / known.sum() == pytest.approx(chances)


@pytest.mark.parametrize("game", ["hangman", "adversarial-hangman"])
def test_a_length_is_drawn_by_its_own_weights(game):
    engine = engine_of(4000, game, word_weights=WEIGHTS)
    assert shares_drawn(engine, {"length": 3}) == pytest.approx({"cat": 0.25, "emu": 0.75}, 0.1)
    assert shares_drawn(engine, {"length": (4, 5)}) == {"jazz": 1}
    with pytest.raises(GuessGymError, match="no weight to any word of length 5"):
        shares_drawn(engine, {"length": 5})


def test_a_word_without_weight_can_be_played():
    env = gym.make("guessgym/Hangman-v0", words=WORDS, split="all", word_weights=WEIGHTS)
    env.reset(options={"word": "dog"})
    assert [env.step(env.unwrapped.alphabet.index(c))[2] for c in "dog"] == [False, False, True]


def test_a_mapping_is_spelt_as_its_list_is():
    weights = {"IŞIK": 1, "kız": 3}
    engine = engine_of(words=list(weights), word_weights=weights)
    assert shares_of_cases(engine) == {"ışık": 0.25, "kız": 0.75}


def test_setups_differ_by_their_weights_and_share_a_rulebook():
    plain, weighted = engine_of().setup, engine_of(word_weights=WEIGHTS).setup
    other = engine_of(word_weights=WEIGHTS | {"cat": 2}).setup
    assert len({plain, weighted, other, pickle.loads(pickle.dumps(weighted))}) == 3
    assert plain.rulebook == weighted.rulebook
    assert engine_of(word_weights=dict.fromkeys(WORDS, 5)).setup == plain
    assert replace(weighted, weights=None) == plain


def test_agents_are_told_nothing_of_the_test_words_weights():
    tested = hangman_setup(WORDS, "test", test_size=2).pool.words
    weights = {word: n for n, word in enumerate(WORDS, 1)}
    split = {"split": "test", "test_size": 2}
    engine = engine_of(word_weights=weights, **split)
    assert engine.setup.weights.tolist() == [weights[w] for w in engine.setup.known.words]
    assert engine.case_weights().tolist() == [weights[word] for word in tested]
    assert engine_of(hard_words=tested[:1], hard_rate=0.5, **split).setup.weights is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"word_weights": {"cat": -1, "dog": 2}}, "'cat' the weight -1"),
        ({"word_weights": {"cat": float("nan")}}, "'cat' the weight nan"),
        ({"word_weights": {"cat": float("inf")}}, "'cat' the weight inf"),
        ({"word_weights": {"cat": "3"}}, "'cat' the weight '3'"),
        ({"word_weights": {"cat": 0}}, "all zero"),
        ({"word_weights": {}}, "all zero"),
        ({"word_weights": {"cat": 1, "yak": 1}}, "not in the list: 'yak'"),
        ({"word_weights": {"cat": 1}, "length": 4}, "no weight to any of the 2 words in play"),
        ({"word_weights": [1, 2]}, "must be a mapping"),
        ({"word_weights": "count"}, "did you mean 'counts'"),
        ({"word_weights": "counts", "words": "common"}, "'common' by counts: give a file"),
        ({"word_weights": "equilibrium", "split": "test", "test_size": 2}, "guesser knows"),
    ],
)
def test_bad_weights_say_why(arguments, message):
    with pytest.raises(GuessGymError, match=message):
        engine_of(**arguments)


@pytest.mark.parametrize(
    "text",
    [
        "cat 2\ndog 6",
        "      6 dog\n      2 cat",
        "Word;Share\ncat;0,25\ndog;0,75",
        "word,share\ncat,25%\ndog,75%",
        "1 600 dog noun\n2 200 cat noun",
        "rank,word,count,year\n4,dog,6,1990\n9,cat,2,2001",
        "word,count\ncat,1\nCat,1\nDOG,2\ndog,4\nTotal,8",
        'word,count\ncat,"1,000,000"\ndog,"3,000,000"',
        'word,count\ncat,"1,000,000"\ndog,"3,000,000"\nTotal,"4,000,000"',
        "word,share\ncat,25%\ndog,75%\nTotal,100%",
        "cat/0.5 -> cats\ndog/1.5 -> dogs,dogged",
        "cat;2\u00a0000\ndog;6\u00a0000",
        "cat 2,000,000\ndog 6,000,000",
        "cat/2 -> cats\ndog/6 -> dogs,dogged",
        '{"cat": 0.125, "dog": 0.375}',
    ],
)
def test_counts_come_from_the_word_file(tmp_path, text):
    path = write(tmp_path / "a.txt", text)
    engine = engine_of(words=path, word_weights="counts")
    path.unlink()
    assert shares_of_cases(engine) == shares_of_cases(engine.batch(2)) == {"cat": 0.25, "dog": 0.75}


def test_a_mark_that_may_be_a_decimal_one_gets_a_notice(tmp_path):
    path = write(tmp_path / "a.txt", "cat\t500\ndog\t1.500")
    with pytest.warns(GuessGymWarning, match=r"took the count '1\.500' for 1500"):
        assert engine_of(words=path, word_weights="counts").setup.weights.tolist() == [500, 1500]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat\ndog", "no column could hold them"),
        ("1. cat\n2. dog", "no column could hold them"),
        ("cat,3,5\ndog,9,2", "several columns could hold them; head the right one 'count'"),
        ("cat,3\nemu,?\ndog,4\nyak,1", r"no count in 'emu \?'"),
        ("cat,3\ndog,-4", "'dog' the weight -4"),
    ],
)
def test_a_file_without_clear_counts_is_refused(tmp_path, text, message):
    with pytest.raises(GuessGymError, match=message):
        engine_of(words=write(tmp_path / "a.txt", text), word_weights="counts")


def test_a_test_list_has_counts_of_its_own(tmp_path):
    words, test = write(tmp_path / "a", "cat 1\ndog 3"), write(tmp_path / "b", "emu 7\nyak 9")
    engine = engine_of(words=words, test_words=test, split="test", word_weights="counts")
    assert (engine.setup.weights.tolist(), engine.case_weights().tolist()) == ([1, 3], [7, 9])


def test_a_word_in_both_lists_keeps_its_two_counts_apart(tmp_path):
    words, test = write(tmp_path / "a", "cat 1\ndog 3"), write(tmp_path / "b", "cat 70\nyak 90")
    with pytest.warns(GuessGymWarning, match="in words too"):
        engine = engine_of(words=words, test_words=test, split="test", word_weights="counts")
    assert (engine.setup.weights.tolist(), engine.case_weights().tolist()) == ([1, 3], [70, 90])


@pytest.mark.parametrize("weights", ['"counts"', '{ "koń" = 1, "żaba" = 3 }'])
def test_weights_and_how_a_file_is_read_travel_in_a_config(tmp_path, weights):
    rows = "en;pl;count\nhorse;koń;1\nfrog;żaba;3\nelk;łoś;0"
    write(tmp_path / "a.csv", rows.encode("iso8859-2"))
    config = f"""
        [[study]]
        name = "weighted"
        game = "hangman"
        agents = ["unigram"]
        reference = "unigram"
        [study.env]
        words = "a.csv"
        split = "all"
        encoding = "iso8859-2"
        column = "pl"
        lives = "none"
        word_weights = {weights}
    """
    guessgym.run_experiment(write(tmp_path / "a.toml", config), tmp_path / "out")
    assert {row["case"] for row in read_rows(tmp_path / "out" / "episodes.csv")} == {"koń", "żaba"}
    plain = dict(guessgym.hardest("unigram", words=["koń", "żaba", "łoś"]))
    [row] = read_rows(tmp_path / "out" / "results.csv")
    assert plain["koń"] != plain["żaba"]
    assert float(row["mean_mistakes"]) == pytest.approx((plain["koń"] + 3 * plain["żaba"]) / 4)


@pytest.mark.parametrize("game", ["hangman", "adversarial-hangman"])
def test_the_equilibrium_keeps_each_lengths_share(game):
    # A first guess of d tells "dog" apart for free, so only the rhymes are worth drawing.
    words = ["bad", "cad", "fad", "dog", "bird"]
    shares = shares_of_cases(engine_of(game=game, words=words, word_weights="equilibrium"))
    assert shares["bird"] == pytest.approx(1 / 5)
    assert [shares[word] for word in words[:3]] == pytest.approx([4 / 15] * 3, abs=0.03)
