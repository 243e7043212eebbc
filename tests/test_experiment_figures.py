"""A run's figures under weights, regret and drawn boards, and where they are written."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from experiment_files import WORDS, read_rows
from scipy import stats

import guessgym
from guessgym.baselines.hangman.solvers.values import HangmanSolver
from guessgym.envs.core.spec import GAMES
from guessgym.experiments.intervals import TOO_UNEVEN
from guessgym.experiments.paired import paired_difference
from guessgym.experiments.reporting import page
from guessgym.experiments.running.entrants import Attachment, Copies

REAL_DRAW = page.draw
KNOWN = {"words": WORDS, "split": "all", "lives": None}
# The first word has no weight, so the cases are not the list's rows.
WEIGHTS = {word: number**2 for number, word in enumerate(WORDS)}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the rows of results.csv by agent."""
    monkeypatch.setattr(page, "draw", lambda *chart: "<svg></svg>")
    monkeypatch.chdir(tmp_path)

    def run(game, agents, env, own=None, out="out", **keys):
        env = {key: "none" if value is None else value for key, value in env.items()}
        study = {"name": "s", "game": game, "agents": agents, "env": env, **keys}
        done = guessgym.run_experiment(
            {"agents": own or {}, "study": [study]}, out, allow_code=True
        )
        assert not done.failures
        return {row["agent"]: row for row in done.results}

    return run


def sheet(tmp_path, name, **where):
    return [row for row in read_rows(tmp_path / "out" / name) if where.items() <= row.items()]


