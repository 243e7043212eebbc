import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from guess_who_boards import Counting, board_of, random_setup
from open_spiel.python.algorithms import cfr, exploitability

import guessgym
from guessgym.baselines.guess_who import AGENTS
from guessgym.envs.guess_who.setup import guess_who_setup

EXAMPLE = str(Path(__file__).parents[2] / "examples/openspiel_game.py")
example = SimpleNamespace(**runpy.run_path(EXAMPLE))


def test_the_example_prints_equal_figures(capsys):
    runpy.run_path(EXAMPLE, run_name="__main__")
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [words[5] == words[-3] for words in lines] == [True, True]


@pytest.mark.parametrize(
    ("kind", "rules", "characters", "traits"),
    [
        (AGENTS["optimal"], "narrow", 6, 4),
        (AGENTS["equilibrium"], "narrow", 6, 4),
        (Counting, "narrow", 6, 3),
        (AGENTS["optimal"], "official", 6, 3),
        (AGENTS["equilibrium"], "official", 5, 3),
        (Counting, "official", 3, 2),
    ],
)
def test_exact_worst_cases_are_those_of_openspiels_best_response(kind, rules, characters, traits):
    setup = random_setup(1, characters, traits, rules, density=0.4)
    found = guessgym.review(kind(setup), "guess-who", board=setup.board, rules=rules)
    assert found.worst_case_exact
    assert found.worst_case == pytest.approx(example.worst_case(setup, kind(setup)), abs=1e-9)


def test_openspiels_own_solver_runs_on_the_game():
    board = board_of([[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]])
    game = example.GuessWho(guess_who_setup(board))
    solver = cfr.CFRPlusSolver(game)
    before = exploitability.exploitability(game, solver.average_policy())
    for _ in range(10):
        solver.evaluate_and_update_policy()
    assert exploitability.exploitability(game, solver.average_policy()) < before / 4
