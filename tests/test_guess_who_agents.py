import copy
import pickle

import numpy as np
import pytest
from guess_who_boards import VARIANTS, Likeliest, Stranger, board_of, random_setup
from hypothesis import given
from hypothesis import strategies as st
from plain_guess_who_optima import Plain

from guessgym.baselines.guess_who import (
    AGENTS,
    BestResponse,
    BinarySearch,
    BoardTooHardError,
    Equilibrium,
    Greedy,
    GreedyStatic,
    Naive,
    Optimal,
    ceiling,
    mean_questions,
    win_chance,
)
from guessgym.baselines.guess_who.solvers import classes, trees
from guessgym.envs.errors import GuessGymError
from guessgym.envs.guess_who.setup import guess_who_setup
from guessgym.experiments.evaluation import evaluate

ENV = "guessgym/GuessWho-v0"


def everyone(setup):
    names = [name for name in AGENTS if name != "binary-search" or setup.name_questions]
    plain = [AGENTS[name](setup) for name in names if name != "best-response"]
    opponents = [None, *plain, Stranger(Likeliest(Equilibrium(setup))), Stranger(Naive(setup, 0))]
    return plain + [BestResponse(setup, opponent) for opponent in opponents]


def noise(setup, count, seed=0):
    generator = np.random.default_rng(seed)
    densities = generator.choice([0, 0.1, 0.5, 0.9, 1], (count, 4))
    widths = [len(setup.board)] * 3 + [setup.question_count]
    chances = densities.repeat(widths, axis=1)
    return (generator.random(chances.shape) < chances).astype(np.int8)


@pytest.mark.parametrize(("rules", "names"), VARIANTS)
@pytest.mark.parametrize(("characters", "traits"), [(2, 1), (12, 7)])
def test_any_observation_gets_a_legal_action(characters, traits, rules, names):
    setup = random_setup(1, characters, traits, rules, names)
    observations = noise(setup, 400)
    allowed = setup.allowed(observations)
    for agent in everyone(setup):
        actions = agent.predict(observations)[0]
        assert actions.min() >= 0
        assert (allowed[np.arange(400), actions] | ~allowed.any(axis=1)).all()
        assert agent.predict(observations[0])[0].shape == ()
        assert agent.predict(observations[:0])[0].shape == (0,)


@pytest.mark.parametrize("rules", ["narrow", "official"])
def test_copies_and_single_rows_act_as_the_batch(rules):
    setup = random_setup(2, 10, 6, rules)
    observations = noise(setup, 30)
    for agent in everyone(setup)[:-1]:
        chances = agent.probabilities(observations)
        for twin in (copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))):
            assert np.array_equal([twin.probabilities(row) for row in observations], chances)


def test_solved_tables_stay_out_of_pickles():
    setup = guess_who_setup()
    for agent in (Optimal(setup), Equilibrium(setup), BestResponse(setup, Equilibrium(setup))):
        assert len(pickle.dumps(agent)) < 5_000


@given(st.integers(0, 10**6), st.sampled_from([2, 5, 9, 31, 32, 33, 64, 65, 200]))
def test_greedy_and_binary_search_take_the_first_most_even_question(seed, characters):
    setup = random_setup(seed, characters, 1 + seed % 40, names=True, density=0.5)
    observations = noise(setup, 37, seed)
    setup.asked(observations)[:] = 0
    standing = setup.standing(observations).astype(int)
    yes = standing @ setup.answers.T
    expected_left = yes**2 + (standing.sum(axis=1, keepdims=True) - yes) ** 2
    traits = len(setup.board.traits)
    by_trait, by_name = expected_left[:, :traits], expected_left[:, traits:]
    assert (Greedy(setup).choose(observations) == by_trait.argmin(axis=1)).all()
    assert (BinarySearch(setup).choose(observations) == traits + by_name.argmin(axis=1)).all()


@given(st.integers(0, 10**6), st.sampled_from([0.15, 0.3, 0.5]))
def test_optimal_opens_the_first_shortest_tree_from_any_set(seed, density):
    setup = random_setup(seed, 13, 8, density=density)
    plain, agent = Plain(setup), Optimal(setup)
    for flags in setup.standing(noise(setup, 12, seed)):
        standing = frozenset(np.flatnonzero(flags).tolist())
        if costs := plain.tree_costs(standing):
            assert plain.act(agent, standing, standing) == [min(costs, key=costs.get)]


def test_optimal_can_beat_greedy():
    setups = [random_setup(seed, 20, 10) for seed in range(20)]
    gains = [mean_questions(setup, "greedy") - mean_questions(setup, "optimal") for setup in setups]
    assert min(gains) > -1e-12
    assert max(gains) > 0.01


def test_optimal_solves_a_board_whose_traits_each_fit_one_character():
    setup = guess_who_setup(board_of(np.eye(64)))
    assert mean_questions(setup, "optimal") == pytest.approx((sum(range(64)) + 63) / 64)


