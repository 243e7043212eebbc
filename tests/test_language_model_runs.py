import csv
import json
import subprocess
import sys
import time

import pytest
from model_server import model_server

from guessgym import GuessGymError, run_experiment
from guessgym.agents.loading.consent import consenting
from guessgym.experiments.config import load_experiment
from guessgym.experiments.running.schedule import Schedule

KEY = "made-up-key-for-tests"
CONFIG = """
[agents.tiny]
model = "tiny"
base_url = "{url}"
request = {{ temperature = 0 }}
text = {{ retries = 1 }}
{more}

[[study]]
name = "small"
game = "hangman"
agents = ["tiny", "unigram"]
env = {{ words = ["cab", "bad", "fez", "jig"], split = "all" }}
reference = "unigram"
"""


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.chdir(tmp_path)
    with model_server() as running:
        yield running


def config(server, folder, more=""):
    path = folder / "models.toml"
    path.write_text(CONFIG.format(url=server.url, more=more))
    return path


def test_a_killed_run_pays_for_no_reply_twice(server, tmp_path):
    server.fault = {1: "markup", 2: 429, 3: "prose", 12: "stall"}.get
    path, out = config(server, tmp_path, "concurrency = 1"), tmp_path / "run"
    script = "import sys, guessgym; guessgym.run_experiment(*sys.argv[1:], allow_code=True)"
    with subprocess.Popen([sys.executable, "-c", script, path, out]) as child:
        while len(server.requests) < 12 and child.poll() is None:
            time.sleep(0.02)
        child.kill()
    run = run_experiment(config(server, tmp_path, "concurrency = 4"), out, allow_code=True)
    model, baseline = sorted(run.results, key=lambda row: row["agent"])
    assert len(server.requests) == model["replies"] + 2
    assert (model["unreadable"], model["reply_tokens"]) == (2, 3 * model["replies"])
    assert model["gap"] == model["mean_mistakes"] - baseline["mean_mistakes"]
    assert baseline["replies"] is None
    assert {request["temperature"] for request in server.requests} == {0}
    games = [json.loads(line) for line in (out / "transcripts.jsonl").read_text().splitlines()]
    assert sum(len(game["turns"]) for game in games) == model["replies"]
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "2 of them unreadable" in report
    assert "&lt;script&gt;" in report
    assert "<script>" not in report
    (out / "transcripts.jsonl").unlink()
    assert run_experiment(path, out, allow_code=True).played == 0
    assert len((out / "transcripts.jsonl").read_text().splitlines()) == 4


def test_a_failing_server_loses_no_game_and_leaks_no_key(server, tmp_path, cli):
    server.fault = lambda number: 401
    done = cli("run", config(server, tmp_path), "--out", "run", "--allow-code")
    assert done.status == 1
    assert "401" in done.err
    with (tmp_path / "run" / "results.csv").open() as file:
        assert [row["agent"] for row in csv.DictReader(file)] == ["unigram"]
    files = [path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file()]
    assert KEY.encode() not in b"".join([done.out.encode(), done.err.encode(), *files])


def test_a_server_is_called_only_with_consent(server, tmp_path):
    with pytest.raises(GuessGymError, match=r"sends prompts.*--allow-code"):
        run_experiment(config(server, tmp_path), "run")
    with pytest.raises(GuessGymError, match="--base-url"):
        run_experiment("language-model", "run", allow_code=True, model={"model": "tiny"})
    assert not server.requests
    assert not (tmp_path / "run").exists()


def test_the_bundled_config_repeats_no_game(server):
    with consenting(True, False):
        schedule = Schedule(
            load_experiment("language-model").with_model({"model": "a", "base_url": server.url})
        )
    cells, games = [cell for cell in schedule.cells if cell.agent.name == "a"], set()
    for cell in cells:
        match = cell.match()
        cases = match.deal(range(match.episodes)).case_names()
        games.update(map(len, cases) if cell.game.name == "adversarial-hangman" else cases)
    assert len(games) == 80
    assert [cell.study.regret for cell in cells] == [False, True, True, True]
    assert not server.requests


