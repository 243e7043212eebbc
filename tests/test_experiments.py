import errno
import html
import json
import os
import re
import shutil
import tracemalloc
from functools import partial

import numpy as np
import pytest
from experiment_files import (
    STUDY,
    WORDS,
    gated_config,
    outputs,
    read_rows,
    small_config,
    write_config,
)
from scipy import stats

import guessgym
from guessgym.baselines.guess_who import equilibrium
from guessgym.baselines.guess_who.solvers.mixtures import Mixture
from guessgym.baselines.hangman import scoring
from guessgym.envs.core.spec import GAMES
from guessgym.envs.hangman.minimax import LengthValue
from guessgym.envs.hangman.word_sources import load_words
from guessgym.experiments.config import BUNDLED, load_experiment
from guessgym.experiments.reporting import page
from guessgym.experiments.runner import run_experiment
from guessgym.experiments.running.schedule import Schedule

REAL_DRAW = page.draw


@pytest.fixture(autouse=True)
def blank_charts(monkeypatch):
    """Drawing is most of a small run's time. The tests that look at charts put it back."""
    monkeypatch.setattr(page, "draw", lambda *chart: "<svg></svg>")


def run_study(folder, body, head=""):
    config = write_config(folder, f'{head}\n[[study]]\nname = "s"\n{body}')
    run = run_experiment(config, folder / "out", allow_code=True)
    assert not run.failures
    return run.results


def by_agent(results, **where):
    return {row["agent"]: row for row in results if where.items() <= row.items()}


