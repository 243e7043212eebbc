import json
import random
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog
from test_ceilings import cache_folder  # noqa: F401
from test_hangman_values import plain_values
from test_minimax import families, random_words

import guessgym
from guessgym.baselines.hangman import AGENTS
from guessgym.baselines.hangman.solvers import build_shipped, duel, equilibrium
from guessgym.baselines.hangman.solvers.equilibrium import equilibrium_of
from guessgym.baselines.hangman.solvers.plans import opening_plan
from guessgym.baselines.hangman.solvers.records import SHIPPED
from guessgym.baselines.hangman.solvers.search import Search, Table
from guessgym.envs.hangman.observation import BLANK, FIRST_LETTER, PLACES
from guessgym.envs.hangman.setup import hangman_setup
from guessgym.envs.hangman.words import with_lengths
from guessgym.envs.solver_cache import save_value


def small_list(seed, count=7):
    return tuple(sorted(random_words(random.Random(seed), "abcdef", 2 + seed % 2, count)))


@cache
def all_plans(words):
    """Each word's mistakes, under every way to play that has no chance in it."""
    plans = set()
    for letter in set("".join(words)):
        if len(split := families(words, letter)) > 1:
            for parts in product(*map(all_plans, split.values())):
                made = {
                    word: mistakes + (not answer)
                    for (answer, family), part in zip(split.items(), parts, strict=True)
                    for word, mistakes in zip(family, part, strict=True)
                }
                plans.add(tuple(made[word] for word in words))
    return plans or {(0,)}


def programmed_value(words):
    """The least bound on every word's mistakes, over all mixtures of plans."""
    plans = np.array(sorted(all_plans(words))).T
    bounded = np.c_[plans, -np.ones(len(words))], np.zeros(len(words))
    chances = [1] * plans.shape[1] + [0]
    return linprog(1 - np.array(chances), *bounded, [chances], [1]).fun


def played_mistakes(setup, words):
    """Each word's expected mistakes, by plain rules and the agent's own odds."""
    agent, alphabet = AGENTS["equilibrium"](setup), setup.alphabet

    @cache
    def walk(standing, guessed):
        if len(standing) == 1:
            return {standing[0]: 0}
        seen = np.zeros(PLACES + len(alphabet) + 1, np.int16)
        shown = [FIRST_LETTER + alphabet.index(c) if c in guessed else BLANK for c in standing[0]]
        seen[: len(shown)], seen[PLACES:-1] = shown, [c in guessed for c in alphabet]
        odds, expected = agent.options(seen[None])[0], dict.fromkeys(standing, 0)
        for action in odds.nonzero()[0]:
            for answer, family in families(standing, alphabet[action]).items():
                for word, later in walk(family, guessed | {alphabet[action]}).items():
                    expected[word] += odds[action] / odds.sum() * ((not answer) + later)
        return expected

    return walk(tuple(words), frozenset())


def check_proofs(words, lower, weights, upper):
    least, _ = plain_values(dict(zip(words, weights, strict=True)))
    assert lower <= least(words) + 1e-9
    worst = max(played_mistakes(hangman_setup(words, "all"), words).values())
    assert worst == pytest.approx(upper)


@pytest.mark.parametrize("seed", range(8))
def test_the_bounds_are_proven_and_close_round_the_linear_programmes_value(seed):
    words = small_list(seed)
    found = equilibrium_of(hangman_setup(words, "all").known)
    assert found.lower - 1e-9 <= programmed_value(words) <= found.upper + 1e-9
    assert found.upper <= 1.005 * found.lower
    check_proofs(words, found.lower, found.proof, found.upper)


def test_a_host_that_must_keep_to_fewer_words_still_proves_its_bound(monkeypatch):
    monkeypatch.setattr(equilibrium, "_MOST_EFFORT", 400_000)
    monkeypatch.setattr(duel, "_EFFORT_A_ROUND", 0)
    monkeypatch.setattr(duel, "_EFFORT_A_LINK", 0)
    words = tuple(sorted(random_words(random.Random(0), "abcdefghijk", 2, 45)))
    found = equilibrium_of(hangman_setup(words, "all").known)
    lower, weights, *_ = duel.prove(found.words, 400_000, lambda done, total: None)
    assert np.count_nonzero(weights) < len(words) / 2
    # Here the even draw has the better proof, and a third host is harder than both.
    assert found.upper / 2 < lower < found.lower < found.upper
    check_proofs(words, lower, weights.tolist(), found.upper)
    check_proofs(words, found.lower, found.proof, found.upper)
    least, _ = plain_values(dict(zip(words, found.weights, strict=True)))
    assert found.lower < least(words) <= found.upper


