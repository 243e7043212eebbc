"""Files that earlier releases wrote. They must open in every later one, so never remake them."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from experiment_files import read_rows

import guessgym

SAVED = {"convolution", "mlp", "splits"}
FIRST = Path(__file__).with_name("stored") / "v1"
SECOND = FIRST.with_name("v2")


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FIRST, tmp_path / "stored")


def facts(path):
    """Its rows without empty cells, and without intervals, whose methods may improve."""
    skipped = ("_low", "_high", "interval_over")
    rows = read_rows(path)
    return [{k: v for k, v in row.items() if v and not k.endswith(skipped)} for row in rows]


def assert_same_rows(new, old):
    """A later release may add columns."""
    for ours, theirs in zip(facts(new), facts(old), strict=True):
        assert theirs.items() <= ours.items()


def figures(path, agents):
    wanted = "study", "agent", "episodes", "win_rate", "mean_mistakes", "mean_questions"
    return [[row.get(key) for key in wanted] for row in facts(path) if row["agent"] in agents]


def resumed(config, folder):
    """The run, and what it said."""
    with pytest.warns(guessgym.GuessGymWarning) as said:
        run = guessgym.run_experiment(config, folder, allow_code=True)
    assert not run.failures
    again = guessgym.run_experiment(config, folder, allow_code=True)
    assert (again.played, again.results) == (0, run.results)
    return run, [str(warning.message) for warning in said]


def test_stored_policies_and_configs_play_the_same_games(stored):
    guessgym.run_experiment(stored / "experiment.toml", stored / "again")
    # A new run may take a stronger reference than the one that was stored.
    new, old = (
        [row for row in facts(stored / folder / "episodes.csv") if row["agent"] in SAVED]
        for folder in ("again", "run")
    )
    assert all(theirs.items() <= ours.items() for ours, theirs in zip(new, old, strict=True))
    assert {row["agent"] for row in old} == SAVED


def test_a_finished_run_is_read_back_without_playing(stored):
    (stored / "run/episodes.csv").unlink()
    run = guessgym.run_experiment(stored / "experiment.toml", stored / "run")
    assert run.played == 0
    assert [row["reference"] for row in run.results] == ["candidates"] * 3 + ["optimal"] * 2
    assert (stored / "run/results.csv").read_bytes() == (FIRST / "run/results.csv").read_bytes()
    assert_same_rows(stored / "run/episodes.csv", FIRST / "run/episodes.csv")
    assert (stored / "run/report.html").exists()


def test_a_run_of_version_1_that_lost_its_results_is_played_again(stored):
    (stored / "run/results.csv").unlink()
    run, said = resumed(stored / "experiment.toml", stored / "run")
    assert said == [
        "release 0.1 did not record which reference played, so 5 cells are played again"
    ]
    assert figures(run.folder / "results.csv", SAVED) == figures(FIRST / "run/results.csv", SAVED)


def test_a_run_of_a_bundled_config_outlasts_a_change_to_that_config(stored, monkeypatch):
    for module in ("config", "runner"):
        monkeypatch.setattr(f"guessgym.experiments.{module}.BUNDLED", stored)
    config = stored / "experiment.toml"
    config.write_text(config.read_text().replace('["splits"]', '["splits", "naive"]'))
    with pytest.warns(guessgym.GuessGymWarning, match="keeps its config"):
        run = guessgym.run_experiment("experiment", stored / "run")
    assert (run.played, len(run.results)) == (0, 5)
    with pytest.raises(guessgym.GuessGymError, match="config differs"):
        guessgym.run_experiment(config, stored / "run")


def test_an_unfinished_run_of_version_1_keeps_its_trainings(stored):
    run, said = resumed(stored / "unfinished.toml", stored / "unfinished")
    assert said[0].endswith("which reference played, so 6 cells are played again")
    assert run.reused == 1
    same = {"mine", "random", "unigram", "trained"}
    old = figures(stored / "unfinished-results.csv", same)
    assert figures(run.folder / "results.csv", same) == old


@pytest.mark.parametrize("name", [path.stem for path in FIRST.glob("interrupted/*.toml")])
def test_a_training_of_each_game_and_phase_goes_on(stored, name):
    folder, steps = stored / "interrupted" / name, []
    before = facts(folder / "curve.csv")
    policy = guessgym.train(folder.with_suffix(".toml"), folder, lambda n, _: steps.append(n))
    assert min(steps) > int(before[-1]["steps"]) > 0
    after = read_rows(folder / "curve.csv")
    assert len(after) > len(before)
    assert all(old.items() <= new.items() for old, new in zip(before, after, strict=False))
    game = tomllib.loads(folder.with_suffix(".toml").read_text())["game"]
    words = {} if game == "guess-who" else {"words": stored / "words.txt", "split": "all"}
    assert guessgym.evaluate(policy, game, episodes=4, **words).episodes == 4


@pytest.mark.parametrize("game", ["hangman", "guess-who"])
def test_a_model_saved_by_stable_baselines3_plays_the_same_games(stored, game):
    words = {} if game == "guess-who" else {"words": stored / "words.txt", "split": "all"}
    result = guessgym.evaluate(stored / f"{game}-model.zip", game, allow_pickle=True, **words)
    expected = json.loads((stored / "model-scores.json").read_bytes())[game]
    assert result.per_episode.scores[:48].tolist() == expected


def test_an_interrupted_training_goes_on(stored):
    before, steps = facts(stored / "training/curve.csv"), []
    guessgym.train(stored / "guess-who.toml", stored / "training", lambda n, _: steps.append(n))
    assert min(steps) > int(before[-1]["steps"]) > 0
    after = read_rows(stored / "training/curve.csv")[:-1]
    assert all(old.items() <= new.items() for old, new in zip(before, after, strict=True))


def test_an_unfinished_run_of_version_2_keeps_its_sweep_and_its_cells(tmp_path):
    stored = shutil.copytree(SECOND / "run", tmp_path / "stored")
    run, said = resumed(stored / "unfinished.toml", stored / "unfinished")
    assert "an earlier release did not record which files your code read, so 2 cells" in said[0]
    assert [row["masked_moves"] for row in run.results[:3]] == [None] * 3  # They were not counted.
    assert_same_rows(run.folder / "results.csv", stored / "unfinished-results.csv")


def test_an_unfinished_run_of_version_3_keeps_its_weights_regrets_and_boards(tmp_path):
    stored = shutil.copytree(FIRST.with_name("v3") / "run", tmp_path / "stored")
    folder = stored / "unfinished"
    kept = {name: (folder / "cells" / name).read_bytes() for name in ("000001.zip", "000003.zip")}
    run, said = resumed(stored / "unfinished.toml", folder)
    assert said[0].startswith("best-response in guess-who-boards has changed since this run began")
    assert (run.reused, run.played) == (2, 2)
    assert kept == {name: (folder / "cells" / name).read_bytes() for name in kept}
    assert_same_rows(folder / "results.csv", stored / "unfinished-results.csv")
    assert read_rows(folder / "blunders.csv")


def test_an_unfinished_run_of_version_4_keeps_its_rounds_and_what_its_cells_read(tmp_path):
    stored = shutil.copytree(FIRST.with_name("v4") / "run", tmp_path / "stored")
    config, folder = stored / "unfinished.toml", stored / "unfinished"
    run = guessgym.run_experiment(config, folder, allow_code=True)
    assert (run.reused, run.played, run.failures) == (6, 1, [])
    assert_same_rows(folder / "results.csv", stored / "unfinished-results.csv")
    assert_same_rows(folder / "curves.csv", stored / "unfinished-curves.csv")
    (stored / "last.txt").write_text("zq")
    _, said = resumed(config, folder)
    assert said == ["last.txt has changed, so 2 cells are played again"]


def test_a_models_saved_replies_are_not_asked_for_again(tmp_path):
    replies = shutil.copy(SECOND / "run/replies.sqlite", tmp_path)
    model = guessgym.LanguageModel(pytest.fail, replies=replies)
    result = guessgym.evaluate(model, "hangman", words=["bead", "face"], split="all", lives=None)
    assert result.per_episode.scores.tolist() == [1, 2]