def stamps(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


def test_the_quickstart_reproduces_the_known_figures(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "draw", REAL_DRAW)
    done = cli("run", "quickstart", "--out", tmp_path)
    assert done.status == 0
    assert "10.34 ±0.26" in done.out
    rows = read_rows(tmp_path / "results.csv")
    unseen = by_agent(rows, game="hangman")
    for agent, mistakes, wins in (("unigram", 10.342, 0.144), ("interpolated", 7.704, 0.332)):
        assert float(unseen[agent]["mean_mistakes"]) == mistakes
        assert float(unseen[agent]["win_rate_6_lives"]) == wins
        assert (unseen[agent]["exact"], unseen[agent]["interval_over"]) == ("false", "words")
    cheated = by_agent(rows, length="6")["bigram"]
    assert (cheated["reference_value"], cheated["exact"]) == ("6.0", "true")
    assert (cheated["reference"], cheated["reference_kind"]) == ("best-response", "optimum")
    assert "minimax value (no player)" in done.out
    raced = by_agent(rows, opponent="optimal", name_questions="")["optimal"]
    assert float(raced["win_rate_moving_first"]) == 0.720486
    assert (raced["reference_value"], raced["reference_kind"]) == ("0.669271", "optimum")
    assert all(row["gap"] for row in rows)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    for part in ("Mistakes by word length", "Wins by lives", 'class="heat"', "replayed"):
        assert part in report
    assert all(
        link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', report)
    )


@pytest.mark.parametrize(
    "name", sorted({path.stem for path in BUNDLED.iterdir()} - {"quickstart", "language-model"})
)
def test_bundled_configs_pass_the_check(name, monkeypatch):
    # Learning its chances for compound questions would take most of the time.
    monkeypatch.setattr(equilibrium, "learned_mixture", partial(Mixture, most_questions=2))
    schedule = Schedule(load_experiment(name))
    assert len({cell.key for cell in schedule.cells}) == len(schedule.cells) > 10


def test_the_summary_follows_from_the_episodes(tmp_path):
    results = run_study(
        tmp_path,
        'game = "hangman"\nagents = ["random", "unigram"]\nepisodes = 40\nseeds = [0, 1]\n'
        'env = { words = "words.txt" }',
    )
    episodes = read_rows(tmp_path / "out" / "episodes.csv")
    played = {name: [e for e in episodes if e["agent"] == name] for name in by_agent(results)}
    assert len({tuple(e["case"] for e in games) for games in played.values()}) == 1
    mistakes = {name: [int(e["mistakes"]) for e in games] for name, games in played.items()}
    row = by_agent(results)["random"]
    assert (row["episodes"], row["reference"]) == (80, "optimal")
    assert row["mean_mistakes"] == pytest.approx(np.mean(mistakes["random"]))
    gap = stats.ttest_rel(mistakes["random"], mistakes["optimal"]).confidence_interval()
    assert (row["gap_low"], row["gap_high"]) == pytest.approx(tuple(gap), abs=0.03)
    assert len(read_rows(tmp_path / "out" / "differences.csv")) == 3


def test_playing_the_same_words_again_narrows_no_interval(tmp_path):
    body = 'game = "hangman"\nagents = ["unigram"]\nreference = "unigram"\n'
    body += 'env = { words = "words.txt", split = "test", test_size = 20 }\n'
    (once,) = run_study(tmp_path / "a", body)
    (thrice,) = run_study(tmp_path / "b", body + "seeds = [0, 1, 2]")
    assert once["mean_mistakes_low"] == thrice["mean_mistakes_low"] < once["mean_mistakes"]


def test_splits_are_the_sample_where_there_are_several(tmp_path):
    (row,) = run_study(
        tmp_path,
        'game = "hangman"\nagents = ["bigram"]\nreference = "bigram"\nsplit_seeds = [0, 1, 2, 3]\n'
        'env = { words = "words.txt", split = "test", test_size = 20 }',
    )
    env = {"words": WORDS, "split": "test", "test_size": 20}
    means = [
        guessgym.evaluate("bigram", "hangman", split_seed=n, **env).mean_mistakes for n in range(4)
    ]
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert (row["mean_mistakes_low"], row["mean_mistakes_high"]) == pytest.approx(
        expected, abs=1e-6
    )
    assert row["interval_over"] == "splits"


def test_the_cheaters_games_match_those_played_in_full(tmp_path):
    results = run_study(
        tmp_path,
        'game = "adversarial-hangman"\nagents = ["bigram", "minimax"]\nenv.words = "words.txt"'
        '\n[study.grid]\nadversary = ["dodge", "minimax"]\ncheat_threshold = ["none", 5]',
    )
    for row in results:
        threshold = None if row["cheat_threshold"] == "none" else 5
        env = {"words": WORDS, "adversary": row["adversary"], "cheat_threshold": threshold}
        full = guessgym.evaluate(row["agent"], row["game"], **env)
        assert row["mean_mistakes"] == pytest.approx(full.mean_mistakes)
        assert row["exact"]
    assert by_agent(results, adversary="minimax", cheat_threshold="none")["minimax"]["gap"] == 0


def test_a_bound_is_not_shown_as_exact(tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "solve_lengths", lambda pool: [LengthValue(3, 27, 1, 5)])
    (row,) = run_study(
        tmp_path,
        'game = "adversarial-hangman"\nagents = ["bigram"]\n'
        'env = { words = "words.txt", length = 3 }\nreference = "minimax value"',
    )
    assert (row["reference_kind"], row["reference_value"]) == ("upper bound", 5)
    assert "≤ 5.00 <small>proven bound" in (tmp_path / "out/report.html").read_text("utf-8")


def test_the_host_draws_the_hardest_words_at_the_rate(tmp_path):
    run_study(
        tmp_path,
        'game = "hangman"\nagents = ["candidates"]\nepisodes = 60\ngrid = { hard_rate = [0, 1] }\n'
        'env = { words = "words.txt", split = "all" }\nhardest = { agent = "unigram", top = 3 }',
    )
    played = guessgym.evaluate("unigram", "hangman", words=WORDS, split="all", lives=None)
    ranked = sorted(zip(-played.per_episode.scores, played.per_episode.cases, strict=True))
    hard = {word for _, word in ranked[:3]}
    episodes = read_rows(tmp_path / "out" / "episodes.csv")
    assert {e["case"] for e in episodes if e["hard_rate"] == "1"} == hard
    assert {e["case"] for e in episodes if e["hard_rate"] == "0"} > hard


def test_a_board_too_large_to_solve_is_measured_against_greedy(tmp_path):
    lines = [f"c{n}," + ",".join("TF"[int(bit)] for bit in f"{n:07b}") for n in range(70)]
    (tmp_path / "big.csv").write_text("\n".join(["name,a,b,c,d,e,f,g", *lines]))
    results = run_study(
        tmp_path, 'game = "guess-who"\nagents = ["naive"]\nepisodes = 9\nenv.board = "big.csv"'
    )
    assert {(row["reference"], row["reference_kind"]) for row in results} == {
        ("greedy", "best known")
    }


def test_users_text_stays_text(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "draw", REAL_DRAW)
    (tmp_path / "b.csv").write_text("name,<i>tall,old\n=1+1,T,T\n@Zoë,T,F\n<script>,F,T", "utf-8")
    name = "=cmd<script>$\\\\x$\\u001b[31m[bold]"
    config = write_config(
        tmp_path,
        f'title = "<script>t"\n[agents."{name}"]\ncode = "dice.py:Dice"\n'
        f'[[study]]\nname = "+s<script>"\ngame = "guess-who"\nagents = ["{name}", "greedy"]\n'
        'env.board = "b.csv"\nround_robin = true\n' + STUDY.format(agents=f'["{name}"]'),
    )
    done = cli("run", config, "--out", tmp_path / "out", "--allow-code")
    assert done.status == 0
    assert "\x1b" not in done.out + done.err
    assert "[bold]" in done.out
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<script" not in report
    assert "<i>tall" not in report
    assert html.escape("=cmd<script>") in report
    for sheet in (tmp_path / "out").glob("*.csv"):
        cells = {cell for row in read_rows(sheet) for cell in row.values()}
        assert "'+s<script>" in cells
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
        assert sheet.read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_and_moved_is_the_same_run(tmp_path, encoding):
    clean = small_config(tmp_path / "clean")
    run_experiment(clean, tmp_path / "out")
    saved = small_config(tmp_path / "saved")
    saved.write_text(clean.read_text(), encoding=encoding, newline="\r\n")
    assert run_experiment(saved, tmp_path / "out").played == 0


LATER = '[[study]]\nname = "later"\ngame = "hangman"\nenv.words = "words.txt"\n'
ONE = LATER + 'agents = ["bigram"]\n'
OWN = LATER + 'agents = ["x"]\n[agents.x]\n'


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ("episods = 5", "'study[1].episods' (did you mean 'episodes'?)"),
        ("episodes = 1", "episodes"),
        ("seeds = [1, 1]", "'1' is listed twice"),
        ("round_robin = true", "round_robin is not for hangman"),
        ("reference = 'nobody'", "'nobody'"),
        ("published = { source = 's', figures = { unigran = 3 } }", "'unigran'"),
        (f"seeds = {list(range(200))}\nsplit_seeds = {list(range(200))}", "limit is 100,000"),
        (STUDY.format(agents=["bigram"]), "'small' is listed twice"),
        (LATER + 'agents = ["bigrm"]', "study 'later': unknown hangman agent 'bigrm'"),
        (LATER + 'agents = ["gone.npz"]', "gone.npz"),
        (LATER + 'agents = ["dice.py"]', "name the class or function too"),
        (ONE + "grid.length = [3, 9]", "length 9"),
        (ONE + "grid.live = [3]", "'live'"),
        (ONE + "grid.lives = []", "grid.lives"),
        (ONE + "grid.words = ['brown']", "both env and grid"),
        (ONE + "regret = true\nenv.split = 'test'", "no optimum is known"),
        (OWN + "train_config = 'hangman-fast'\nper_point = ['lives']", "per_point 'lives'"),
        (OWN + "code = 'dice.py:Dice'\nper_point = ['words']", "are for trainings"),
        (ONE + "variants.a.live = 3", "'live'"),
        (ONE + "env.hard_rate = 0.5\nepisodes = 5", "needs hard_words"),
        (ONE + "[agents.idle]\ncode = 'dice.py:Dice'", "'idle' plays in no study"),
        (ONE + "[agents.bigram]\ncode = 'dice.py:Dice'", "uses this name already"),
        (ONE.replace('"words.txt"', '["öl"]') + "hardest.agent = 'pretrained'", "alphabet"),
        (OWN, "exactly one of"),
        (OWN + "train_config = 'hangmen-rl'", "did you mean 'hangman-rl'"),
        (OWN + "policy = '~no-such-user/a.npz'", "~no-such-user/a.npz"),
        (OWN + "code = 'dice.py'", "FILE.py:NAME"),
        (OWN + "code = 'dice.py:Die'", "'Die'"),
        (OWN + "code = 'words.txt.py:A'", "words.txt.py"),
        (OWN + "code = 'dice.py:Dice'\noptions.sides = 6", "sides"),
        (OWN + "train = { game = 'hangman', rl.step = 5 }", "did you mean 'steps'"),
        (OWN + "train = { game = 'guess-who' }", "is a policy for guess-who"),
        (OWN + "train = { game = 'hangman', env.words = ['öl', 'öde'] }", "alphabet"),
    ],
)
def test_a_mistake_anywhere_is_named_before_any_work(cli, tmp_path, more, named):
    done = cli("run", small_config(tmp_path, more), "--out", tmp_path / "out", "--allow-code")
    assert done.status == 2
    assert named in done.err.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_a_train_config_is_not_taken_from_the_working_folder(cli, tmp_path, monkeypatch):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "mine").write_text("not = [toml")
    monkeypatch.chdir(elsewhere)
    config = small_config(tmp_path, OWN + "train_config = 'mine'")
    assert "unknown config 'mine'" in cli("run", config, "--out", tmp_path / "out").err


