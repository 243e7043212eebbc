from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from guess_who_boards import VARIANTS, random_setup
from plain_guess_who_optima import Plain

import guessgym
from guessgym.baselines.guess_who import (
    BoardTooHardError,
    Equilibrium,
    ceiling,
    game_value,
    mean_questions,
    win_chance,
)
from guessgym.baselines.guess_who.equilibrium import EvenEquilibrium
from guessgym.baselines.guess_who.solvers import classes, matches, mixtures
from guessgym.baselines.guess_who.solvers.replies import MixedReplies, replies_to
from guessgym.envs.guess_who.setup import guess_who_setup

variants = pytest.mark.parametrize(("rules", "names"), VARIANTS)


def worst_case(replies):
    return 1 - (replies.chance(True) + replies.chance(False)) / 2


def sets_of(plain):
    sets = {plain.everyone}
    for yes in plain.questions:
        sets |= {part for whole in sets for part in (whole & yes, whole - yes)}
    return [whole for whole in sets if len(whole) > (not plain.setup.official)]


@variants
def test_it_mixes_just_the_best_moves_and_each_split_once(rules, names):
    setup = random_setup(1, 6 if names else 12, 5, rules, names)
    plain, questions = Plain(setup), setup.question_count
    pairs = list(product(sets_of(plain), repeat=2))
    seen = np.array([plain.observation(*pair) for pair in pairs])
    even, learned = (kind(setup).probabilities(seen) for kind in (EvenEquilibrium, Equilibrium))
    for (mine, theirs), chances in zip(pairs, even, strict=True):
        values = plain.race_moves(mine, theirs)
        best = [action for action in values if values[action] == max(values.values())]
        splits = {
            frozenset([mine & plain.questions[action], mine - plain.questions[action]]): action
            for action in reversed(best)
            if action < questions
        }
        naming = [questions + name for name in mine if best[-1] >= questions]
        assert set(np.flatnonzero(chances)) == {*splits.values(), *naming}
        assert len(set(chances) - {0}) == 1
    assert not learned[even == 0].any()
    assert game_value(setup) == float(plain.race(plain.everyone, plain.everyone))


@variants
def test_no_player_who_ignores_its_own_character_beats_it(rules, names):
    setup = random_setup(0, 6 if names else 10, 5, rules, names)
    plain, player, questions = Plain(setup), Equilibrium(setup), setup.question_count

    def parts(standing, question):
        yes = standing & plain.questions[question]
        return [
            (part, Fraction(len(part), len(standing))) for part in (yes, standing - yes) if part
        ]

    @cache
    def before_my_move(mine, theirs):
        if len(theirs) == 1 and not setup.official:
            return 0
        asking = (
            sum(share * before_its_move(part, theirs) for part, share in parts(mine, question))
            for question in range(questions)
        )
        return max(*asking, setup.official / len(mine))

    @cache
    def before_its_move(mine, theirs):
        if len(mine) == 1 and not setup.official:
            return 1
        total = 0
        for action, chance in plain.chances(player, theirs, mine).items():
            if action >= questions:
                total += chance * (1 - 1 / len(theirs))
                continue
            for part, share in parts(theirs, action):
                total += chance * share * before_my_move(mine, part)
        return total

    for first, most in (("agent", before_my_move), ("opponent", before_its_move)):
        found = ceiling(setup, "equilibrium", first, own_character=False).upper_bound
        assert found == pytest.approx(most(plain.everyone, plain.everyone))


@pytest.mark.parametrize(("rules", "least"), [("narrow", 0.485), ("official", 0.491)])
def test_the_shipped_chances_are_proven_safe(rules, least):
    replies = replies_to(guess_who_setup("classic", rules), Equilibrium)
    assert replies.exact
    assert least < worst_case(replies) <= 0.5


def test_the_classic_board_ships_in_under_three_megabytes():
    paths = {mixtures.shipped_path(guess_who_setup("classic", *variant)) for variant in VARIANTS}
    assert set(mixtures.SHIPPED.iterdir()) == paths
    assert sum(path.stat().st_size for path in paths) < 3_000_000


@pytest.mark.parametrize("rules", ["narrow", "official"])
def test_learning_makes_it_safer_than_even_chances(rules):
    setup = random_setup(1, 14, 9, rules)
    even, learned = (replies_to(setup, kind) for kind in (EvenEquilibrium, Equilibrium))
    assert worst_case(even) + 0.005 < worst_case(learned) <= 0.5


