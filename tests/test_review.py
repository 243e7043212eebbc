"""Regret, the review and the worst case. The solvers' own tests check the values themselves."""

import json
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

import guessgym
from guessgym import GuessGymError, action_values, evaluate, review

pytestmark = pytest.mark.filterwarnings("ignore:.*moves were masked")

WORDS = ["bat", "cat", "hat", "mat", "rat", "tax", "cot", "hot", "toy"]
WORDS += ["jazz", "buzz", "fuzz", "fizz", "pizz", "tree", "free", "flee"]
FAIR = {"words": WORDS, "split": "all", "lives": None}
WEIGHTED = FAIR | {"word_weights": {word: index % 5 for index, word in enumerate(WORDS)}}
BOARD = {"board": "random:characters=7,traits=6,seed=3"}
SOLVED = [
    ("hangman", FAIR, "optimal"),
    ("hangman", WEIGHTED, "optimal"),
    ("hangman", WEIGHTED | {"lives": 3}, "optimal"),
    ("hangman", FAIR | {"lives": 3, "reward": "win"}, "optimal"),
    ("adversarial-hangman", FAIR, "best-response"),
    ("adversarial-hangman", FAIR | {"adversary": "minimax"}, "minimax"),
    ("guess-who", BOARD | {"opponent": None}, "optimal"),
    ("guess-who", BOARD, "best-response"),
    ("guess-who", BOARD | {"rules": "official"}, "best-response"),
]


class Erratic:
    """A fixed function of the position. Unless it is careful, it plays masked moves too."""

    def __init__(self, careful):
        self._careful = careful

    def predict(self, observations, action_masks):
        shape = observations.shape[1], action_masks.shape[1]
        scores = (observations @ np.random.default_rng(0).integers(1, 999, shape)) % 101
        return np.where(action_masks | (not self._careful), scores, -1).argmax(axis=1), None


@pytest.mark.parametrize(("game", "arguments", "best"), SOLVED)
def test_mean_regret_is_the_optimum_less_the_players_reward(game, arguments, best):
    optimum = evaluate(best, game, regret=True, **arguments)
    assert optimum.mean_regret == pytest.approx(0)
    for player in (Erratic(True), Erratic(False)):
        result = evaluate(player, game, regret=True, **arguments)
        assert result.mean_regret == pytest.approx(optimum.mean_reward - result.mean_reward)
        assert result.mean_regret > 0
        assert result.inexact_share == 0


def test_a_language_models_unreadable_replies_cost_what_the_rules_charge():
    def model(prompt):
        if "could not be read" not in prompt:
            return "Hm, hard to say."
        return f"[{'atzechbmrxoyjufipl'[next(turns) % 18]}]"

    turns, arguments = iter(range(10**6)), FAIR | {"words": ["cat"]}
    result = evaluate(guessgym.LanguageModel(model, 1), "hangman", regret=True, **arguments)
    assert result.usage["unreadable"] == 5
    assert (result.mean_regret, result.mean_mistakes, result.masked_moves) == (7, 7, 0)
    with pytest.raises(GuessGymError, match=r"no optimum is known.*whole_words"):
        evaluate(guessgym.LanguageModel(model, whole_words=True), "hangman", regret=True, **FAIR)


def test_weights_weigh_the_means():
    plain, weighted = (evaluate("unigram", "hangman", **each) for each in (FAIR, WEIGHTED))
    weights = [WEIGHTED["word_weights"][word] for word in plain.per_episode.cases]
    assert weighted.mean_mistakes == pytest.approx(
        np.average(plain.per_episode[2], weights=weights)
    )
    drawn = evaluate("unigram", "hangman", episodes=4000, **WEIGHTED)
    assert drawn.mean_mistakes == pytest.approx(weighted.mean_mistakes, abs=0.25)
    assert plain.mean_regret is None


def test_action_values_take_one_observation_or_a_batch():
    envs = gym.make_vec("guessgym/Hangman-v0", 2, **FAIR | {"words": ["cat", "hat", "hot"]})
    envs.reset(options={"word": ["cat", "hot"]})
    observations = envs.step([0, 25])[0]
    values = action_values(envs, observations)
    assert np.array_equal(np.isnan(values), ~envs.unwrapped.action_masks())
    # After "a" the word is cat or hat: c, h and t each lead to half a mistake, and others add one.
    assert dict(zip("bcht", values[0, [1, 2, 7, 19]], strict=True)) == {
        "b": -1.5,
        "c": -0.5,
        "h": -0.5,
        "t": -0.5,
    }
    assert np.array_equal(action_values(envs, observations[1]), values[1], equal_nan=True)
    with pytest.raises(GuessGymError, match="takes observations of shape"):
        action_values(envs, observations[:, 1:])


