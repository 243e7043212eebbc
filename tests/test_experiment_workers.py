"""Real processes, killed at known points. All of them are the tests' own, on 127.0.0.1."""

import json
import shutil
import socket
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from experiment_files import (
    gated_config,
    outputs,
    python_process,
    small_config,
    wait_for,
    write_config,
)

from guessgym import GuessGymError, GuessGymWarning
from guessgym.experiments.runner import run_experiment
from guessgym.experiments.running import cluster
from guessgym.experiments.running.manifest import package_versions
from guessgym.experiments.running.workers import Outcome

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
EVERY_GAME = """
agents.learner = { code = "dice.py:Dice", checkpoints = "saved-{steps}.txt" }

[[study]]
name = "fair"
game = "hangman"
agents = ["random", "bigram", "learner"]
env = { words = ["at", "cat", "dog", "fish", "horse"], split = "all" }

[[study]]
name = "cheating"
game = "adversarial-hangman"
agents = ["pretrained", "minimax"]
env = { words = "words.txt" }

[[study]]
name = "race"
game = "guess-who"
agents = ["naive", "optimal"]
env = { board = "random:characters=6,traits=5" }
round_robin = true
"""


@pytest.fixture
def gate(tmp_path):
    return tmp_path / "gate"


def unbroken(config, tmp_path):
    return outputs(run_experiment(config, tmp_path / "unbroken", allow_code=True).folder)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_run_keeps_others_out_and_then_finishes_the_same(cli, tmp_path, gate):
    config, out = gated_config(tmp_path, gate), tmp_path / "out"
    expected = unbroken(config, tmp_path)
    gate.touch()
    command = "run", config, "--out", out, "--allow-code"
    program = "from guessgym.app.cli import main; main()"
    with python_process("-c", program, *command, "--jobs", 2) as run:
        worker = psutil.Process(int(wait_for(gate.read_text)))
        wait_for(lambda: len(list(out.glob("cells/*.zip"))) == 8)
        second = cli(*command)
        assert second.status == 2
        assert "another run is working" in second.err
        run.kill()
    wait_for(lambda: has_ended(worker), seconds=30)
    assert not (out / "results.csv").exists()
    resumed = cli(*command)
    assert resumed.status == 0
    assert "from the 8 cells" in resumed.err
    assert outputs(out) == expected


def test_every_game_plays_the_same_in_other_processes(tmp_path):
    config = write_config(tmp_path, EVERY_GAME)
    run = run_experiment(config, tmp_path / "out", jobs=2, allow_code=True)
    assert not run.failures
    assert (run.folder / "curves.csv").exists()
    assert outputs(run.folder) == unbroken(config, tmp_path)


def test_a_cell_that_kills_its_process_spares_the_others(tmp_path, gate):
    gate.touch()
    config = gated_config(tmp_path, gate, fail="exit")
    run = run_experiment(config, tmp_path / "out", jobs=2, allow_code=True)
    (failure,) = run.failures
    assert failure.startswith("dice in small, lives 5: its worker process died")
    assert len(run.results) == 8


def test_a_cluster_loses_a_worker_and_nothing_else(tmp_path, gate, monkeypatch):
    project, card = tmp_path / "project", tmp_path / "scheduler.json"
    config = gated_config(project, gate)
    expected = unbroken(config, tmp_path)
    gate.touch()
    with ExitStack() as stack:

        def start(role, *arguments):
            module = f"distributed.cli.dask_{role}"
            return stack.enter_context(python_process("-m", module, *arguments, *LOOPBACK))

        def run(out, **options):
            return run_experiment(config, out, scheduler=address, allow_code=True, **options)

        scheduler = start("scheduler", "--port", 0, "--scheduler-file", card)
        content = wait_for(
            lambda: card.exists() and card.read_text().rstrip().endswith("}") and card
        )
        address = json.loads(content.read_text())["address"]
        with monkeypatch.context() as patch:
            patch.setattr(cluster, "_FIRST_WORKER_SECONDS", 0)
            with pytest.raises(GuessGymError, match="no workers"):
                run(tmp_path / "out")
        options = address, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
        workers = {worker.pid: worker for worker in (start("worker", *options) for _ in range(2))}
        background = stack.enter_context(ThreadPoolExecutor())
        # With the user's files gone, a worker can only play with what the work carries.
        running = background.submit(
            run, tmp_path / "out", progress=lambda *_: shutil.rmtree(project, ignore_errors=True)
        )
        # Reading the gate while the run makes its players would count as their reading it.
        wait_for(lambda: gate.stat().st_size or (running.done() and running.result()))
        workers[int(gate.read_text())].kill()
        assert not running.result(120).failures
        assert outputs(tmp_path / "out") == expected

        every_game = write_config(tmp_path / "games", EVERY_GAME)
        on_cluster = run_experiment(
            every_game, tmp_path / "games/out", scheduler=address, allow_code=True
        )
        assert outputs(on_cluster.folder) == unbroken(every_game, tmp_path / "games")

        gated_config(project, gate)
        gate.write_text("")
        running = background.submit(run, tmp_path / "cut")
        wait_for(lambda: gate.stat().st_size)
        scheduler.kill()
        with pytest.raises(cluster.ClusterLostError, match="lost the scheduler"):
            running.result(120)
    assert outputs(run_experiment(config, tmp_path / "cut", allow_code=True).folder) == expected


def test_a_scheduler_that_is_not_there_gets_one_line(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    command = "run", small_config(tmp_path), "--out", tmp_path / "out"
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        for options, named in (
            (["--scheduler", address], "no Dask scheduler answers"),
            (["--scheduler", ""], "empty"),
            (["--scheduler", address, "--jobs", 2], "not both"),
            (["--jobs", 0], "jobs must be"),
        ):
            done = cli(*command, *options)
            assert done.status == 2
            assert named in done.err.splitlines()[-1]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("theirs", "named"),
    [
        ({"guessgym": None}, "no guessgym"),
        ({"numba": "0.1"}, "numba 0.1"),
        ({"python": "3.2.1"}, "3.2"),
    ],
)
def test_a_worker_with_other_versions_is_named(theirs, named):
    with pytest.raises(GuessGymError, match=f"worker w1 .*{named}"):
        cluster.check_versions("w1", package_versions() | theirs)


class Blaming:
    """A Dask client whose worker dies of one task, and takes the blame to all that it held."""

    def __init__(self):
        self.held, self.workers = [], [{"w": 1}, {}, {}]

    def nthreads(self):
        return self.workers.pop(0) if self.workers else {"w": 1}

    def get_versions(self, packages):
        return {"workers": {}}

    as_current = ExitStack

    def submit(self, attempt, task, key):
        self.held.append((Future(), task))
        return self.held[-1][0]

    def wait(self, *unused):
        from distributed import KilledWorker

        for future, task in self.held:
            if any(other.key == "crashing" for _, other in self.held):
                future.set_exception(KilledWorker(task.key, None, 3))
            else:
                future.set_result(Outcome(task.key, b"played"))
        self.held = []


def test_only_the_cell_that_kills_a_clusters_worker_fails(monkeypatch):
    client = Blaming()
    monkeypatch.setattr("distributed.wait", client.wait)
    tasks = [SimpleNamespace(key=key) for key in ("crashing", "beside it", "later")]
    with pytest.warns(GuessGymWarning, match="has no worker; waiting"):
        outcomes = list(cluster.Cluster(client, "here").run(tasks))
    assert {o.key: o.content for o in outcomes} == {
        "crashing": None,
        "beside it": b"played",
        "later": b"played",
    }
