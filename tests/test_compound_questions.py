import json
import pickle
from itertools import combinations, product

import gymnasium as gym
import numpy as np
import pytest
from guess_who_boards import VARIANTS, random_setup
from plain_guess_who_optima import Plain

from guessgym.baselines.guess_who import (
    AGENTS,
    BestResponse,
    BoardTooHardError,
    Equilibrium,
    Greedy,
    GreedyStatic,
    Naive,
    Optimal,
    ceiling,
    game_value,
    mean_questions,
    question_tree,
    win_chance,
)
from guessgym.baselines.guess_who.solvers import sets
from guessgym.envs.errors import GuessGymError
from guessgym.envs.guess_who import aec_env, random_board
from guessgym.envs.guess_who.setup import guess_who_setup
from guessgym.experiments.evaluation import evaluate

ID = "guessgym/GuessWho-v0"
variants = pytest.mark.parametrize(("rules", "names"), VARIANTS)


@variants
def test_compound_questions_lie_between_the_others_and_the_naming_moves(rules, names):
    simple, setup = (random_setup(0, 9, 5, rules, names, combine=k) for k in (1, 3))
    start, groups = simple.question_count, [*combinations(range(5), 2), *combinations(range(5), 3)]
    labels = [" or ".join(f"t{trait}" for trait in group) for group in groups]
    before, after = simple.action_labels[:start], simple.action_labels[start:]
    assert setup.action_labels == (*before, *labels, *after)
    assert np.array_equal(setup.answers[:start], simple.answers)
    for action, group in enumerate(groups, start):
        assert setup.question_for([*reversed(group), group[0]]) == action
        assert setup.traits_of(action) == group
        has_any = [any(row[trait] for trait in group) for row in setup.board.has]
        assert setup.answers[action].tolist() == has_any
    assert (setup.question_for([4]), setup.traits_of(setup.question_count)) == (4, ())


def test_a_compound_question_is_answered_shown_and_masked_in_both_forms():
    options = {"secrets": ("Joe", "Anita"), "first": "agent"}
    env = gym.make(ID, combine=2, opponent=None, render_mode="ansi")
    env.reset(options=options)
    action = env.unwrapped.action_labels.index("black_hair or blue_eyes")
    observation, _, _, _, info = env.step(action)
    assert np.flatnonzero(info["action_mask"] == 0).tolist() == [action]
    assert "Alex, Alfred, Anita, Anne, Max, Peter, Philip, Robert, Tom" in env.render()
    assert "black_hair or blue_eyes: yes" in env.render()
    pair = aec_env(combine=2)
    pair.reset(options=options)
    pair.step(action)
    assert np.array_equal(pair.observe("player_0")["observation"], observation)


def test_two_traits_give_the_fewest_questions_that_any_could():
    setup = guess_who_setup(combine=2)
    assert (setup.question_count, len(np.unique(setup.answers, axis=0))) == (231, 227)
    for name, combine in product(("greedy", "optimal"), (2, 3)):
        assert evaluate(name, ID, opponent=None, combine=combine).per_episode.scores.sum() == 112


def test_bad_requests_are_refused():
    for combine, cause in [(0, "at least 1"), (True, "whole"), ("2", "whole"), (4, "combine=3")]:
        with pytest.raises(GuessGymError, match=cause):
            gym.make(ID, combine=combine)
    with pytest.raises(GuessGymError, match=r"limit of 2,000 questions.* at most combine=1"):
        guess_who_setup(random_board(24, 2000), combine=10**9)
    for traits, cause in [([], "not 0"), ([0, 1, 2], "1 to 2 traits, not 3"), ([21], "0 to 20")]:
        with pytest.raises(GuessGymError, match=cause):
            guess_who_setup(combine=2).question_for(traits)
    assert random_setup(0, 6, 3, combine=10**9).question_count == 7


def test_pickles_keep_combine_and_older_ones_need_none():
    setup = guess_who_setup(combine=2)
    assert pickle.loads(pickle.dumps(setup)) == setup != guess_who_setup()
    make, arguments = setup.__reduce__()
    assert make(*arguments[:3]) == guess_who_setup()
    with pytest.raises(GuessGymError, match="was made for"):
        gym.make(ID, combine=2, opponent=Greedy(guess_who_setup()))


@variants
def test_trait_players_use_compound_questions_and_no_name_questions(rules, names):
    setup = random_setup(1, 12, 6, rules, names, density=0.15, combine=2)
    plain = Plain(setup)
    start = plain.everyone, plain.everyone
    assert plain.act(Naive(setup), *start) == [question for question, _ in plain.traits]
    most_even = min(plain.traits, key=lambda pair: abs(2 * len(pair[1]) - len(setup.board)))[0]
    assert " or " in setup.action_labels[most_even]
    assert plain.act(Greedy(setup), *start) == plain.act(GreedyStatic(setup), *start) == [most_even]
    costs = plain.tree_costs(plain.everyone)
    assert plain.act(Optimal(setup), *start) == [best := min(costs, key=costs.get)]
    assert question_tree(setup)["question"] == setup.action_labels[best]
    assert mean_questions(setup, "optimal") == pytest.approx(costs[best] / len(setup.board))


@variants
def test_the_solvers_agree_with_plain_search(rules, names):
    setup = random_setup(2, 6 if names else 9, 4, rules, names, combine=2)
    plain = Plain(setup)
    assert game_value(setup) == float(plain.race(plain.everyone, plain.everyone))
    predictable = ["greedy", "optimal", "equilibrium"] + ["binary-search"] * names
    for name in [*predictable, "greedy-static"]:
        found, most = ceiling(setup, name, "opponent"), plain.most_wins(AGENTS[name](setup), False)
        assert found.best_known - 1e-9 <= most <= found.upper_bound + 1e-9
        assert found.exact or name not in predictable


@pytest.mark.parametrize(("rules", "names"), [("narrow", True), ("official", False)])
def test_exact_figures_against_naive_agree_with_plain_play(rules, names):
    setup = random_setup(0, 7, 3, rules, names, density=0.4, combine=2)
    plain, naive = Plain(setup), Naive(setup)
    for player in (Greedy(setup), Equilibrium(setup), BestResponse(setup, naive)):
        expected = plain.win_chance(player, naive)
        assert win_chance(setup, player, naive, "agent") == pytest.approx(expected)
    assert plain.most_wins(naive, True) <= ceiling(setup, naive, "agent").upper_bound + 1e-9


def test_solve_gives_what_is_within_the_limits_and_names_the_rest(cli, monkeypatch):
    monkeypatch.setattr(sets, "MOST_SET_TRAIT_PAIRS", 100)
    arguments = "solve", "guess-who", "--set", "board=random:characters=9,traits=5,seed=7"
    arguments += "--set", "combine=2"
    solution = json.loads(cli(*arguments, "--json").out)
    assert (solution["combine"], solution["value"]) == (2, None)
    assert solution["mean_questions"]["optimal"] == pytest.approx(29 / 9)
    shown = cli(*arguments)
    assert (shown.status, "3.222222" in shown.out) == (0, True)
    assert "left out equilibrium: " in shown.err
    with pytest.raises(BoardTooHardError, match="the limit is"):
        Equilibrium(guess_who_setup(random_board(9, 5, 7), combine=2))