def test_action_values_refuse_a_vector_of_different_games():
    def values(*opponents):
        make = [partial(gym.make, "guessgym/GuessWho-v0", opponent=o, **BOARD) for o in opponents]
        envs = gym.vector.SyncVectorEnv(make)
        return action_values(envs, envs.reset(seed=0)[0])

    assert values("greedy", "greedy").shape == (2, 6)
    with pytest.raises(GuessGymError, match="games of this vector differ"):
        values("greedy", "optimal")


@pytest.mark.parametrize(
    ("game", "arguments", "cure"),
    [
        ("hangman", {"split": "test", "lives": None}, "split"),
        ("guess-who", {"opponent": Erratic(True)}, "opponent"),
    ],
)
def test_where_no_optimum_is_known_the_argument_to_change_is_named(game, arguments, cure):
    with pytest.raises(GuessGymError, match=f"no optimum is known.*{cure}"):
        evaluate("random", game, regret=True, **arguments)


def test_the_costliest_positions_are_those_of_a_plain_loop():
    found, costs = review("unigram", "hangman", words=WORDS), {}
    env = gym.make("guessgym/Hangman-v0", render_mode="ansi", **FAIR)
    agent = guessgym.make_agent("unigram", env)
    for word in WORDS:
        (observation, _), over = env.reset(options={"word": word}), False
        while not over:
            values, action = action_values(env, observation), agent.predict(observation)[0]
            cost = round(np.nanmax(values) - values[action], 10)
            costs.setdefault((env.render(), chr(ord("a") + action)), []).append(cost)
            observation, _, over, _, _ = env.step(action)
    ranked = sorted(((each[0], len(each)) for each in costs.values()), reverse=True)
    assert [(move.regret, move.times) for move in found.worst_moves] == ranked[:10]
    for move in found.worst_moves:
        assert costs[move.position, move.played] == [move.regret] * move.times
    assert sum(found.by_turn.values()) == pytest.approx(found.mean_regret)
    parts = {part["group"]: part["share"] * part["mean_regret"] for part in found.by_group}
    assert (list(parts), sum(parts.values())) == (["3", "4"], pytest.approx(found.mean_regret))


def test_a_best_move_that_is_masked_is_called_a_pass():
    found = review("greedy", "guess-who", opponent="equilibrium")
    for move in found.worst_moves:
        assert (f"{move.best.split()[0]}: " in move.position) == move.best.endswith("to pass")
        assert move.card.best.move == move.best


def test_the_commands(cli):
    settings = "--set", f"words={json.dumps(WORDS)}"
    found = json.loads(cli("review", "hangman", "unigram", *settings, "--json").out)
    assert found["worst_case"] > found["result"] > found["mean_regret"] > 0
    assert len(found["worst_moves"]) == 10
    shown = cli("review", "hangman", "unigram", *settings).out
    assert all(text in shown for text in ("word length", "10. Cost", "split=all", "worst case"))
    assert all(move["card"]["why"] in shown for move in found["worst_moves"])
    settings += "--set", "split=all", "--set", "lives=none", "--regret"
    [row] = json.loads(cli("eval", "hangman", "unigram", *settings, "--json").out)
    assert row["mean_regret"] == found["mean_regret"]
    assert f"{found['mean_regret']:.3f}" in cli("eval", "hangman", "unigram", *settings).out
    assert "unknown argument" in cli("review", "hangman", "a", "--set", "seed=1").err


def test_a_result_in_which_chance_has_a_part_has_an_interval(cli):
    board = "random:characters=12,traits=8"
    assert guessgym.review("greedy", "guess-who", board=board).result_margin == 0
    found = guessgym.review("equilibrium", "guess-who", board=board)
    spread = (found.result * (1 - found.result) / found.episodes) ** 0.5
    assert found.result_margin == pytest.approx(1.96 * spread, rel=0.1)
    shown = cli("review", "guess-who", "equilibrium", "--set", f"board={board}").out
    assert f"{found.result:.1%} ±{100 * found.result_margin:.1f}" in shown