def test_code_runs_only_where_it_is_allowed(cli, tmp_path):
    config = gated_config(tmp_path, tmp_path / "gate")
    (tmp_path / "dice.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    done = cli("run", config, "--out", tmp_path / "out")
    assert done.status == 2
    assert "'dice.py'" in done.err
    assert "--allow-code" in done.err
    assert not (tmp_path / "ran").exists()


def test_a_finished_run_is_shown_again_and_left_untouched(cli, tmp_path):
    config, out = small_config(tmp_path), tmp_path / "out"
    first = cli("run", config, "--out", out, "--json")
    before = stamps(out)
    again = cli("run", config, "--out", out, "--json")
    assert again.status == 0
    assert "already holds this run" in again.err
    assert json.loads(again.out) == json.loads(first.out)
    assert stamps(out) == before
    manifest = json.loads((out / "manifest.json").read_text())
    assert (manifest["version"], manifest["finished"]) == (4, True)
    assert manifest["digests"] == {"words words.txt": load_words(WORDS).digest}
    assert manifest["packages"]["numpy"] == np.__version__
    assert manifest["seeds"]["games"] == {"small": [0]}


def test_another_experiment_is_refused_the_folder(cli, tmp_path):
    config, out = small_config(tmp_path), tmp_path / "out"
    run_experiment(config, out)
    before = stamps(out)

    def refusal():
        done = cli("run", config, "--out", out)
        assert done.status == 2
        return done.err

    small_config(tmp_path, "seeds = [1]")
    assert "study[1].seeds[1]" in refusal()
    small_config(tmp_path)
    (tmp_path / "words.txt").write_text("\n".join(WORDS[1:]))
    assert "words.txt" in refusal()
    assert stamps(out) == before
    manifest = json.loads((out / "manifest.json").read_text())
    (out / "manifest.json").write_text(json.dumps(manifest | {"version": 5}))
    assert "version 5" in refusal()


@pytest.mark.parametrize("name", ["results.csv", "manifest.json"])
def test_someone_elses_folder_is_left_alone(cli, tmp_path, name):
    out = tmp_path / "out"
    out.mkdir()
    (out / name).write_text("{}")
    for target in (out, out / name, out / name / "below"):
        assert cli("run", small_config(tmp_path), "--out", target).status == 2
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [(name, "{}")]


@pytest.mark.parametrize("writes", [0, 4, 12, 13])
def test_a_full_disk_loses_nothing(cli, tmp_path, monkeypatch, writes):
    config, out, room = small_config(tmp_path), tmp_path / "out", iter(range(writes))

    def sync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync)
        done = cli("run", config, "--out", out)
    assert done.status == 1
    assert os.strerror(errno.ENOSPC) in done.err
    assert run_experiment(config, out).reused == min(max(writes - 1, 0), 9)
    assert outputs(out) == outputs(run_experiment(config, tmp_path / "unbroken").folder)


