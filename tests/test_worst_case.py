"""A worst case is exact, or a real opponent's result with its interval; never a flattering one."""

from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from guess_who_boards import Stranger

import guessgym
from guessgym import evaluate, review
from guessgym.baselines.hangman.solvers import guesser_tree
from guessgym.envs.hangman.hosts import HOSTS
from guessgym.envs.hangman.observation import BLANK, FIRST_LETTER, PLACES
from guessgym.experiments import worst_case

pytestmark = pytest.mark.filterwarnings("ignore:.*moves were masked")

LETTERS = "abcdef"
WORDS = ["ab", "ad", "be", "fa", "bad", "bed", "cab", "cad", "dab", "fad", "fed", "ebb"]
WEIGHTS = {word: 9 if len(word) == 3 else index for index, word in enumerate(WORDS)}
LIST = {"words": WORDS, "alphabet": LETTERS, "split": "all", "lives": None}
BOARD = {"board": "random:characters=6,traits=5,seed=3"}
BOARDS = {"boards": 2, "characters": 5, "traits": 4}
GAMES = {"hangman": "Hangman", "adversarial-hangman": "AdversarialHangman"}
GAMES |= {"guess-who": "GuessWho", "guess-who-boards": "GuessWhoBoards"}


@pytest.fixture(autouse=True)
def fewer_games(monkeypatch):
    monkeypatch.setattr(worst_case, "_TRIAL_GAMES", (500, 1500))
    monkeypatch.setattr(worst_case, "_FRESH_GAMES", 2000)


class Leaning:
    """Its chances depend on the position, and now and then it repeats a move."""

    sampled = True

    def predict(self, observations, action_masks):
        return self.probabilities(observations, action_masks).argmax(axis=1), None

    def probabilities(self, observations, action_masks):
        shape = observations.shape[1], action_masks.shape[1]
        tastes = (observations @ np.random.default_rng(0).integers(1, 99, shape)) % 7
        weights = np.where(action_masks, 1 + tastes, 0.1)
        return weights / weights.sum(axis=1, keepdims=True)


def plain_costs(player, words, lives, for_wins):
    """By recursion on one length: each word's expected cost, and what a cheater forces."""

    @cache
    def cost(fitting, guessed, left, cheating):
        if not left or set(fitting[0]) <= guessed:
            return float(for_wins and not left)
        seen = np.zeros((1, PLACES + len(LETTERS) + 1), int)
        shown = [FIRST_LETTER + LETTERS.index(c) if c in guessed else BLANK for c in fitting[0]]
        seen[0, : len(shown)] = shown
        seen[0, PLACES:] = [*(c in guessed for c in LETTERS), left]
        total = 0
        for letter, chance in zip(
            LETTERS, player.probabilities(seen, seen[:, PLACES:-1] == 0)[0], strict=True
        ):
            families = {}
            for word in fitting:
                families.setdefault(tuple(c == letter for c in word), []).append(word)
            outcomes = []
            for answer, family in families.items():
                missed = letter in guessed or not any(answer)
                later = cost(tuple(family), guessed | {letter}, left - missed, cheating)
                outcomes.append(later + (missed and not for_wins))
            total += chance * max(outcomes)
        return total

    alone = [cost((word,), frozenset(), lives, False) for word in words]
    return max(alone), cost(tuple(words), frozenset(), lives, True)


@pytest.mark.parametrize(
    "rules", [{}, {"word_weights": WEIGHTS}, {"lives": 3}, {"lives": 2, "reward": "win"}]
)
def test_known_chances_give_the_exact_worst_word_and_the_exact_cheater(rules):
    weights, for_wins = rules.get("word_weights", dict.fromkeys(WORDS, 1)), "reward" in rules
    lists = [[word for word in WORDS if len(word) == length] for length in (2, 3)]
    costs = [plain_costs(Leaning(), words, rules.get("lives", 6), for_wins) for words in lists]
    expected = np.average(costs, axis=0, weights=[sum(map(weights.get, each)) for each in lists])
    assert expected[0] < expected[1]
    for game, cost in zip(("hangman", "adversarial-hangman"), expected, strict=True):
        found = review(Leaning(), game, **LIST | rules)
        assert found.worst_case == pytest.approx(1 - cost if for_wins else cost)
        assert (found.worst_case_exact, found.worst_case_margin) == (True, 0)


