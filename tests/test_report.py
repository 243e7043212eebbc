import re
import shutil

import pytest
from experiment_files import gated_config, read_rows, write_config
from play_helpers import QUIET_FLAGS, require
from playwright.sync_api import sync_playwright

from guessgym.baselines.hangman.scoring import HangmanScoring
from guessgym.envs.core.spec import find_game
from guessgym.experiments.intervals import TOO_FEW, Estimate, without_interval
from guessgym.experiments.reporting import page
from guessgym.experiments.reporting.ranking import overall

SOLITAIRE = 'game = "guess-who"\nenv.opponent = "none"\n'
WORDS = 'game = "hangman"\nenv = { words = "words.txt", split = "all" }\n'


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Gives the terminal's text, the page's text and the rows of results.csv by agent."""
    monkeypatch.setattr(page, "draw", lambda *chart: "<svg></svg>")

    def run(body, *flags, config=None):
        config = config or write_config(tmp_path, f'[[study]]\nname = "s"\n{body}')
        shown = cli("run", config, "--out", tmp_path / "out", "--allow-code", *flags).out
        report = (tmp_path / "out/report.html").read_text("utf-8").partition("<body>")[2]
        texts = shown, re.sub("<[^>]*>", " ", report)
        rows = {row["agent"]: row for row in read_rows(tmp_path / "out/results.csv")}
        return *(" ".join(text.split()) for text in texts), rows

    return run


def test_a_tie_is_called_one_and_rows_are_ranked(run):
    shown, report, _ = run(SOLITAIRE + 'agents = ["greedy-static", "greedy", "optimal"]')
    verdict = (
        "greedy and optimal tie for best, with 4.71 mean questions, 2.83 ahead of greedy-static. "
        "That is the optimum: no player can do better."
    )
    for text in (shown, report):
        assert verdict in text
        assert re.search(
            r"1 greedy 4.71 \+0.00 .*1 optimal 4.71 optimum .*static 7.54 \+2.83", text
        )
    assert report.index(verdict) < report.index("episodes mean questions")
    assert "greedy-static Ranks the trait questions once" in report


def test_a_study_names_what_it_played_even_at_the_defaults(run):
    report = run(WORDS + 'agents = ["unigram"]\nreference = "unigram"\ngrid.length = [3, 4]')[1]
    assert "hangman: words=words.txt, split=all, lives=6, each length" in report


def test_the_terminal_shows_the_tables_only_on_request(run):
    body = SOLITAIRE + 'agents = ["greedy-static"]'
    brief, full = run(body)[0], run(body, "--tables")[0]
    assert "That is 2.83 behind the added reference, optimal (the optimum)." in brief
    for part in ("1 greedy-static 24 7.54 100.0% +2.83", "Ranks the trait questions once"):
        assert part in full
        assert part not in brief


def test_a_grid_has_an_overall_column_and_fewer_wins_are_further_behind(run):
    _, report, rows = run(
        'game = "guess-who"\nagents = ["greedy-static", "greedy"]\n'
        'grid.opponent = ["greedy", "optimal"]'
    )
    # Against either opponent, the three win 0.1875, 0.5 and 0.669271.
    assert "greedy is best, with 50.0% wins, 31.2 pts ahead of greedy-static." in report
    assert "agent overall behind greedy optimal" in report
    assert "best-response added reference 66.9% exact optimum 66.9% exact optimum" in report
    assert "1 greedy 50.0% exact +16.9 pts exact 50.0% exact behind +16.9 pts" in report
    assert (rows["greedy"]["gap"], rows["greedy"]["behind"]) == ("-0.169271", "0.169271")


def test_a_round_robin_fits_a_laptop_and_a_phone(run, tmp_path):
    require("chromium")
    agents = ["naive", "greedy-static", "greedy", "optimal", "binary-search", "random"]
    board = 'env = { board = "random:characters=4,traits=4", name_questions = true }'
    run(f'game = "guess-who"\nagents = {agents}\nround_robin = true\nreference = "greedy"\n{board}')
    right_edge = "cells => Math.max(...cells.map(cell => cell.getBoundingClientRect().right))"
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        tab = playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS).new_page()
        tab.goto((tmp_path / "out/report.html").as_uri())
        for width in (1280, 800, 360):
            tab.set_viewport_size({"width": width, "height": 800})
            edge = tab.locator("body").evaluate("body => body.getBoundingClientRect().right")
            assert 0 < tab.locator("td").evaluate_all(right_edge) <= edge


def test_a_lead_inside_its_interval_names_no_winner(run):
    body = 'game = "guess-who"\nagents = ["greedy", "equilibrium"]\nreference = "greedy"\n'
    shown, _, rows = run(body + "episodes = 12")
    assert float(rows["equilibrium"]["behind_low"]) < 0 < float(rows["equilibrium"]["behind_high"])
    assert re.search("No clear winner: .* the lead over .* is within the margin of error", shown)
    assert "is best" not in shown


@pytest.mark.parametrize(
    ("settings", "measure", "kind"),
    [
        ('env.reward = "win"', "win_rate", "optimum"),
        ('env.reward = "win"\nmeasure = "mean_mistakes"', "mean_mistakes", "other measure"),
    ],
)
def test_the_measure_follows_the_reward_and_only_its_optimum_is_called_one(
    run, settings, measure, kind
):
    body = 'game = "hangman"\nagents = ["unigram", "candidates"]\nenv.words = "words.txt"\n'
    shown, _, rows = run(f'{body}env.split = "all"\nenv.lives = 3\n{settings}')
    row = rows["unigram"]
    assert (row["measure"], row["reference"], row["reference_kind"]) == (measure, "optimal", kind)
    assert ("(the optimum)" in shown) == (kind == "optimum")


def test_a_guarantee_is_no_player(run):
    shown, report, _ = run(
        'game = "adversarial-hangman"\nagents = ["random"]\nenv.words = "words.txt"\n'
        'reference = "minimax value"'
    )
    assert "random, the only player, has" in shown
    assert re.search(r"minimax value \(no player\) [\d.]+ worst-case optimum #+ 1 random", shown)
    assert "minimax value No player: what a player can guarantee" in report


def test_a_score_may_be_better_when_higher(run, monkeypatch):
    monkeypatch.setitem(vars(find_game("hangman")), "higher_is_better", True)
    shown, _, rows = run(WORDS + 'agents = ["unigram", "random"]\nreference = "unigram"')
    assert "random is best" in shown
    assert float(rows["random"]["behind_high"]) == -float(rows["random"]["gap_low"]) < 0


def test_points_with_different_measures_are_ranked_apart(run):
    shown, report, _ = run(
        'game = "guess-who"\nagents = ["greedy-static", "greedy"]\nreference = "greedy"\n'
        'grid.opponent = ["none", "greedy"]'
    )
    assert re.search("greedy is best, with 4.71 mean q.*greedy is best, with 50.0% wins", shown)
    assert "agent none greedy" in report


def test_a_player_with_a_failed_cell_gets_no_rank(run, tmp_path):
    (tmp_path / "gate").touch()
    shown, _, _ = run("", config=gated_config(tmp_path, tmp_path / "gate", fail="raise"))
    assert "random, the only player" in shown
    assert "Left out, as cells failed: dice." in shown


def test_an_overall_interval_holds_even_if_the_points_err_alike():
    point = Estimate(5, 4, 6, exact=False)
    assert overall([point] * 9) == point
    assert overall([point, Estimate(1, 1, 1, exact=True)]) == (3, 2.5, 3.5, False, "")
    assert overall([point, without_interval(1, "why")]).why_none == "why"


def test_a_figure_without_an_interval_is_marked_and_the_reason_given(run):
    shown, report, rows = run(WORDS + 'agents = ["unigram", "random"]\nepisodes = 5')
    for text in (shown, report):
        assert "±?) may be chance" in text
        assert f"Where there is no interval (±?), {TOO_FEW}." in text
        assert "nan" not in text
    row = rows["random"]
    assert (row["no_interval"], row["mean_mistakes_low"], row["behind_high"]) == (TOO_FEW, "", "")


def test_a_lower_bound_is_never_shown_as_exact(run, monkeypatch):
    monkeypatch.setattr(HangmanScoring, "bounds", {"minimax value": "lower bound"})
    shown, report, _ = run(
        'game = "adversarial-hangman"\nagents = ["random"]\nenv.words = "words.txt"\n'
        'reference = "minimax value"'
    )
    assert "minimax value (no player) ≥" in shown
    assert re.search(r"≥ [\d.]+ proven bound", report)
