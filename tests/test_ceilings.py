import json
import random
from functools import cache, partial

import numpy as np
import pytest
from test_experiments import run_study
from test_minimax import WIDE_ALPHABET, families, random_words, value

import guessgym
from guessgym.baselines.hangman.optimal import BestResponse, Optimal
from guessgym.baselines.hangman.scoring import HangmanScoring
from guessgym.baselines.hangman.solvers import plans, search
from guessgym.baselines.hangman.solvers.lengths import each_length
from guessgym.envs.errors import GuessGymError
from guessgym.envs.hangman.hosts import HOSTS
from guessgym.envs.hangman.word_sources import load_words
from guessgym.envs.hangman.words import WordList, with_lengths
from guessgym.games import ADVERSARIAL_HANGMAN, HANGMAN

FAIR, CHEATER = HANGMAN.env_id, ADVERSARIAL_HANGMAN.env_id


class Spiteful:
    """Keeps the family with the last word, which no rule about sizes foretells."""

    def answer(self, letter, families):
        return max(families, key=lambda answer: families[answer][-1][::-1])


class Fickle:
    def __init__(self, setup=None):
        self.chance = random.Random(0)

    def answer(self, letter, families):
        return self.chance.choice(list(families))


CHEATERS = [HOSTS["largest-family"], HOSTS["dodge"], Spiteful()]


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GUESSGYM_CACHE", str(tmp_path / "cache"))
    plans._kept_opening.cache_clear()
    yield tmp_path / "cache"
    plans._kept_opening.cache_clear()


def cost(words, letter, host):
    split = families(words, letter)
    if host is None:
        return len(split.get(0, ())) + sum(fewest(family, None) for family in split.values())
    answer = host.answer(letter, split)
    return (not answer) + fewest(split[answer], host)


@cache
def fewest(words, host):
    """Unpruned search."""
    splitting = [c for c in set("".join(words)) if len(families(words, c)) > 1]
    return min((cost(words, letter, host) for letter in splitting), default=0)


def some_words(seed, letters="abcdefghi"):
    chance = random.Random(seed)
    return tuple(sorted(random_words(chance, letters, 2 + seed % 4, chance.randrange(2, 90))))


def total(agent, words, **arguments):
    arguments = {"words": words, "split": "all", "lives": None, **arguments}
    return guessgym.evaluate(agent, FAIR, **arguments).per_episode.scores.sum()


def plan(words, host, alphabet="abcdefghi"):
    return plans.opening_plan(WordList(words, alphabet), host)