def test_a_run_pairs_two_models(server, tmp_path, cli):
    command = ["run", config(server, tmp_path), "--allow-code", "--out", "run"]
    assert cli(*command, "--model", "a", "--model", "b").status == 0
    with (tmp_path / "run/differences.csv").open(encoding="utf-8-sig") as file:
        pairs = {frozenset([row["agent"], row["other"]]): row for row in csv.DictReader(file)}
    assert float(pairs[frozenset("ab")]["difference"]) == 0
    assert {request["model"] for request in server.requests} == {"a", "b"}


def test_each_host_gets_its_own_key(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "other")
    with model_server() as other:
        second = f'[agents.b]\nmodel = "b"\nbase_url = "{other.url}"\n'
        with pytest.raises(GuessGymError, match=r"two hosts.*api_key_env"):
            run_experiment(config(server, tmp_path, second), "run", allow_code=True)
        path = config(server, tmp_path, f'api_key_env = ""\n{second}api_key_env = "OTHER_KEY"')
        path.write_text(path.read_text().replace('["tiny",', '["tiny", "b",'))
        run_experiment(path, "run", allow_code=True)
        assert (server.keys, other.keys) == ({None}, {"Bearer other"})


def test_a_key_in_a_request_is_not_written_down(server, tmp_path, cli):
    path = config(server, tmp_path)
    done = cli("run", path, "--out", "run", "--allow-code", "--request", f"api_key={KEY}")
    assert "api_key_env" in done.err
    assert KEY not in done.out + done.err
    assert not (tmp_path / "run").exists()


def test_cut_replies_reach_the_results_and_the_report(server, tmp_path, cli):
    cut = {"message": {"content": None, "reasoning": "Hmm, hmm"}, "finish_reason": "length"}
    server.fault = {1: cut}.get
    path = config(server, tmp_path, "concurrency = 1")
    done = cli("run", path, "--out", "run", "--allow-code", "--json")
    assert "max_tokens" in done.err
    assert {row["cut_off"] for row in json.loads(done.out)} == {1, None}
    report = (tmp_path / "run/report.html").read_text(encoding="utf-8")
    assert "cut off 1 of" in report
    assert "Hmm, hmm" in report
    server.fault = lambda number: cut
    assert cli("run", path, "--out", "again", "--allow-code").status == 1


def test_eval_goes_on_after_a_failure(server, tmp_path, cli):
    command = ["eval", "guess-who", "greedy", "--episodes", 3, "--json", "--model", "tiny"]
    assert "base_url must be" in cli(*command).err
    command += ["--base-url", server.url, "--request", "max_tokens=7", "--concurrency", 1]
    server.fault = {5: 400}.get
    assert cli(*command).status == 2
    greedy, model = json.loads(cli(*command).out)
    assert (greedy["agent"], model["agent"], model["unreadable"]) == ("greedy", "tiny", 0)
    assert len(server.requests) == model["replies"] + 1
    assert server.requests[0]["max_tokens"] == 7
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("measure", ["mean_questions", "mean_regret"])
def test_eval_gives_two_models_paired_difference(server, tmp_path, cli, measure):
    # The second model wastes its first turn in half the games.
    def fault(number):
        asked = [sent["model"] for sent in server.requests if "Moves" in str(sent["messages"])]
        return "prose" if 0 < asked.count("b") <= 10 else None

    server.fault = fault
    command = ["eval", "guess-who", "--set", "opponent=none", "--episodes", 20, "--timeout", 30]
    command += ["--model", "a", "--model", "b", "--base-url", server.url, "--concurrency", 1]
    command += ["--set", "board=random:characters=4,traits=3"]
    command += ["--regret"] * (measure == "mean_regret")
    first, second = json.loads(cli(*command, "--json").out)
    assert second["measure"] == measure
    assert second["difference"] == pytest.approx(second[measure] - first[measure])
    assert second["difference"] == pytest.approx(0.5)
    assert 0 < second["difference_low"] < 0.5 < second["difference_high"] < 1
    assert f"b minus a: +0.000 in {measure}" in cli(*command).out
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["eval", "run"])
def test_two_names_that_the_server_answers_with_one_model_are_refused(
    server, tmp_path, cli, command
):
    server.only_model = "real.gguf"
    what = ["hangman"] if command == "eval" else [config(server, tmp_path), "--out", "run"]
    models = ["--model", "a", "--model", "b", "--base-url", server.url]
    done = cli(command, *what, *models, "--allow-code")
    assert (done.status, len(server.requests)) == (2, 2)
    assert "real.gguf" in done.err
