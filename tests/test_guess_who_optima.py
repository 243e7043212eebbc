import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from guess_who_boards import VARIANTS, Likeliest, Stranger, board_of, random_setup
from plain_guess_who_optima import Plain

from guessgym.baselines.guess_who import (
    AGENTS,
    BestResponse,
    Equilibrium,
    Greedy,
    GreedyStatic,
    Naive,
    ceiling,
    game_value,
    mean_questions,
    question_tree,
    win_chance,
)
from guessgym.baselines.guess_who.solvers import versus_naive
from guessgym.baselines.guess_who.solvers.race import solved_race
from guessgym.baselines.guess_who.solvers.rollouts import RolloutPlayer
from guessgym.envs.core.players import Actor
from guessgym.envs.errors import GuessGymError
from guessgym.envs.guess_who.setup import guess_who_setup
from guessgym.experiments.evaluation import evaluate

ENV = "guessgym/GuessWho-v0"
variants = pytest.mark.parametrize(("rules", "names"), VARIANTS)


def six_places(figure):
    return pytest.approx(figure, abs=5e-7)


def check_known_figures(board, naive, static, over_naive, over_static, official, best):
    setup, named = guess_who_setup(board), guess_who_setup(board, name_questions=True)
    assert mean_questions(setup, "naive") == six_places(naive)
    assert mean_questions(setup, "greedy-static") == six_places(static / 24)
    assert mean_questions(named, "binary-search") == six_places(112 / 24)
    assert question_tree(setup)["question"] == "big_mouth"
    assert win_chance(setup, "optimal", "naive") == six_places(over_naive)
    assert win_chance(setup, "optimal", "greedy-static") == six_places(over_static)
    assert win_chance(named, "binary-search", "optimal") == six_places(0.506944)
    assert win_chance(setup, "optimal", "optimal", "agent") == six_places(0.720486)
    values = [357 / 576, 91 / 144, official / 576, 5 / 9]
    for variant, value in zip(VARIANTS, values, strict=True):
        varied = guess_who_setup(board, *variant)
        assert game_value(varied) == six_places(value)
    for name in ("greedy", "optimal"):
        assert mean_questions(setup, name) == six_places(113 / 24)
        assert win_chance(setup, "best-response", name) == six_places(best)
        assert ceiling(setup, name).exact
        assert ceiling(setup, name, own_character=False).best_known == six_places(0.596354)


def test_known_figures_on_the_classic_board():
    check_known_figures("classic", 8.364119, 181, 0.839558, 0.8125, 327, 0.669271)
    assert win_chance(guess_who_setup(), "naive", "naive", "agent") == six_places(0.540815)
    greedy, optimal = (evaluate(name, ENV, opponent=None) for name in ("greedy", "optimal"))
    assert sorted(greedy.per_episode.scores) == sorted(optimal.per_episode.scores)
    halving = evaluate("binary-search", ENV, opponent=None, name_questions=True)
    assert halving.per_episode.scores.max() == 5


def test_known_figures_on_raos_board(outside_data):
    board = outside_data / "boards" / "rao.csv"
    check_known_figures(board, 8.255418, 177, 0.838615, 0.835069, 328, 0.661458)


@pytest.mark.parametrize("name", ["wegmandaniel", "byui"])
def test_other_public_boards_are_solved(outside_data, name):
    setup = guess_who_setup(outside_data / "boards" / f"{name}.csv")
    assert 0.5 < game_value(setup) < 0.75
    assert ceiling(setup, "greedy").exact


def closed_form(mine, theirs):
    """Nica's formula (arXiv:1509.03327) for the mover's chance when any split may be asked."""
    my_level, their_level = (mine - 1).bit_length() - 1, (theirs - 1).bit_length() - 1
    pairs = 3 * mine * theirs
    if my_level > their_level:
        return Fraction(2 << their_level, mine) - Fraction(4 * 4**their_level + 2, pairs)
    return 1 - Fraction(1 << my_level, theirs) + Fraction(2 * 4**my_level + 4, pairs)


def table_of(race):
    """`[mover's class, waiter's class]`."""
    return race.wins[race.rows].T


def test_counts_alone_follow_the_closed_form():
    wins = table_of(solved_race(guess_who_setup(board_of(np.eye(130)), name_questions=True)))
    for mine, theirs in product(range(2, 131), repeat=2):
        assert int(wins[mine - 1, theirs - 1]) == closed_form(mine, theirs) * mine * theirs


@variants
def test_wasting_a_turn_never_gains_in_the_race(rules, names):
    race = solved_race(guess_who_setup("classic", rules, names))
    pairs = np.outer(race.classes.sizes, race.classes.sizes)
    assert (table_of(race) >= pairs - table_of(race).T)[1:, 1:].all()


@variants
@pytest.mark.parametrize("seed", range(2))
def test_ceilings_agree_with_plain_search(seed, rules, names):
    setup = random_setup(seed, 5 if names else 10, 5, rules, names)
    plain = Plain(setup)
    predictable = ["greedy", "optimal", "equilibrium"] + ["binary-search"] * names
    for name, first in product([*predictable, "greedy-static", "naive"], ["agent", "opponent"]):
        found = ceiling(setup, name, first)
        most = plain.most_wins(AGENTS[name](setup), first == "agent")
        assert found.best_known - 1e-9 <= most <= found.upper_bound + 1e-9
        if name == "naive":
            assert found.best_known > most - 0.005
        elif name == "greedy-static":
            assert found.upper_bound == pytest.approx(most)
        elif name == "equilibrium":  # The very best may repeat a question, which is masked.
            assert found.upper_bound == pytest.approx(most)
            assert found.best_known > most - 0.001
        else:
            assert found.exact