def test_optimal_refuses_a_board_but_never_a_position(monkeypatch):
    setup = random_setup(3, 40, 20)
    agent, observations = Optimal(setup), np.ones((1, *setup.observation_space.shape), np.int8)
    setup.asked(observations)[:] = observations[:, :3] = 0
    monkeypatch.setattr(trees, "MOST_STEPS", 10)
    assert agent.choose(observations) == Greedy(setup).choose(observations)
    with pytest.raises(BoardTooHardError, match=r"^optimal: .* 10 steps"):
        Optimal(random_setup(4, 40, 20))


def test_trait_players_stay_on_traits_and_name_only_when_sure():
    setup = guess_who_setup("classic", "official", True)
    plain = Plain(setup)
    for kind in (Naive, Greedy, GreedyStatic, Optimal):
        assert max(plain.act(kind(setup), frozenset({3, 5}), frozenset({0}))) < 21
        assert plain.act(kind(setup), frozenset({5}), plain.everyone) == [setup.question_count + 5]


def test_naive_is_random_and_seeded():
    setup = guess_who_setup()
    plain = Plain(setup)
    batch = np.tile(plain.observation(plain.everyone, plain.everyone, asked=[0, 4]), (500, 1))
    actions = Naive(setup, 1).predict(batch, deterministic=True)[0]
    assert set(actions) == set(range(21)) - {0, 4}
    assert (actions == Naive(setup, 1).predict(batch)[0]).all()


@pytest.mark.parametrize("name", ["naive", "greedy", "greedy-static", "binary-search"])
def test_simple_players_finish_on_a_thousand_characters(name):
    board = random_setup(0, 1000, 1500, density=0.5).board
    result = evaluate(name, ENV, episodes=40, board=board, opponent=None, name_questions=True)
    assert result.win_rate == 1
    assert 9 <= result.mean_questions < 14


@pytest.mark.parametrize("name", ["optimal", "equilibrium", "best-response"])
def test_exact_players_refuse_too_many_characters(name):
    board = random_setup(0, 65, 40).board
    with pytest.raises(BoardTooHardError, match=f"^{name}: .* 64 characters"):
        evaluate(name, ENV, board=board)


def test_equilibrium_refuses_too_much_work_unless_name_questions_are_on(monkeypatch):
    board = board_of(np.eye(70))
    assert Equilibrium(guess_who_setup(board, name_questions=True))
    with pytest.raises(BoardTooHardError, match="2,000,000 sets"):
        Equilibrium(guess_who_setup(board_of(np.eye(30))))
    monkeypatch.setattr(classes, "MOST_CLASSES", 100)
    with pytest.raises(BoardTooHardError, match=r"100 classes.*; try a smaller board"):
        Equilibrium(random_setup(0, 23, 17, density=0.25))


def test_senseless_requests_are_refused():
    setup = guess_who_setup()
    with pytest.raises(GuessGymError, match="name_questions"):
        BinarySearch(setup)
    with pytest.raises(GuessGymError, match="cannot be one"):
        BestResponse(setup, BestResponse(setup, None))
    with pytest.raises(GuessGymError, match="cannot be one"):
        win_chance(setup, "greedy", "best-response")
    with pytest.raises(GuessGymError, match="predict"):
        BestResponse(setup, object())
    with pytest.raises(GuessGymError, match="did you mean 'greedy'"):
        win_chance(setup, "gredy", "naive")
    with pytest.raises(GuessGymError, match="first mover"):
        win_chance(setup, "greedy", "naive", "me")


def test_best_response_leaves_a_random_opponents_stream_alone():
    class Unusual(Naive):
        pass

    setup = random_setup(5, 10, 6)
    observations, opponent = noise(setup, 50), Unusual(setup, 0)
    BestResponse(setup, opponent).predict(observations)
    assert (opponent.choose(observations) == Unusual(setup, 0).choose(observations)).all()
    assert win_chance(setup, "greedy", opponent) == pytest.approx(
        win_chance(setup, "greedy", "naive")
    )


@pytest.mark.parametrize("characters", [8, 40])
def test_a_recurrent_player_is_refused_by_every_solver(characters):
    setup = random_setup(0, characters, 9, density=0.5)

    class Recurrent:
        def predict(self, observations, state=None):
            return Greedy(setup).predict(observations)[0], 1

    for solve in (
        lambda: BestResponse(setup, Recurrent()),
        lambda: ceiling(setup, Recurrent()),
        lambda: mean_questions(setup, Recurrent()),
        lambda: win_chance(setup, "greedy", Recurrent()),
        lambda: win_chance(setup, "naive", Recurrent()),
        lambda: win_chance(setup, Recurrent(), "naive"),
        lambda: evaluate("best-response", ENV, board=setup.board, opponent=Recurrent()),
    ):
        with pytest.raises(GuessGymError, match="remembers earlier turns"):
            solve()
