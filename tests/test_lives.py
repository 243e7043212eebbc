"""Hangman with limited lives, against unpruned search."""

import contextlib
import json
import random
import threading
from functools import cache

import joblib
import numpy as np
import pytest
from test_ceilings import CHEATERS, cache_folder, fewest, some_words  # noqa: F401
from test_minimax import families, random_words

import guessgym
from guessgym.baselines.hangman.optimal import Optimal
from guessgym.baselines.hangman.solvers import build_shipped, costs, moves, plans, search
from guessgym.baselines.hangman.solvers.lengths import in_parallel
from guessgym.baselines.hangman.solvers.records import SHIPPED
from guessgym.baselines.hangman.solvers.search import Goal
from guessgym.baselines.hangman.solvers.state import slot_of
from guessgym.baselines.hangman.solvers.values import hangman_solver
from guessgym.envs import progress
from guessgym.envs.hangman.hosts import HOSTS
from guessgym.envs.hangman.slurs import is_slur
from guessgym.envs.hangman.word_sources import load_words
from guessgym.envs.hangman.words import WordList, with_lengths
from guessgym.games import ADVERSARIAL_HANGMAN, HANGMAN

REWARDS = "mistakes", "win"


def plain_rewards(reward, weights=None, host=None):
    """Unpruned search: the expected reward of some words and lives, and that after a guess."""

    def answers(words, letter):
        split = families(words, letter)
        if host is not None:
            answer = host.answer(letter, split)
            return [(1, answer, split[answer])]
        drawn = weights and any(weights[word] for word in words)
        sums = {a: sum(weights[w] if drawn else 1 for w in family) for a, family in split.items()}
        return [(sums[answer] / sum(sums.values()), answer, split[answer]) for answer in split]

    def missed(words, lives):
        return best(words, lives - 1) - (reward == "mistakes")

    def after(words, lives, letter):
        return sum(
            chance * (best(family, lives) if answer else missed(family, lives))
            for chance, answer, family in answers(words, letter)
        )

    @cache
    def best(words, lives):
        if not lives or len(words) == 1:
            return (1 if lives else -1) * (reward == "win")
        splitting = [c for c in set("".join(words)) if len(families(words, c)) > 1]
        return max(after(words, lives, letter) for letter in splitting)

    return best, after, missed


def some_weights(words, seed):
    chance = random.Random(seed)
    sizes = [1] if seed % 2 else [0, 1e-3, 0.3, 1, 1, 7]
    return {word: chance.choice(sizes) for word in words} | {words[0]: 1}


