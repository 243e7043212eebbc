"""Files that earlier releases wrote. They must open in every later one, so never remake them."""

import json
import shutil
from pathlib import Path

import pytest
from experiment_files import read_rows

import guessgym

RELEASES = sorted(Path(__file__).with_name("stored").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def assert_same_rows(new, old):
    """A later release may add columns."""
    for ours, theirs in zip(read_rows(new), read_rows(old), strict=True):
        assert theirs.items() <= ours.items()


def test_stored_policies_and_configs_play_the_same_games(stored):
    guessgym.run_experiment(stored / "experiment.toml", stored / "again")
    assert_same_rows(stored / "again/episodes.csv", stored / "run/episodes.csv")


def test_a_finished_run_is_read_back_without_playing(stored, monkeypatch):
    monkeypatch.setattr("guessgym.experiments.running.manifest.__version__", "99.0")
    (stored / "run/results.csv").rename(stored / "results.csv")
    run = guessgym.run_experiment(stored / "experiment.toml", stored / "run")
    assert run.played == 0
    assert_same_rows(stored / "run/results.csv", stored / "results.csv")
    assert (stored / "run/report.html").exists()


def test_an_unfinished_run_is_not_mixed_with_another_releases_games(stored, monkeypatch):
    monkeypatch.setattr("guessgym.experiments.running.manifest.__version__", "99.0")
    path = stored / "run/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"finished": False}))
    with pytest.raises(guessgym.GuessGymError, match="begun by guessgym"):
        guessgym.run_experiment(stored / "experiment.toml", stored / "run")


def test_an_interrupted_training_goes_on(stored):
    before, steps = read_rows(stored / "training/curve.csv"), []
    guessgym.train(stored / "guess-who.toml", stored / "training", lambda n, _: steps.append(n))
    assert min(steps) > int(before[-1]["steps"]) > 0
    assert read_rows(stored / "training/curve.csv")[:-1] == before
