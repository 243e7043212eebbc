import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from test_ceilings import CHEATERS, Fickle, cache_folder, fewest, some_words  # noqa: F401
from test_minimax import families, random_words, value

from guessgym.baselines.hangman.optimal import Optimal
from guessgym.baselines.hangman.solvers import costs, plans, search, state
from guessgym.baselines.hangman.solvers.values import hangman_solver
from guessgym.envs.core.engine import PASS
from guessgym.envs.errors import GuessGymError
from guessgym.envs.hangman.hosts import HOSTS
from guessgym.games import ADVERSARIAL_HANGMAN, HANGMAN


def fair_engine(words, count=1, weights=None, **more):
    engine = HANGMAN.make_engine(count, {"words": words, "split": "all", "lives": None, **more})
    if weights:
        listed = np.array([weights[word] for word in engine.setup.known.words], float)
        engine.setup = replace(engine.setup, weights=listed)
    return engine


def plain_values(weights):
    """Unpruned search: the mean mistakes from a set of words, and those after a guess."""

    def after(words, letter):
        weight = {word: weights[word] for word in words}
        weight = weight if any(weight.values()) else dict.fromkeys(words, 1)
        return sum(
            sum(map(weight.get, family)) * ((not answer) + least(family))
            for answer, family in families(words, letter).items()
        ) / sum(weight.values())

    @cache
    def least(words):
        splitting = [c for c in set("".join(words)) if len(families(words, c)) > 1]
        return min((after(words, letter) for letter in splitting), default=0)

    return least, after


def check_a_random_game(engine, standing, least, after, seed):
    solver, alphabet, chance = hangman_solver(engine), engine.setup.alphabet, random.Random(seed)
    engine.streams.seed(seed, np.arange(1))
    engine.deal(np.arange(1))
    guessed = set()
    while not engine.over[0]:
        seen, action = engine.observations(), chance.randrange(len(alphabet))
        costs = [1 + least(standing) if c in guessed else after(standing, c) for c in alphabet]
        few = solver.values_for(seen, np.array([action])).moves[0]
        assert (few.max(), few[action]) == pytest.approx((-least(standing), -costs[action]))
        moves, exact = solver.values(seen)
        assert exact[0]
        assert -moves[0] == pytest.approx([*costs, 1 + least(standing)])
        engine.play(np.array([action]))
        guessed.add(letter := alphabet[action])
        held = engine.secrets(0)["word"]
        standing = next(f for f in families(standing, letter).values() if held in f)
    assert solver.cut_short(engine)[0] or not solver.values(engine.observations()).moves.any()


@pytest.mark.parametrize("seed", range(12))
def test_values_against_a_fair_host_are_those_of_unpruned_search(seed):
    words, chance = some_words(seed), random.Random(seed)
    sizes = [1] if seed < 4 else [0, 0, 1e-3, 0.3, 1, 7]
    weights = {word: chance.choice(sizes) for word in words} | {words[0]: 1}
    check_a_random_game(fair_engine(words, 1, weights), words, *plain_values(weights), seed)


@pytest.mark.parametrize("host", [*CHEATERS, HOSTS["minimax"]])
@pytest.mark.parametrize("seed", [1, 2, 6])
def test_values_against_a_cheater_are_those_of_unpruned_search(seed, host):
    def least(words):
        return value(words) if host is HOSTS["minimax"] else fewest(words, host)

    def after(words, letter):
        answer = host.answer(letter, families(words, letter))
        return (not answer) + least(families(words, letter)[answer])

    words = some_words(seed)
    engine = ADVERSARIAL_HANGMAN.make_engine(1, {"words": words, "adversary": host})
    check_a_random_game(engine, words, least, after, seed)


@pytest.mark.parametrize("seed", range(8))
def test_optimal_is_exact_under_weights_and_finishes_words_of_none(seed):
    words, chance = some_words(seed), random.Random(seed)
    weights = {word: chance.choice([0, chance.random() ** 4]) for word in words} | {words[0]: 0.1}
    engine = fair_engine(words, len(words), weights)
    engine.deal(np.arange(len(words)), {"word": words})
    agent = Optimal(engine.setup)
    while not engine.over.all():
        engine.play(agent.predict(engine.observations())[0])
    assert engine.won.all()
    mean = np.average(engine.scores(), weights=[weights[word] for word in words])
    assert mean == pytest.approx(plain_values(weights)[0](words))


def test_a_search_cut_short_is_marked_and_starts_from_optimals_plan(monkeypatch):
    monkeypatch.setattr(plans, "MOST_EFFORT", 30_000)
    monkeypatch.setattr(costs, "_OWN_EFFORT", 1)
    words = tuple(sorted(random_words(random.Random(3), "abcdefghi", 3, 400)))
    engine = fair_engine(words)
    engine.deal(np.arange(1))
    moves, exact = hangman_solver(engine).values_for(engine.observations(), np.array([PASS]))
    assert not exact[0]
    assert moves.max() == -Optimal(engine.setup).opening(3).upper / len(words)


@pytest.mark.parametrize(
    ("game", "arguments", "named"),
    [
        (HANGMAN, {"lives": None, "split": "test", "test_size": 2}, "split="),
        (ADVERSARIAL_HANGMAN, {"cheat_threshold": 5}, "cheat_threshold="),
        (ADVERSARIAL_HANGMAN, {"adversary": Fickle()}, "adversary"),
    ],
)
def test_games_with_no_known_optimum_are_refused(game, arguments, named):
    with pytest.raises(GuessGymError, match=f"no optimum is known.*{named}"):
        hangman_solver(game.make_engine(1, {"words": some_words(2), **arguments}))


def test_a_search_with_less_than_one_unit_of_effort_left_pauses():
    words = fair_engine(some_words(2)).setup.pool
    rows = np.arange(len(words))
    table = search.Table.empty(2, len(words))
    assert search.Search(words, rows, None).cost(table, rows, last=0.5) == state.PAUSED


def test_a_word_outside_the_list_is_refused():
    engine = fair_engine(some_words(2))
    engine.deal(np.arange(1), {"word": "abcabcabc"})
    with pytest.raises(GuessGymError, match="outside the list"):
        hangman_solver(engine).values(engine.observations())