def mean_reward(result, reward):
    return 2 * result.win_rate - 1 if reward == "win" else -result.mean_mistakes


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("seed", range(8))
def test_optimal_earns_what_unpruned_search_finds(seed, reward, monkeypatch):
    # Half the time the proof must find the line itself, with a tiny table and many pauses.
    if seed >= 4:
        monkeypatch.setattr(plans, "_WIDTHS", (1,))
        monkeypatch.setattr(search, "_MOST_ENTRIES", 1024)
        monkeypatch.setattr(search, "_EFFORT_BETWEEN_PAUSES", 50_000)
    words = some_words(seed + seed // 4)
    weights = some_weights(words, seed)
    best, *_ = plain_rewards(reward, weights)
    for lives in range(1, 5):
        game = {"words": words, "split": "all", "word_weights": weights}
        game |= {"lives": lives, "reward": reward}
        played = guessgym.evaluate("optimal", "hangman", **game)
        assert mean_reward(played, reward) == pytest.approx(best(words, lives))
        assert Optimal(HANGMAN.make_engine(1, game).setup).opening(len(words[0])).proven


def check_a_random_game(engine, standing, plain, seed):
    best, after, missed = plain
    solver, alphabet, chance = hangman_solver(engine), engine.setup.alphabet, random.Random(seed)
    engine.streams.seed(seed, np.arange(1))
    engine.deal(np.arange(1))
    guessed = set()
    while not engine.over[0]:
        seen, action = engine.observations(), chance.randrange(len(alphabet))
        lives = int(seen[0, -1])
        wasted = missed(standing, lives)
        rewards = [wasted if c in guessed else after(standing, lives, c) for c in alphabet]
        few = solver.values_for(seen, np.array([action])).moves[0]
        assert (few.max(), few[action]) == pytest.approx((best(standing, lives), rewards[action]))
        moves, exact = solver.values(seen)
        assert exact[0]
        assert moves[0] == pytest.approx([*rewards, wasted])
        if not engine.other_side():
            guess = Optimal(engine.setup).predict(seen[0])[0]
            assert rewards[guess] == pytest.approx(best(standing, lives))
        engine.play(np.array([action]))
        guessed.add(letter := alphabet[action])
        held = engine.secrets(0)["word"]
        standing = next(f for f in families(standing, letter).values() if held in f)
    assert not solver.cut_short(engine)[0]
    assert not solver.values(engine.observations()).moves.any()


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("seed", range(8))
def test_values_against_a_fair_host(seed, reward, monkeypatch):
    monkeypatch.setattr(costs, "_FIRST_ENTRIES", 16)
    words = some_words(seed)
    weights = some_weights(words, seed)
    game = {"words": words, "split": "all", "word_weights": weights}
    engine = HANGMAN.make_engine(1, game | {"lives": 1 + seed // 2, "reward": reward})
    check_a_random_game(engine, words, plain_rewards(reward, weights), seed)


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("host", [*CHEATERS, HOSTS["minimax"]])
def test_values_and_the_best_response_against_a_cheater(host, reward):
    words = tuple(sorted(random_words(random.Random(1), "abcdefg", 3, 16)))
    plain = plain_rewards(reward, host=host)
    for lives in range(1, 5):
        game = {"words": words, "adversary": host, "lives": lives, "reward": reward}
        check_a_random_game(ADVERSARIAL_HANGMAN.make_engine(1, game), words, plain, lives)
        played = guessgym.evaluate("best-response", "adversarial-hangman", episodes=1, **game)
        assert mean_reward(played, reward) == plain[0](words, lives)


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("lives", [1, 2, 4, None])
def test_mean_regret_is_the_optimums_reward_less_the_players(lives, reward):
    words = (*some_words(1), *some_words(2), *some_words(4))
    game = {"words": words, "split": "all", "lives": lives, "reward": reward}
    game["word_weights"] = some_weights(words, lives or 0)
    ours, theirs = (
        guessgym.evaluate(agent, "hangman", regret=True, **game) for agent in ("optimal", "bigram")
    )
    assert ours.mean_regret == 0
    gap = mean_reward(ours, reward) - mean_reward(theirs, reward)
    assert theirs.mean_regret == pytest.approx(gap)
    assert gap > 0 or (lives, reward) == (None, "win")


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("effort", [1, 30_000])
def test_a_search_cut_short_gives_true_bounds_and_beats_candidates(effort, reward, monkeypatch):
    monkeypatch.setattr(plans, "MOST_EFFORT", effort)
    words = tuple(sorted(random_words(random.Random(3), "abcdefghi", 3, 200)))
    game = {"words": words, "split": "all", "lives": 4, "reward": reward}
    plan = plans.opening_plan(WordList(words, "abcdefghi"), None, None, Goal(4, reward == "win"))

    def total(mean):
        return round(len(words) * ((1 - mean) / 2 if reward == "win" else -mean))

    ours, theirs = (
        total(mean_reward(guessgym.evaluate(agent, "hangman", **game), reward))
        for agent in ("optimal", "candidates")
    )
    assert plan.lower < total(plain_rewards(reward)[0](words, 4)) <= plan.upper == ours <= theirs


def test_the_command_lists_the_words_that_optimal_loses(cli, tmp_path):
    words = [*some_words(1), *some_words(2)]
    (path := tmp_path / "words.txt").write_text("\n".join(words))
    command = "solve", "hangman", "--set", f"words={path}", "--set", "lives=2"
    game = {"words": words, "split": "all", "lives": 2}
    played = guessgym.evaluate("optimal", "hangman", reward="win", **game).per_episode
    lost = [word for word, won in zip(played.cases, played.won, strict=True) if not won]
    rows = json.loads(cli(*command, "--set", "reward=win", "--json").out)
    assert [word for row in rows for word in row["given_up"]] == lost
    assert sum(row["value"] for row in rows) == len(lost)
    table = cli(*command, "--set", "reward=win").out
    assert "lives=2" in table
    assert lost[0] in table
    mistakes = guessgym.evaluate("optimal", "hangman", **game).per_episode.scores.sum()
    assert sum(row["value"] for row in json.loads(cli(*command, "--json").out)) == mistakes
    assert "takes no lives" in cli(*command, "--equilibrium").err


@pytest.mark.parametrize("lives", [3, None])
def test_a_second_review_reads_its_values_from_the_cache(lives, monkeypatch):
    monkeypatch.setattr(moves, "_EFFORT_WORTH_SAVING", -1)
    # With so little effort, some values are estimates, and must stay marked as such.
    monkeypatch.setattr(plans, "MOST_EFFORT", 30_000)
    monkeypatch.setattr(costs, "_OWN_EFFORT", 1)
    words = sorted(random_words(random.Random(3), "abcdefghi", 3, 200))
    game = {"words": words, "split": "all", "lives": lives, "regret": True}
    first = guessgym.evaluate("bigram", "hangman", **game)
    monkeypatch.setattr(search.Search, "cost", lambda *_, **__: pytest.fail("searched again"))
    again = guessgym.evaluate("bigram", "hangman", **game)
    assert (again.mean_regret, again.inexact_share) == (first.mean_regret, first.inexact_share)
    assert 0 < first.inexact_share < 1


def test_a_doubled_table_finds_all_that_it_held():
    words = WordList(random_words(random.Random(3), "abcdefghi", 3, 200), "abcdefghi")
    rows, table = np.arange(len(words)), search.Table.empty(9, 8)
    search.Search(words, rows, None).cost(table, rows)
    held, doubled = table.entries[table.entries["size"] > 0], table.doubled().entries
    assert [doubled[slot_of(doubled, key)] for key in held["key"]] == list(held)
    assert np.count_nonzero(doubled["size"]) == len(held) > 50


def test_lengths_run_side_by_side_and_an_error_stops_them_all(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    together = threading.Barrier(2, timeout=30)

    def solve(length):
        together.wait()
        if length == 4:
            raise ZeroDivisionError
        with progress.searching("for ever") as report:
            while length == 3:
                report(1, 2)
        return -length

    assert in_parallel("", {1: 1, 2: 1}, solve) == [-1, -2]
    with pytest.raises(ZeroDivisionError):
        in_parallel("", {3: 1, 4: 1}, solve)
    for cores, host in [(1, None), (2, CHEATERS[-1])]:
        monkeypatch.setattr(joblib, "cpu_count", lambda cores=cores: cores)
        threads = in_parallel(
            "", dict.fromkeys(range(1, 9), 1), lambda _: threading.get_ident(), host
        )
        assert len(set(threads)) == 1


def test_progress_shows_the_work_within_each_length(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    seen = threading.Event()

    def show(done, total):
        if 0 < done < total / 2:
            seen.set()

    def solve(length):
        with progress.searching("a length") as report:
            report(1, 4)
            return seen.wait(30)

    for sizes in ({3: 100}, {3: 100, 4: 100}):
        seen.clear()
        with progress.shown_by(lambda label: contextlib.nullcontext(show)):
            assert all(in_parallel("", sizes, solve))


def test_shipped_plans_are_complete_small_and_proven():
    records = [
        plans.record_of(words, None, None, goal)
        for _, words, _ in build_shipped.shipped_lists()
        for goal in build_shipped.GOALS
    ]
    paths = {record.shipped_path for record in records}
    assert paths == set((SHIPPED / "plan").iterdir())
    assert sum(path.stat().st_size for path in paths) < 5_000_000
    assert all(plans.GuessPlan.restored(record.load()).proven for record in records)


@pytest.mark.parametrize(
    ("reward", "totals"),
    [
        ("win", [20, 95, 479, 982, 722, 300, 87, 3, 0]),
        ("mistakes", [135, 716, 3920, 10529, 14920, 15809, 13842, 9040, 9813]),
    ],
)
def test_browns_optimum_with_six_lives(reward, totals, cli, monkeypatch):
    """The figures come from an independent solver. One length is solved anew, and one is played."""
    two = with_lengths(load_words("brown"), 2, 2)
    assert plans.solve_opening(two, None, None, Goal(6, reward == "win"))[:2] == (totals[1],) * 2
    monkeypatch.setattr(plans, "_Planner", None)
    done = cli("solve", "hangman", "--set", "lives=6", "--set", f"reward={reward}", "--json")
    rows = json.loads(done.out)
    values = [row["value"] for row in rows]
    assert [*values[:8], sum(values[8:])] == totals
    assert not any(is_slur(word) for row in rows for word in row.get("given_up", []))
    played = guessgym.evaluate("optimal", "hangman", split="all", length=3, reward=reward)
    games = played.per_episode
    assert (~games.won if reward == "win" else games.scores).sum() == totals[2]


def test_the_default_game_needs_no_search(monkeypatch):
    monkeypatch.setattr(plans, "_Planner", None)
    assert guessgym.evaluate("optimal", "hangman", episodes=200).win_rate > 0.8
