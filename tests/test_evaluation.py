import json

import gymnasium as gym
import numpy as np
import pytest

import guessgym
from guessgym import GuessGymError
from guessgym.app.console import parse_settings
from guessgym.envs.core.spec import find_game
from guessgym.envs.hangman.slurs import without_slurs
from guessgym.experiments import evaluation

HANGMAN, GUESS_WHO = "guessgym/Hangman-v0", "guessgym/GuessWho-v0"


class FirstOpen:
    def predict(self, observation, action_masks=None):
        return action_masks.argmax(axis=1), None


def test_a_users_own_agent_plays_each_word_once():
    result = guessgym.evaluate(FirstOpen(), HANGMAN, words=["cab", "bee", "zed"], split="all")
    assert result.per_episode.cases == ["bee", "cab", "zed"]
    assert result.per_episode.scores.tolist() == [3, 0, 6]
    assert (result.episodes, result.win_rate, result.mean_mistakes) == (3, 2 / 3, 3)
    assert (result.mean_reward, result.mean_questions) == (-3, None)


def test_guess_who_plays_each_pair_with_each_first_mover():
    result = guessgym.evaluate("optimal", GUESS_WHO, opponent="greedy-static")
    assert (len(set(result.per_episode.cases)), result.win_rate) == (1152, 0.8125)
    assert guessgym.evaluate("greedy", GUESS_WHO, opponent=None).mean_questions == 113 / 24


@pytest.mark.parametrize(
    ("env_id", "agents"), [(HANGMAN, "random bigram"), (GUESS_WHO, "naive greedy")]
)
def test_a_seed_decides_the_games_whatever_the_agent_or_batch_size(env_id, agents, monkeypatch):
    def played(agent, seed):
        return guessgym.evaluate(agent, env_id, episodes=50, seed=seed).per_episode

    lucky, other = agents.split()
    expected = played(lucky, 0)
    monkeypatch.setattr(evaluation, "_BATCH", 7)
    assert np.array_equal(played(lucky, 0).scores, expected.scores)
    assert played(other, 0).cases == expected.cases
    assert len(set(played(other, 1).cases) & set(expected.cases)) < 10


def test_make_agent_takes_any_form_of_the_environment():
    forms = gym.make(HANGMAN), gym.make_vec(HANGMAN, 2), gym.make_vec(HANGMAN, 2, "sync")
    seen, _ = forms[0].reset(seed=0)
    assert [guessgym.make_agent("unigram", env).predict(seen)[0] for env in forms] == [4] * 3
    with pytest.raises(guessgym.GuessGymError, match="'CartPole-v1' is not a guessgym"):
        guessgym.make_agent("unigram", gym.make("CartPole-v1"))


def test_hardest_ranks_overall_and_by_length():
    words = ["ab", "az", "cab", "bed", "bad"]
    assert guessgym.hardest(FirstOpen(), words=words, top=2) == [("az", 24), ("bed", 2)]
    ranked = guessgym.hardest(FirstOpen(), words=words[:1] + words[2:], top=1, by_length=True)
    assert ranked == [("ab", 0), ("bed", 2)]


def test_hard_words_raise_an_agents_mistakes():
    hard = [entry.word for entry in guessgym.hardest("bigram", split="test", top=50)]
    arguments = {"split": "test", "lives": None, "hard_words": hard, "episodes": 500}
    means = [
        guessgym.evaluate("bigram", HANGMAN, hard_rate=rate, **arguments).mean_mistakes
        for rate in (0, 0.5, 1)
    ]
    assert means[0] + 3 < means[1] < means[2] - 3


def test_eval_prints_json_alone_on_standard_output(cli):
    done = cli("eval", "hangman", "unigram", "bigram", "--set", "split=test", "--json")
    assert [(row["agent"], row["episodes"], row["win_rate"]) for row in json.loads(done.out)] == [
        ("unigram", 1000, 0.144),
        ("bigram", 1000, 0.235),
    ]
    done = cli("eval", "guess-who", "optimal", "--set", "opponent=none")
    assert "4.708" in done.out


def test_list_and_hardest(cli):
    games = json.loads(cli("list", "--json").out)
    assert [game["game"] for game in games] == [
        "hangman",
        "adversarial-hangman",
        "guess-who",
        "guess-who-boards",
    ]
    assert "greedy-static" in cli("list").out
    (worst,) = json.loads(cli("hardest", "--set", "length=4", "--top", 1, "--json").out)
    assert (worst["length"], worst["mistakes"]) == (4, 14)