@variants
def test_win_chances_agree_with_plain_play(rules, names):
    setup = random_setup(0, 6 if names else 8, 5, rules, names)
    plain, naive = Plain(setup), Naive(setup)
    watcher = Stranger(BestResponse(setup, Greedy(setup)))
    players = [naive, GreedyStatic(setup), Equilibrium(setup), watcher, BestResponse(setup, naive)]
    for one, other in product(players, repeat=2):
        expected = plain.win_chance(one, other)
        assert win_chance(setup, one, other, "agent") == pytest.approx(expected)
        assert win_chance(setup, other, one, "opponent") == pytest.approx(1 - expected)


@variants
def test_exact_figures_are_the_environments(rules, names):
    setup, arguments = guess_who_setup("classic", rules, names), {"name_questions": names}
    for player in ("greedy-static", "optimal", "best-response"):
        alone = evaluate(player, ENV, opponent=None, rules=rules, **arguments)
        assert alone.mean_questions == pytest.approx(mean_questions(setup, player))
        for opponent in ("greedy", "greedy-static"):
            played = evaluate(player, ENV, opponent=opponent, rules=rules, **arguments)
            assert played.win_rate == pytest.approx(win_chance(setup, player, opponent))


def test_best_response_does_best_against_naive():
    setup = guess_who_setup()
    exact = win_chance(setup, "best-response", "naive")
    assert exact > win_chance(setup, "optimal", "naive") > win_chance(setup, "equilibrium", "naive")
    played = evaluate("best-response", ENV, opponent="naive", episodes=10_000)
    assert played.win_rate == pytest.approx(exact, abs=0.012)


def test_best_response_exploits_opponents_that_it_cannot_recognise():
    setup = guess_who_setup()
    assert win_chance(setup, "best-response", Stranger(Greedy(setup))) == six_places(0.669271)
    hidden = ceiling(setup, Stranger(Likeliest(Equilibrium(setup))))
    assert hidden.best_known > ceiling(setup, "equilibrium").best_known + 0.05
    assert not hidden.exact
    with pytest.raises(GuessGymError, match="own_character"):
        ceiling(setup, "naive", own_character=False)


def test_best_response_reads_a_character_that_the_opponents_questions_give_away():
    setup = guess_who_setup(rules="official")
    questions = setup.answers[1:]

    class Careless(Greedy):
        """Opens with a trait that it has itself."""

        def prefer(self, observations):
            own = setup.own_character(observations).argmax(axis=1)
            opening = ~setup.asked(observations).any(axis=1)
            return np.where(
                opening, 1 + questions[:, own].argmax(axis=0), super().prefer(observations)
            )

    opponent = Careless(setup)
    unsuspecting = RolloutPlayer(setup, Actor(opponent, setup, "opponent"), by_chance=False)
    gain = win_chance(setup, "best-response", opponent) - win_chance(setup, unsuspecting, opponent)
    assert gain > 0.05


def leaves(tree, depth=0):
    if "name" in tree:
        return {tree["name"]: depth}
    return leaves(tree["yes"], depth + 1) | leaves(tree["no"], depth + 1)


def test_solve_prints_the_tree_the_value_and_the_win_rates(cli):
    solution = json.loads(cli("solve", "guess-who", "--json").out)
    depths = leaves(solution["tree"])
    assert (len(depths), sum(depths.values())) == (24, 113)
    assert solution["win_rates"]["binary-search"]["optimal"] == six_places(0.506944)
    assert solution["ceilings"]["greedy"]["exact"]
    assert solution["ceilings"]["equilibrium"]["exact"]
    assert not solution["ceilings"]["naive"]["exact"]
    assert not solution["left_out"]
    shown = cli("solve", "guess-who")
    assert shown.status == 0
    for text in ("big_mouth?", "yes: Max", "357/576", "8.364119", "0.669271"):
        assert text in shown.out


def write_board(path, has):
    rows = [[f"c{row}", *np.where(flags, "yes", "no")] for row, flags in enumerate(has)]
    header = ["name", *(f"t{column}" for column in range(len(has[0])))]
    path.write_text("\n".join(",".join(row) for row in [header, *rows]))
    return f"board={path}"


def test_solve_leaves_out_only_what_is_past_a_limit(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(versus_naive, "MOST_STEPS", 10)
    board = write_board(tmp_path / "board.csv", random_setup(9, 10, 6).board.has)
    finished = cli("solve", "guess-who", "--set", board, "--set", "rules=official", "--json")
    solution = json.loads(finished.out)
    assert solution["win_rates"]["equilibrium"]["naive"] is None
    assert solution["ceilings"]["naive"]["best_known"] == solution["win_rates"]["optimal"]["naive"]
    assert "left out" in finished.err


def test_solve_refuses_in_one_line(cli, tmp_path):
    board = write_board(tmp_path / "board.csv", np.eye(70))
    for setting, cause in [(board, "64 characters"), ("rule=official", "did you mean 'rules'")]:
        finished = cli("solve", "guess-who", "--set", setting)
        assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
        assert cause in finished.err