def test_damaged_cells_and_lost_outputs_are_made_again(tmp_path):
    config, out = small_config(tmp_path), tmp_path / "out"
    whole = outputs(run_experiment(config, out).folder)
    cut, flipped, *_ = sorted((out / "cells").iterdir())
    cut.write_bytes(cut.read_bytes()[:100])
    content = bytearray(flipped.read_bytes())
    content[60] ^= 1
    flipped.write_bytes(content)
    (out / "episodes.csv").unlink()
    assert run_experiment(config, out).played == 2
    assert outputs(out) == whole


def test_a_failing_cell_spares_the_others_and_is_retried(cli, tmp_path):
    gate, out = tmp_path / "gate", tmp_path / "out"
    config = gated_config(tmp_path, gate, fail="raise")
    gate.touch()
    done = cli("run", config, "--out", out, "--allow-code")
    assert done.status == 1
    assert "dice in small, lives 5: ZeroDivisionError: division by zero (line 14 of" in done.err
    assert "Traceback" in (out / "errors.log").read_text()
    assert len(read_rows(out / "results.csv")) == 8
    assert "incomplete" in (out / "report.html").read_text(encoding="utf-8")
    gate.unlink()
    assert run_experiment(config, out, allow_code=True).played == 1
    assert len(read_rows(out / "results.csv")) == 9
    assert not (out / "errors.log").exists()