def test_settings_are_read_as_people_type_them():
    typed = ["a=None", "b=TRUE", "c=3", "d=0.5", "e=3,5", "f=(3, 5)", "g=my words.txt", "h=nltk:x"]
    values = [None, True, 3, 0.5, [3, 5], [3, 5], "my words.txt", "nltk:x"]
    assert list(parse_settings(typed).values()) == values


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("eval hangmen bigram", "'hangmen'"),
        ("eval hangman trigram", "'trigram'"),
        ("eval hangman missing.npz", "missing.npz"),
        ("eval hangman bigram --set lives", "NAME=VALUE"),
        ("eval hangman bigram --set lifes=3", "'lifes'"),
        ("eval hangman bigram --set seed=3", "'seed'"),
        ("eval hangman bigram --episodes 0", "episodes"),
        ("eval hangman bigram --episodes many", "--episodes"),
        ("eval hangman bigram --jsno", "--jsno"),
        ("evil", "evil"),
        ("hardest --set top=3", "top"),
    ],
)
def test_a_mistake_gets_one_line_and_status_two(cli, command, named):
    done = cli(*command.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert named in done.err


def test_an_agent_made_for_another_game_is_refused_or_flagged():
    narrow = guessgym.make_agent("greedy", gym.make(GUESS_WHO))
    with pytest.raises(guessgym.GuessGymError, match="another alphabet, board or rules"):
        guessgym.evaluate("greedy", GUESS_WHO, rules="official", opponent=narrow)
    knows_all = guessgym.make_agent("unigram", gym.make(HANGMAN, split="all"))
    with pytest.warns(guessgym.GuessGymWarning, match="1,000 of these 1,000"):
        guessgym.evaluate(knows_all, HANGMAN, split="test")


def test_hardest_plays_words_out_whatever_the_lives():
    with pytest.warns(guessgym.GuessGymWarning, match="lives is ignored"):
        ranked = guessgym.hardest("unigram", length=3, lives=3)
    assert ranked == guessgym.hardest("unigram", length=3)


def test_the_usual_slips_get_our_own_error():
    env = gym.make(HANGMAN).unwrapped
    with pytest.raises(guessgym.GuessGymError, match="must be an array"):
        guessgym.make_agent("unigram", env).predict(env.reset())
    with pytest.raises(guessgym.GuessGymError, match="options must be a dictionary"):
        env.reset(options="jazz")


def test_every_result_says_what_was_played(cli):
    few = "--episodes", 5
    assert (
        "hangman: words=brown, split=train, lives=6" in cli("eval", "hangman", "random", *few).out
    )
    settings = "--set", "opponent=none", "--set", "combine=1", "--set", "name_questions=true"
    [row] = json.loads(cli("eval", "guess-who", "greedy", *few, *settings, "--json").out)
    played = {"board": "classic", "rules": "narrow", "opponent": None, "name_questions": True}
    assert (row["game"], row["conditions"]) == ("guess-who", played)
    own = guessgym.evaluate("random", "hangman", words=["cat"], test_words=["dog"], length=(2, 3))
    assert "words=1 given, split=test, lives=6, test_words=1 given, length=2,3" in repr(own)
    assert "split=all, lives=none, length=2" in cli("hardest", "--set", "length=2").out


@pytest.mark.parametrize("name", ["allow_pickle", "allow_code", "wrappers", "seed", "regret"])
@pytest.mark.parametrize("command", [("hardest",), ("eval", "hangman"), ("review", "hangman")])
def test_set_takes_only_the_games_arguments(cli, command, name):
    done = cli(*command, "model.zip", "--set", f"{name}=true")
    assert (done.status, f"unknown argument '{name}'" in done.err) == (2, True)


def test_hardest_takes_no_consent_among_the_games_arguments():
    with pytest.raises(GuessGymError, match="unknown argument 'allow_pickle'"):
        guessgym.hardest("model.zip", allow_pickle=True)


def test_hardest_shows_no_slur():
    played = guessgym.evaluate("unigram", "hangman", split="all", length=(4, 6)).per_episode.cases
    shown = [entry.word for entry in guessgym.hardest("unigram", top=None, length=(4, 6))]
    assert sorted(shown) == sorted(without_slurs(played))
    assert len(shown) < len(played)


def test_too_many_cases_are_refused_and_can_be_sampled(cli):
    huge = "eval", "guess-who-boards", "greedy", "--set", "boards=1000000000"
    assert "1,152,000,000,000 games" in cli(*huge).err
    assert cli(*huge, "--episodes", 10).status == 0


def test_the_commands_sums_are_the_weighted_means_of_all_batches(cli, monkeypatch):
    monkeypatch.setattr(evaluation, "_BATCH", 2)
    weights = {"cat": 5, "jazz": 1, "tree": 2, "buzz": 9, "dog": 1}
    arguments = {"words": list(weights), "word_weights": weights, "split": "all"}
    settings = [f"--set={name}={json.dumps(value)}" for name, value in arguments.items()]
    [row] = json.loads(cli("eval", "hangman", "random", *settings, "--json").out)
    result = guessgym.evaluate("random", "hangman", **arguments)
    for name in ("episodes", "win_rate", "mean_mistakes"):
        assert row[name] == pytest.approx(getattr(result, name))


def test_progress_moves_before_any_game_ends():
    engine = evaluation.open_engine(find_game("hangman"), {"length": 9, "lives": None})
    reports = []
    evaluation.Match("unigram", engine, 100).evaluate(lambda done, total: reports.append(done))
    assert 0 < reports[0] < reports[1] < reports[-1] == 100
    assert reports == sorted(reports)