@pytest.mark.parametrize(
    ("name", "split", "length"),
    [("brown", "all", 14), ("brown", "train", 15), ("common", "all", 12), ("common", "train", 13)],
)
def test_shipped_bounds_hold(name, split, length, monkeypatch):
    monkeypatch.setattr(equilibrium, "prove", None)
    setup = hangman_setup(name, split)
    found = equilibrium_of(words := with_lengths(setup.known, length, length))
    assert max(played_mistakes(setup, words.words).values()) == pytest.approx(found.upper)
    plan = opening_plan(words, None, np.array(found.weights))
    assert found.lower <= plan.lower / sum(found.weights) <= found.upper


def test_shipped_files_are_complete_small_and_meet_their_targets(monkeypatch):
    monkeypatch.setattr(equilibrium, "prove", None)
    lists = [hangman_setup(name, split).known for name, split in build_shipped.EFFORTS]
    brown, *others = map(equilibrium.equilibria_of, lists)
    used = {
        equilibrium.record_of(one.words).shipped_path for each in [brown, *others] for one in each
    }
    assert used == set((SHIPPED / "equilibrium").iterdir())
    assert sum(path.stat().st_size for path in used) < 5_000_000
    assert all(one.upper <= 1.02 * one.lower for one in brown[6:])
    lower, upper = equilibrium.mean_bounds(brown)
    assert upper <= 1.1 * lower


@pytest.mark.parametrize(("name", "length"), [("brown", 1), ("brown", 3), ("common", 3)])
def test_the_host_is_harder_than_an_even_draw_and_than_its_proof(name, length):
    words = with_lengths(hangman_setup(name, "all").known, length, length)
    found = equilibrium_of(words)

    def reply(weights):
        drawn = np.flatnonzero(weights)
        search = Search(words, drawn, None, np.array(weights))
        return search.cost(Table.empty(3, len(drawn)), drawn) / sum(weights)

    others = max(reply(found.proof), reply([1] * len(words)))
    assert reply(found.weights) >= others + (length > 1)


def test_an_older_cached_solution_is_not_taken_for_the_hardest_host():
    words = hangman_setup(small_list(21), "all").known
    easy = [0.0, 9.0, [1] + [0] * (len(words) - 1), [[], [], []]]
    save_value("equilibrium", equilibrium.record_of(words).digest, easy, version=1)
    assert equilibrium_of(words).lower == pytest.approx(programmed_value(words.words), rel=0.01)


def test_a_solution_comes_from_the_cache(monkeypatch):
    words = hangman_setup(small_list(20), "all").known
    first = equilibrium_of(words)
    equilibrium_of.cache_clear()
    monkeypatch.setattr(equilibrium, "prove", None)
    assert equilibrium_of(words) == first


def test_off_its_plan_the_agent_plays_as_optimal():
    setup = hangman_setup(["bat", "bet", "bit", "cut", "bolt"], "all", lives=None)
    env = guessgym.games.HANGMAN.make_engine(3, setup.arguments() | {"lives": None})
    env.deal(np.arange(3), {"word": ["bat", "bolt", "abbet"]})
    seen = env.play(np.array([setup.alphabet.index(c) for c in "ett"])), env.observations()
    ours, optimals = (
        AGENTS[name](setup).predict(seen[1])[0] for name in ("equilibrium", "optimal")
    )
    assert ours.tolist() == optimals.tolist()


def test_the_command_the_host_and_the_review_agree(cli, tmp_path):
    words = [*small_list(0), *small_list(1), "faced"]
    (path := tmp_path / "words.txt").write_text("\n".join(words))
    command = "solve", "hangman", "--set", f"words={path}"
    rows = json.loads(cli(*command, "--equilibrium", "--json").out)
    assert [(row["length"], sum(row["host"].values())) for row in rows] == [
        (length, pytest.approx(1)) for length in (2, 3, 5)
    ]
    assert next(iter(rows[0]["host"])) in cli(*command, "--equilibrium").out
    lower, upper = (
        sum(r[end] * r["words"] for r in rows) / len(words) for end in ("lower", "upper")
    )
    game = {"words": words, "split": "all", "lives": None}
    best = guessgym.evaluate("optimal", "hangman", word_weights="equilibrium", **game).mean_mistakes
    assert lower - 1e-9 <= best <= upper + 1e-9
    totals = json.loads(cli(*command, "--set", "word_weights=equilibrium", "--json").out)
    assert sum(r["share"] * r["value"] / r["words"] for r in totals) == pytest.approx(best)
    review = guessgym.review("equilibrium", "hangman", **game)
    assert review.game_value == pytest.approx((lower, upper))
    assert (review.worst_case, review.worst_case_exact) == (pytest.approx(upper), True)