def test_policies_are_trained_played_and_shared(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "draw", REAL_DRAW)
    (tmp_path / "train.toml").write_text(
        'game = "hangman"\nenv = { words = "words.txt", split = "all" }\n'
        "network = { width = 4, depth = 1 }\nwarm_start = { steps = 512, rounds = 1 }\n"
    )
    body = 'game = "hangman"\nagents = ["net"]\nenv = { words = "words.txt", split = "all" }'
    head = '[agents.net]\ntrain_config = "train.toml"\nseeds = [5, 6]'
    trained = by_agent(run_study(tmp_path, body, head))["net"]
    assert (trained["policies"], trained["interval_over"]) == (2, "training seeds")
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert manifest["policies"]["training-002.npz"] == {"agent": "net", "seed": 6}
    assert "Learning curves" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    shutil.copytree(tmp_path / "out" / "policies", tmp_path / "shared")
    files = sorted(path.name for path in (tmp_path / "shared").iterdir())
    head = f"[agents.net]\npolicy = {files}"
    assert by_agent(run_study(tmp_path / "shared", body, head))["net"] == trained
    body = body.replace('"all"', '"test"') + '\nreference = "unigram"'
    head = f"[agents.net]\npolicy = '../shared/{files[0]}'"
    with pytest.warns(guessgym.GuessGymWarning, match="trained on 5 of these 5"):
        flagged = by_agent(run_study(tmp_path / "leak", body, head))["net"]
    assert flagged["seen_test_words"] == 5


def test_an_agent_that_is_told_to_sample_does_so_in_either_seat(tmp_path):
    shutil.copy(GAMES["guess-who"].policies["pretrained"], tmp_path / "net.npz")
    head = "[agents]\nsure.policy = 'net.npz'\ndice = { policy = 'net.npz', deterministic = false }"
    body = 'game = "guess-who"\nagents = ["sure", "dice"]\nreference = "sure"\nround_robin = true'
    results = {(row["agent"], row["opponent"]): row for row in run_study(tmp_path, body, head)}
    assert [pair for pair, row in results.items() if row["exact"]] == [("sure", "sure")]
    assert len({row["mean_questions"] for row in results.values()}) == 4


def test_memory_grows_by_a_few_bytes_an_episode(tmp_path):
    def peak(episodes):
        body = 'game = "hangman"\nagents = ["unigram"]\nreference = "unigram"\n'
        body += f'episodes = {episodes}\nenv.words = "words.txt"'
        tracemalloc.start()
        try:
            run_study(tmp_path / str(episodes), body)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)
    assert peak(50_000) - peak(5_000) < 45_000 * 25