@pytest.mark.parametrize("rules", [{}, {"lives": 2}, {"lives": 2, "reward": "win"}])
def test_the_formula_for_random_agrees_with_its_tree(rules):
    class Even(guessgym.RandomAgent):
        pass

    even = Even(gym.make("guessgym/Hangman-v0", **LIST | rules).unwrapped.setup)
    found = [review(player, "hangman", **LIST | rules) for player in ("random", even)]
    assert found[0].worst_case == pytest.approx(found[1].worst_case)


def test_past_the_limit_of_work_it_is_sampled(monkeypatch):
    exact = review(Leaning(), "hangman", **LIST)
    monkeypatch.setattr(guesser_tree, "_MOST_STEPS", 50)
    sampled = review(Leaning(), "hangman", **LIST)
    assert not sampled.worst_case_exact
    assert 0 < sampled.worst_case_margin < 0.1
    assert sampled.worst_case == pytest.approx(exact.worst_case, abs=2 * sampled.worst_case_margin)


def test_the_cheating_games_value_is_the_minimax_value():
    found = review("minimax", "adversarial-hangman", **LIST)
    forced = evaluate("minimax", "adversarial-hangman", adversary="minimax", **LIST).mean_mistakes
    assert (found.worst_case, *found.game_value) == pytest.approx([forced] * 3)
    assert found.exploitability == pytest.approx(0)


def test_a_hidden_equilibrium_is_not_found_better_than_the_proven_bound():
    env = gym.make("guessgym/Hangman-v0", **LIST)
    found = review(Stranger(guessgym.make_agent("equilibrium", env, seed=0)), "hangman", **LIST)
    assert 0 < found.worst_case_margin < 0.1
    assert found.worst_case + found.worst_case_margin >= found.game_value[0]


def opponents_in(game, arguments):
    if game == "hangman":
        return [{}] if "word_weights" in arguments else [{}, {"word_weights": "equilibrium"}]
    if game == "adversarial-hangman":
        return [{"cheat": False}, *({"adversary": name} for name in HOSTS)]
    names = "random", "naive", "greedy", "optimal", "equilibrium", "any-board"
    return [{"opponent": name} for name in names]


@pytest.mark.parametrize("kind", ["pure", "mixed", "hidden pure", "hidden mixed", "own chances"])
@pytest.mark.parametrize(
    ("game", "arguments", "pure", "mixed"),
    [
        ("hangman", LIST, "candidates", "equilibrium"),
        ("hangman", LIST | {"word_weights": WEIGHTS}, "optimal", "random"),
        ("hangman", LIST | {"lives": 2, "reward": "win"}, "optimal", "equilibrium"),
        ("adversarial-hangman", LIST, "unigram", "equilibrium"),
        ("guess-who", BOARD, "greedy", "equilibrium"),
        ("guess-who", BOARD | {"rules": "official"}, "optimal", "random"),
        ("guess-who-boards", BOARDS, "greedy", "naive"),
    ],
)
def test_no_built_in_opponent_does_more_harm(game, arguments, pure, mixed, kind):
    env = gym.make(f"guessgym/{GAMES[game]}-v0", **arguments)
    player = guessgym.make_agent(mixed if "mixed" in kind else pure, env, seed=0)
    player = Leaning() if "own" in kind else Stranger(player) if "hidden" in kind else player
    found = review(player, game, **arguments)
    for opponent in opponents_in(game, arguments):
        played = evaluate(player, game, episodes=2000, seed=9, **arguments | opponent).per_episode
        if found.measure == "win_rate":
            harms, worst = 1 - played.won, 1 - found.worst_case
        else:
            harms, worst = played.scores, found.worst_case
        # Some 150 comparisons, so each gets three standard errors and not two.
        luck = np.hypot(1.5 * found.worst_case_margin, 3 * harms.std() / len(harms) ** 0.5)
        assert harms.mean() <= worst + luck + 1e-9, opponent
