import json

import gymnasium as gym
import numpy as np
import pytest

import guessgym
from guessgym.app.console import parse_settings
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