@pytest.mark.parametrize("seed", range(16))
def test_the_players_make_what_unpruned_search_finds(seed, monkeypatch):
    # Half the time the proof must find the line itself, with a tiny table and many pauses.
    if seed % 2:
        monkeypatch.setattr(plans, "_WIDTHS", (1,))
        monkeypatch.setattr(search, "_MOST_ENTRIES", 1024)
        monkeypatch.setattr(search, "_EFFORT_BETWEEN_PAUSES", 50_000)
    words = some_words(seed // 2 + 4 * (seed % 2))
    assert plan(words, None)[:2] == (fewest(words, None),) * 2
    assert total("optimal", words) == total("best-response", words) == fewest(words, None)
    for host in [*CHEATERS, "minimax"]:
        least = value(words) if host == "minimax" else fewest(words, host)
        played = guessgym.evaluate(
            "best-response", CHEATER, words=words, adversary=host, episodes=1
        )
        assert played.mean_mistakes == least
        assert host == "minimax" or plan(words, host)[:2] == (least, least)


def test_a_wide_alphabet_and_the_longest_words():
    letters = WIDE_ALPHABET[::40]
    words = tuple(sorted(random_words(random.Random(0), letters, 3, 25)))
    longest = tuple(letters[0] * 29 + word for word in words)
    for listed in (words, longest):
        for host in [None, *CHEATERS]:
            assert plan(listed, host, WIDE_ALPHABET)[:2] == (fewest(listed, host),) * 2


@pytest.mark.parametrize("host", [None, *CHEATERS])
@pytest.mark.parametrize("seed", [1, 2, 6])
def test_the_best_guess_is_found_after_poor_play(seed, host):
    standing = some_words(seed)
    engine = ADVERSARIAL_HANGMAN.make_engine(1, {"words": standing, "adversary": host or "dodge"})
    agent = BestResponse(engine.setup, host) if host else Optimal(engine.setup)
    engine.deal(np.arange(1))
    for letter in reversed(engine.setup.alphabet):
        guess = engine.setup.alphabet[agent.predict(engine.observations()[0])[0]]
        if len(standing) > 1:
            assert cost(standing, guess, host) == fewest(standing, host)
        split = families(standing, letter)
        standing = split[engine.host.answer(letter, split)]
        engine.play(np.array([engine.setup.alphabet.index(letter)]))


@pytest.mark.parametrize("effort", [1, 30_000, 300_000])
def test_a_search_cut_short_gives_true_bounds_and_beats_candidates(effort, monkeypatch):
    monkeypatch.setattr(plans, "MOST_EFFORT", effort)
    words = tuple(sorted(random_words(random.Random(3), "abcdefghi", 3, 400)))
    lower, upper, *_ = plan(words, None)
    assert lower < fewest(words, None) <= upper == total("optimal", words)
    assert upper <= total("candidates", words)
    for host in CHEATERS:
        lower, upper, *_ = plan(words, host)
        ours, theirs = (
            guessgym.evaluate(agent, CHEATER, words=words, adversary=host, episodes=1).mean_mistakes
            for agent in ("best-response", "candidates")
        )
        assert lower <= fewest(words, host) <= upper == ours <= theirs
    engine = HANGMAN.make_engine(1, {"words": words, "split": "all", "lives": None})
    assert not HangmanScoring(engine).optimal_in(Optimal(engine.setup))


def test_single_letters_cost_all_but_one_against_our_cheaters():
    words = with_lengths(load_words("brown"), 1, 1)
    for host in CHEATERS[:2]:
        assert plans.opening_plan(words, host)[:2] == (25, 25)


def test_browns_longer_words():
    words = with_lengths(load_words("brown"), 11, 17)
    expected = {
        None: [1169, 567, 182, 70, 16, 7, 2],
        HOSTS["largest-family"]: [1, 1, 1, 1, 1, 0, 0],
        HOSTS["dodge"]: [3, 3, 2, 2, 2, 1, 1],
    }
    for host, figures in expected.items():
        found = each_length(words, partial(plans.opening_plan, host=host))
        assert [(one.lower, one.upper) for one in found] == [(n, n) for n in figures]


def test_plans_come_from_the_cache_unless_it_is_damaged(cache_folder, monkeypatch):
    words = some_words(2)
    first = plan(words, None)
    (path,) = cache_folder.rglob("*.json")
    sound = path.read_text()
    path.write_text(sound.replace(f"[{first.lower},", "[0,"))
    plans._kept_opening.cache_clear()
    assert (plan(words, None), path.read_text()) == (first, sound)
    plans._kept_opening.cache_clear()
    monkeypatch.setattr(plans, "_Planner", None)
    assert plan(words, None) == first


@pytest.mark.parametrize("agent", ["optimal", "best-response"])
@pytest.mark.parametrize("game", [FAIR, CHEATER])
def test_unknown_words_are_finished(agent, game):
    known = [*some_words(1), *some_words(2)]
    lists = {"words": known, "test_words": ["iiii", "ihgfedcba", "ihi"], "lives": None}
    assert guessgym.evaluate(agent, game, **lists).win_rate == 1


def test_best_response_plays_optimally_while_the_host_plays_fair():
    words = some_words(2)
    for fair in ({"cheat": False}, {"cheat_threshold": 1}):
        played = guessgym.evaluate("best-response", CHEATER, words=words, **fair)
        assert played.per_episode.scores.sum() == fewest(words, None)


def test_a_random_host_has_no_best_response():
    with pytest.raises(GuessGymError, match="same answer to the same question"):
        guessgym.evaluate("best-response", CHEATER, words=some_words(2), adversary=Fickle())


@pytest.mark.parametrize(
    ("game", "more", "reference", "kind"),
    [
        ("hangman", 'env.lives = "none"', "optimal", "optimum"),
        ("hangman", "env.lives = 2", "optimal", "optimum"),
        ("hangman", 'env.lives = 2\nmeasure = "win_rate"', "optimal", "other measure"),
        ("hangman", 'env.lives = 2\nenv.reward = "win"', "optimal", "optimum"),
        ("adversarial-hangman", "env.lives = 2\nepisodes = 5", "best-response", "optimum"),
        ("adversarial-hangman", 'env.adversary = "minimax"', "best-response", "optimum"),
        ("adversarial-hangman", "env.cheat_threshold = 5", "candidates", "best known"),
        ("adversarial-hangman", "env.cheat = false", "optimal", "optimum"),
    ],
)
def test_only_a_reference_that_nobody_can_beat_is_called_an_optimum(
    tmp_path, game, more, reference, kind
):
    words = json.dumps([*some_words(1), *some_words(2)])
    rows = run_study(
        tmp_path,
        f'game = "{game}"\nagents = ["candidates", "minimax"]\n'
        f'env.words = {words}\nenv.split = "all"\n{more}',
    )
    assert {(row["reference"], row["reference_kind"]) for row in rows} == {(reference, kind)}
    assert kind != "optimum" or min(row["behind"] for row in rows) >= 0


def test_the_commands_print_each_length(cli, tmp_path):
    short, long = some_words(1), some_words(2)
    (tmp_path / "words.txt").write_text("\n".join(short + long))
    (tmp_path / "host.py").write_text(
        "class Last:\n    def __init__(self, setup): ...\n    def answer(self, letter, families):\n"
        "        return max(families, key=lambda answer: families[answer][-1][::-1])"
    )
    listed = "--set", f"words={tmp_path / 'words.txt'}"
    totals = [fewest(words, None) for words in (short, long)]
    assert [
        row["value"] for row in json.loads(cli("solve", "hangman", *listed, "--json").out)
    ] == totals
    count = len(short + long)
    last = ["all", str(count), str(sum(totals)), "exact", f"{sum(totals) / count:.3f}"]
    assert last in [line.split() for line in cli("solve", "hangman", *listed).out.splitlines()]
    own = "solve", "adversarial-hangman", *listed, "--set", f"adversary={tmp_path}/host.py:Last"
    assert "--allow-code" in cli(*own).err
    rows = json.loads(cli(*own, "--allow-code", "--json").out)
    assert [(row["value"], row["best_response"]["value"]) for row in rows] == [
        (value(words), fewest(words, CHEATERS[-1])) for words in (short, long)
    ]


def test_an_optimum_that_luck_has_put_behind_is_not_called_one(tmp_path):
    env = {"opponent": "none", "board": "random:characters=4,traits=5"}
    study = {"game": "guess-who", "agents": ["naive"], "env": env}
    studies = [study | {"name": str(seed), "seeds": [seed], "episodes": 2} for seed in range(16)]
    rows = guessgym.run_experiment({"study": studies}, tmp_path / "out").results[::2]
    labels = {(row["behind"] < 0, row["reference_kind"]) for row in rows}
    assert labels == {(False, "optimum"), (True, "best known")}