@pytest.mark.parametrize("rules", ["narrow", "official"])
def test_its_exact_figures_are_the_environments(rules):
    setup = guess_who_setup("classic", rules)
    played = guessgym.evaluate("equilibrium", "guess-who", rules=rules, episodes=20_000)
    assert played.win_rate == pytest.approx(win_chance(setup, "equilibrium", "greedy"), abs=0.01)
    alone = guessgym.evaluate("equilibrium", "guess-who", rules=rules, opponent=None, episodes=4000)
    assert alone.mean_questions == pytest.approx(mean_questions(setup, "equilibrium"), abs=0.05)


def test_chances_are_learned_once_and_a_damaged_cache_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("GUESSGYM_CACHE", str(tmp_path))
    setup, load = random_setup(2, 10, 7), mixtures.learned_mixture.__wrapped__
    first = load(setup).as_json()
    assert first["weights"]
    with monkeypatch.context() as patch:
        patch.delattr(mixtures, "learn")
        assert load(setup).as_json() == first
    (path,) = tmp_path.glob("*/*.json")
    path.write_bytes(path.read_bytes().replace(b"[", b"[1, "))
    assert load(setup).as_json() == first


def test_a_stored_cache_opens(monkeypatch):
    monkeypatch.setenv("GUESSGYM_CACHE", str(Path(__file__).parent / "stored/v4/guess-who-cache"))
    monkeypatch.delattr(mixtures, "learn")
    setup = guess_who_setup("random:characters=8,traits=5,seed=1")
    stored = mixtures.learned_mixture.__wrapped__(setup)
    assert worst_case(MixedReplies(stored)) == pytest.approx(0.483924, abs=1e-6)


def test_learning_reports_every_sweep(monkeypatch):
    reports = []

    @contextmanager
    def searching(label):
        yield lambda *progress: reports.append(progress)

    monkeypatch.setattr(mixtures, "searching", searching)
    mixtures.learn(random_setup(2, 10, 7), sweeps=3)
    assert reports[1:] == [(1, 3), (2, 3), (3, 3)]


def test_past_the_limit_it_plays_fewer_questions_and_then_even_chances(monkeypatch):
    setup = random_setup(3, 14, 12)
    monkeypatch.setattr(mixtures, "MOST_SWEEPS", 2)
    widths = []
    for limit in 2 ** np.arange(22, 12, -0.5):
        monkeypatch.setattr(mixtures, "MOST_LINKS", int(limit))
        mixture = mixtures.learn(setup)
        widths.append(mixture.most_questions)
    assert widths[0] == setup.question_count
    assert 2 in widths
    assert mixture is mixtures.even_mixture(setup)
    with pytest.raises(BoardTooHardError, match="links"):
        MixedReplies(mixture)


def test_with_too_many_classes_the_reply_is_marked_as_not_proven(monkeypatch):
    setup = random_setup(17, 14, 9)
    monkeypatch.setattr(classes, "MOST_CLASSES", len(classes.classes_of(setup).sizes) + 1)
    found = ceiling(setup, EvenEquilibrium(setup))
    assert found.upper_bound == 1
    assert found.best_known > 0.5


def test_too_many_games_of_chance_are_refused(monkeypatch):
    monkeypatch.setattr(matches, "MOST_BRANCHES", 1000)
    with pytest.raises(BoardTooHardError, match="1,000 moves"):
        win_chance(guess_who_setup(), "equilibrium", "greedy")


def test_on_dealt_boards_the_chances_are_even(monkeypatch):
    monkeypatch.delattr(mixtures, "learn")
    arguments = {"boards": 2, "characters": 10, "traits": 8, "opponent": "equilibrium"}
    env = gym.make("guessgym/GuessWhoBoards-v0", **arguments)
    observation = env.reset(seed=0, options={"first": "agent"})[0]
    board = env.unwrapped.setup.on_board(observation)
    chances = guessgym.make_agent("equilibrium", env).probabilities(observation)
    assert (chances == EvenEquilibrium(board).probabilities(observation[:38])).all()
    assert guessgym.review("equilibrium", "guess-who-boards", **arguments).worst_case_exact


@pytest.mark.parametrize("rules", ["narrow", "official"])
def test_values_are_exact_in_positions_that_it_never_reaches(rules):
    setup = random_setup(1, 9, 5, rules)
    plain, player = Plain(setup), Equilibrium(setup)
    env = gym.make("guessgym/GuessWho-v0", board=setup.board, rules=rules, opponent="equilibrium")
    replies = replies_to(setup, Equilibrium)
    before = replies.nbytes
    sets = sorted((each for each in sets_of(plain) if len(each) > 1), key=sorted)
    for mine, theirs in list(product(sets, repeat=2))[::37]:
        found = guessgym.action_values(env, plain.observation(mine, theirs, max(theirs)))
        assert found == pytest.approx(plain.values(player, mine, theirs, max(theirs))[:-1])
    assert replies.nbytes > before