def report(tmp_path):
    return (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize("game", ["hangman", "adversarial-hangman"])
@pytest.mark.parametrize(
    "draw", [{"word_weights": WEIGHTS}, {"hard_words": WORDS[:3], "hard_rate": 0.6}]
)
def test_every_figure_is_weighted_as_evaluate_weights_it(run, tmp_path, game, draw):
    rows = run(game, ["unigram", "bigram"], KNOWN | draw, regret=True)
    found = {name: guessgym.evaluate(name, game, regret=True, **KNOWN, **draw) for name in rows}
    for name, row in rows.items():
        assert row["exact"]
        assert row["mean_mistakes"] == pytest.approx(found[name].mean_mistakes, abs=1e-6)
        assert row["behind"] == pytest.approx(found[name].mean_regret, abs=1e-6)
        assert row["mean_regret"] == pytest.approx(row["behind"], abs=1e-6)
    assert rows["unigram"]["reference_kind"] == "optimum"
    result = found["unigram"]
    weights, scores = result.tallies.weights, result.per_episode.scores
    assert result.mean_mistakes != pytest.approx(scores.mean()) or not np.ptp(scores)
    long = np.array([len(word) == 4 for word in result.per_episode.cases])
    curve = {"title": "Mistakes by word length", "agent": "unigram", "column": "4"}
    (point,) = sheet(tmp_path, "figures.csv", **curve)
    assert float(point["value"]) == pytest.approx(np.average(scores[long], weights=weights[long]))
    turns = sheet(tmp_path, "figures.csv", title="Each turn's part of the regret", agent="unigram")
    assert sum(float(t["value"]) for t in turns) == pytest.approx(result.mean_regret, abs=1e-4)
    games = sheet(tmp_path, "episodes.csv", agent="unigram")
    assert [float(game["weight"]) for game in games] == pytest.approx(weights)


def test_a_bound_is_weighted_too(run):
    words = ["bat", "cat", "hat", "mat", "dogs"]
    env = {"words": words, "word_weights": dict.fromkeys(words, 1) | {"dogs": 12}}
    (row,) = run("adversarial-hangman", ["bigram"], env, reference="minimax value").values()
    assert row["reference_value"] == 3 * 4 / 16


def test_regret_in_a_race_is_twice_the_gap_in_wins_and_narrows_it(run, tmp_path):
    players, env = ["greedy-static", "greedy"], {"opponent": "greedy"}
    whole = run("guess-who", ["greedy"], env, out="whole")["greedy"]
    plain = run("guess-who", ["greedy"], env, out="plain", episodes=200)["greedy"]
    judged = run("guess-who", players, env, episodes=200, regret=True)["greedy"]
    assert judged["win_rate"] == plain["win_rate"]
    assert judged["gap_by_regret"]
    assert -judged["gap"] == judged["behind"] == pytest.approx(judged["mean_regret"] / 2, abs=1e-6)
    assert judged["behind_low"] < whole["behind"] < judged["behind_high"]
    assert judged["behind_high"] - judged["behind"] < 0.7 * (plain["behind_high"] - plain["behind"])
    regrets = [
        np.array([float(row["regret"]) for row in sheet(tmp_path, "episodes.csv", agent=name)])
        for name in players
    ]
    pair = sheet(tmp_path, "differences.csv", agent=players[0], other=players[1])[0]
    expected = stats.ttest_rel(regrets[1] / 2, regrets[0] / 2).confidence_interval()
    assert [float(pair[f"difference_{end}"]) for end in ("low", "high")] == pytest.approx(
        expected, abs=1e-6
    )
    blunders = sheet(tmp_path, "blunders.csv", agent="greedy")
    assert 3 < len(blunders) <= 10
    assert f"Cost {float(blunders[0]['regret']):.3f}" in report(tmp_path)
    assert f'<p class="why">{blunders[0]["why"]}</p>' in report(tmp_path)
    assert report(tmp_path).count('class="choice best"') == len(sheet(tmp_path, "blunders.csv"))


def test_regret_is_no_gap_in_a_measure_that_the_reward_does_not_count(run):
    row = run("guess-who", ["greedy"], {}, episodes=30, regret=True, measure="mean_questions")
    row = row["greedy"]
    assert not row["gap_by_regret"]
    assert row["gap"] == pytest.approx(row["mean_questions"] - row["reference_value"], abs=1e-5)


def test_regret_from_a_search_that_was_cut_short_is_marked(run, tmp_path, monkeypatch):
    real = HangmanSolver.values_for

    def cut_short(self, seen, actions):
        return real(self, seen, actions)._replace(exact=self.setup.allowed(seen).all(axis=1))

    monkeypatch.setattr(HangmanSolver, "values_for", cut_short)
    row = run("hangman", ["unigram"], KNOWN, regret=True, episodes=20)["unigram"]
    share = row["inexact_share"]
    assert 0.5 < share < 1
    assert f"≈ {row['mean_regret']:.2f}" in report(tmp_path)
    assert f"≈ +{row['behind']:.2f}" in report(tmp_path)
    assert f"cut short on {100 * share:.2g}% of the moves of unigram" in report(tmp_path)


def test_masked_moves_are_counted_and_warned_of(run, tmp_path):
    (tmp_path / "a.py").write_text("class A:\n def predict(self, seen): return [25] * len(seen), 0")
    with pytest.warns(guessgym.GuessGymWarning, match="z: 270 of 324 moves were masked"):
        rows = run("hangman", ["z"], KNOWN | {"lives": 6}, {"z": {"code": "a.py:A"}})
    assert (rows["z"]["masked_moves"], rows["optimal"]["masked_moves"]) == (270, 0)
    assert "270 of 324 moves were masked" in report(tmp_path)


def test_the_interval_covers_the_boards(run, tmp_path):
    env = {"boards": 5, "characters": 8, "traits": 8}
    row = run("guess-who-boards", ["greedy"], env)["greedy"]
    assert (row["interval_over"], row["reference_kind"]) == ("boards", "optimum")
    wins = [
        np.reshape([int(e["won"]) for e in sheet(tmp_path, "episodes.csv", agent=name)], (5, -1))
        for name in ("best-response", "greedy")
    ]
    expected = stats.ttest_rel(*(each.mean(axis=1) for each in wins)).confidence_interval()
    assert (row["behind_low"], row["behind_high"]) == pytest.approx([*expected], abs=1e-6)
    assert run("guess-who-boards", ["greedy"], env | {"boards": 1}, out="one")["greedy"]["exact"]


def test_a_list_of_boards_is_fixed_and_a_change_to_one_is_noticed(run, tmp_path):
    for name, last in (("a.csv", "F,T"), ("b.csv", "F,F")):
        (tmp_path / name).write_text(f"name,hat,old\nAda,T,T\nBen,T,F\nCy,{last}")
    assert run("guess-who-boards", ["greedy"], {"boards": ["a.csv", "b.csv"]})["greedy"]["exact"]
    (tmp_path / "b.csv").write_text((tmp_path / "a.csv").read_text())
    with pytest.raises(guessgym.GuessGymError, match=r"data differs: boards a\.csv, b\.csv"):
        run("guess-who-boards", ["greedy"], {"boards": ["a.csv", "b.csv"]})


def test_no_column_is_always_empty(run, tmp_path):
    run("guess-who", ["random"], {"opponent": None}, reference="greedy")
    for name in ("results.csv", "differences.csv", "episodes.csv"):
        rows = sheet(tmp_path, name)
        assert [column for column in rows[0] if not any(row[column] for row in rows)] == []


def test_more_games_on_the_same_test_words_do_not_narrow_the_interval(run):
    env = {"words": WORDS, "split": "test", "test_size": 30, "lives": None}
    once = run("hangman", ["bigram"], env, out="once", reference="unigram")["bigram"]
    often = run("hangman", ["bigram"], env, reference="unigram", episodes=3000)["bigram"]
    assert often["interval_over"] == "words"
    for name in ("mean_mistakes", "win_rate_6_lives", "behind"):
        widths = [row[f"{name}_high"] - row[f"{name}_low"] for row in (once, often)]
        assert widths[1] == pytest.approx(widths[0], rel=0.15)

    results = [guessgym.evaluate(n, "hangman", episodes=3000, **env) for n in ("bigram", "unigram")]
    game = GAMES["hangman"]
    measure, gap = paired_difference(*results, game.part("scoring")(game.make_engine(1, env)))
    assert (measure, gap.high - gap.low) == ("mean_mistakes", pytest.approx(widths[0], rel=0.15))


def test_test_words_get_no_interval_where_heavier_words_may_be_missing(run):
    env = {"words": WORDS, "split": "test", "test_size": 20}
    known = GAMES["hangman"].make_engine(1, env).setup.known.words
    weights = {word: 1 + number % 2 for number, word in enumerate(WORDS)}
    for out, heaviest, reason in (("mild", 2, None), ("skewed", 500, TOO_UNEVEN)):
        env["word_weights"] = weights | {known[0]: heaviest}
        row = run("hangman", ["bigram"], env, out=out, reference="bigram")["bigram"]
        assert row.get("no_interval") == reason
        assert (row["win_rate_low"] is None) == bool(reason)


def test_a_file_too_large_to_send_is_copied_where_links_are_forbidden(tmp_path, monkeypatch):
    def forbidden(*arguments):
        raise PermissionError

    monkeypatch.setattr("pathlib.Path.symlink_to", forbidden)
    (path := tmp_path / "weights").write_text("large")
    copies = Copies([Attachment(str(path), "", None)])
    assert copies.place(path).read_text() == "large"


def test_a_training_for_each_point_is_played_in_each_variant(run, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "draw", REAL_DRAW)
    size = {"characters": 6, "traits": 5}
    train = {"game": "guess-who-boards", "env": size, "validation": {"games": 20}}
    train["rl"] = {"algorithm": "native-ppo", "steps": 64, "rounds": 1, "envs": 4}
    sweep = {"rl.entropy": [0, 0.1]}
    own = {"net": {"train": train, "seeds": [0, 1], "per_point": ["boards"], "grid": sweep}}
    variants = {"met": {}, "unseen": {"split": "test", "boards": 3}}
    keys = {"grid": {"boards": [1, 100]}, "variants": variants, "episodes": 12}
    run("guess-who-boards", ["net"], size, own, reference="greedy", **keys)
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert len(manifest["policies"]) == 8
    assert manifest["policies"]["training-005.npz"]["agent"] == "net, boards 100, rl.entropy 0"
    settings = sheet(tmp_path, "sweeps.csv", chosen="true")
    assert [row["agent"] for row in settings] == ["net, boards 1", "net, boards 100"]
    for row in settings:
        middle = row["validation_reward"]
        # Two seeds that tie give no interval.
        low, high = (float(row[f"validation_reward_{end}"] or middle) for end in ("low", "high"))
        assert low <= float(middle) <= high
    unseen = sheet(tmp_path, "episodes.csv", variant="unseen", agent="greedy")
    assert [row["case"] for row in unseen[:12]] == [row["case"] for row in unseen[12:]]
    assert "Its best round was chosen against greedy." in report(tmp_path)
    drawn = sheet(tmp_path, "figures.csv", title="Wins by boards")
    assert len({(row["agent"], row["variant"], row["column"]) for row in drawn}) == 8
    assert {"net", "greedy", "met", "unseen"} <= set(
        ET.parse(tmp_path / "out" / drawn[0]["chart"]).getroot().itertext()
    )
    charts = list((tmp_path / "out/charts").iterdir())
    assert len(charts) == report(tmp_path).count("image/svg") + len(variants)
    assert all(ET.parse(path).getroot().tag.endswith("svg") for path in charts)


def test_points_that_differ_only_in_their_weights_are_told_apart(tmp_path):
    weights = [{"cat": 1, "dog": 9}, {"cat": 9, "dog": 1}]
    study = {"name": "s", "game": "hangman", "agents": ["unigram"], "reference": "unigram"}
    study |= {"env": {"words": ["cat", "dog"], "split": "all"}, "grid": {"word_weights": weights}}
    first, second = guessgym.run_experiment({"study": [study]}, tmp_path / "out").results
    assert first["word_weights"] != second["word_weights"]


def test_a_policy_under_a_wrapper_of_the_users_own_is_not_called_exact(tmp_path):
    (tmp_path / "noise.py").write_text(
        "import gymnasium\n"
        "class Forgetful(gymnasium.ObservationWrapper):\n"
        "    def observation(self, seen):\n"
        "        return seen * (self.np_random.random() < 0.9)\n"
    )
    policy = str(GAMES["hangman"].policies["pretrained"])
    agent = {"policy": policy, "wrappers": [f"{tmp_path / 'noise.py'}:Forgetful"]}
    study = {"name": "s", "game": "hangman", "agents": ["own"], "reference": "own"}
    study["env"] = {"words": ["cat", "dog", "bird"], "split": "all"}
    config = {"agents": {"own": agent}, "study": [study]}
    [row] = guessgym.run_experiment(config, tmp_path / "out", allow_code=True).results
    assert (row["exact"], row["interval_over"]) == (False, "episodes")
