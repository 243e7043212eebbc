import gymnasium as gym
import numpy as np
import pytest
from guess_who_boards import VARIANTS, Counting, RandomTies, Stranger, board_of, random_setup
from plain_guess_who_optima import Plain

import guessgym
from guessgym.baselines.agent import Uniform
from guessgym.baselines.guess_who import AGENTS, Greedy, ceiling, mean_questions, win_chance
from guessgym.baselines.guess_who.solvers import limits, race, trees
from guessgym.envs.core.engine import PASS
from guessgym.envs.guess_who.setup import guess_who_setup
from guessgym.games import GUESS_WHO, GUESS_WHO_BOARDS

OPPONENTS = [None, "greedy", "optimal", "equilibrium"]


class InOrder:
    def predict(self, observations, action_masks):
        return action_masks.argmax(axis=1), None


def engine_for(setup, opponent, count=1):
    rules = {name: getattr(setup, name) for name in ("board", "rules", "name_questions", "combine")}
    return GUESS_WHO.make_engine(count, rules | {"opponent": opponent})


def blunders(engine, seed=0):
    """Plays every case with any move at all, masked or unreadable too, and yields each turn."""
    generator, everyone = np.random.default_rng(seed), np.arange(engine.count)
    engine.deal(everyone, engine.case_options(range(engine.count)))
    while len(live := np.flatnonzero(~engine.over)):
        moves = generator.integers(PASS, engine.setup.question_count, engine.count)
        naming = generator.random(engine.count) < 0.15
        moves[naming] = generator.integers(engine.setup.action_count, size=naming.sum())
        yield engine.observations()[live], moves[live]
        engine.play_moves(moves)


def members(flags):
    return frozenset(np.flatnonzero(flags).tolist())


@pytest.mark.parametrize("opponent", OPPONENTS)
@pytest.mark.parametrize(("rules", "names"), VARIANTS)
def test_values_match_unpruned_search_after_any_play(rules, names, opponent):
    for seed in range(2):
        setup = random_setup(seed, 6 if names else 7, 5, rules, names)
        engine, plain = engine_for(setup, opponent), Plain(setup)
        solver = GUESS_WHO.solver_for(engine)
        seen = np.vstack([seen for seen, _ in blunders(engine.batch(engine.case_count()), seed)])
        seen = np.unique(seen, axis=0)[::3]
        found = solver.values(seen)
        assert found.exact.all()
        for row, values in zip(seen, found.moves, strict=True):
            mine, theirs = members(setup.standing(row)), members(setup.opponent_standing(row))
            own = setup.own_character(row).argmax()
            expected = plain.values(engine.opponent, mine, theirs, own)
            assert values == pytest.approx(expected)


@pytest.mark.parametrize("opponent", OPPONENTS)
@pytest.mark.parametrize("rules", ["narrow", "official"])
def test_mean_regret_is_the_gap_to_the_optimum(rules, opponent):
    setup = random_setup(3, 14, 8, rules)
    best = 2 * ceiling(setup, opponent).upper_bound - 1 if opponent else None
    best = best if opponent else -mean_questions(setup, "optimal")
    arguments = {"board": setup.board, "rules": rules, "opponent": opponent, "regret": True}
    for agent in ("greedy", "greedy-static", "best-response"):
        if opponent == "equilibrium":  # Its chance stays in the regret, though far less of it.
            played = guessgym.evaluate(agent, "guess-who", episodes=4000, **arguments)
            gap = best - (2 * win_chance(setup, agent, opponent) - 1)
            assert played.mean_regret == pytest.approx(gap, abs=0.015)
        else:
            played = guessgym.evaluate(agent, "guess-who", **arguments)
            assert played.mean_regret == pytest.approx(best - played.mean_reward)


@pytest.mark.parametrize("opponent", [None, "greedy"])
def test_dealt_boards_have_each_boards_own_values(opponent):
    arguments = {"boards": 3, "characters": 12, "traits": 8, "opponent": opponent}
    engine = GUESS_WHO_BOARDS.make_engine(30, arguments | {"rules": "official"})
    engine.deal(np.arange(30))
    engine.play(np.arange(30) % 6)
    seen = engine.observations()
    for game, values in enumerate(GUESS_WHO_BOARDS.solver_for(engine).values(seen).moves):
        fixed = GUESS_WHO.solver_for(engine_for(engine.setup_of(game), opponent))
        assert (values == fixed.values(seen[game : game + 1, :44]).moves[0]).all()
    best = guessgym.evaluate("best-response", "guess-who-boards", regret=True, **arguments)
    played = guessgym.evaluate(InOrder(), "guess-who-boards", regret=True, **arguments)
    assert best.mean_regret == 0
    assert played.mean_regret == pytest.approx(best.mean_reward - played.mean_reward)
    assert played.mean_regret > 0


def test_a_search_that_is_cut_short_is_marked(monkeypatch):
    setup = random_setup(11, 24, 12)
    engine = engine_for(setup, None)
    engine.deal(np.arange(1))
    trees.shortest_trees(setup.trait_board)
    with monkeypatch.context() as patch:
        patch.setattr(trees, "MOST_STEPS", 0)
        solver = GUESS_WHO.solver_for(engine)
        short = solver.values(engine.observations())
    exact = solver.values(engine.observations())
    assert (short.exact[0], exact.exact[0]) == (False, True)
    assert (short.moves <= exact.moves).all()


@pytest.mark.parametrize(
    ("game", "arguments", "cure"),
    [
        (GUESS_WHO, {"opponent": "naive"}, "set opponent"),
        (GUESS_WHO, {"opponent": "greedy-static"}, "set opponent"),
        (GUESS_WHO, {"board": "random:characters=70"}, "change board"),
        (GUESS_WHO, {"board": "random:characters=70", "opponent": None}, "change board"),
        (GUESS_WHO_BOARDS, {"opponent": "naive"}, "set opponent"),
        (GUESS_WHO_BOARDS, {"boards": ["random:characters=70"]}, "change boards"),
    ],
)
def test_an_unknown_optimum_is_refused_with_its_cure(game, arguments, cure):
    env = gym.make(game.env_id, **arguments)
    with pytest.raises(guessgym.GuessGymError, match=f"no optimum is known .*; {cure}"):
        guessgym.action_values(env, env.reset(seed=0)[0])


def test_a_worst_case_is_given_only_where_it_is_proven():
    setup = random_setup(5, 9, 6)
    solver, plain = GUESS_WHO.solver_for(engine_for(setup, "greedy")), Plain(setup)
    for player in (Greedy(setup), AGENTS["equilibrium"](setup)):
        most = np.mean([plain.most_wins(player, my_turn) for my_turn in (True, False)])
        assert solver.worst_case(player) == (pytest.approx(1 - most), True, 0)
    best = AGENTS["best-response"](setup, Greedy(setup))
    for player in (Stranger(Greedy(setup)), Uniform(setup), best):
        assert solver.worst_case(player) is None
        opponents = [type(each["opponent"]) for each in solver.challengers(player)]
        assert {type(best), Greedy, AGENTS["equilibrium"], Uniform} <= set(opponents)
    alone = GUESS_WHO.solver_for(engine_for(setup, None))
    assert (alone.worst_case(Greedy(setup)), alone.challengers(Greedy(setup))) == (None, [])


@pytest.mark.parametrize(("rules", "names"), VARIANTS)
def test_the_worst_case_of_a_player_that_sees_only_counts_is_exact(rules, names):
    setup = random_setup(4, 6 if names else 10, 5, rules, names)
    player, plain = Counting(setup), Plain(setup)
    most = np.mean([plain.most_wins(player, my_turn) for my_turn in (True, False)])
    solver = GUESS_WHO.solver_for(engine_for(setup, "greedy"))
    assert solver.worst_case(player) == (pytest.approx(1 - most), True, 0)
    player.options = setup.allowed
    assert solver.worst_case(player) is None


def test_many_rollouts_come_close_to_the_best_reply_to_a_random_stranger():
    setup = guess_who_setup()
    player = RandomTies(setup, seed=0)
    player.sees_only_counts = True
    exact = GUESS_WHO.solver_for(engine_for(setup, "greedy")).worst_case(player).value
    assert exact == pytest.approx(0.3885, abs=5e-5)
    small = random_setup(0, 16, 10)
    player = RandomTies(small, seed=0)
    player.sees_only_counts = True
    solver = GUESS_WHO.solver_for(engine_for(small, "greedy"))
    reply = solver.challengers(Stranger(player))[0]["opponent"]
    assert 0 <= win_chance(small, player, reply) - solver.worst_case(player).value < 0.01


def test_the_worst_case_on_a_few_boards_is_their_mean():
    boards = [board_of(np.eye(5)), board_of(np.tri(5))]
    engine = GUESS_WHO_BOARDS.make_engine(1, {"boards": boards})
    each = [1 - ceiling(board, "greedy").best_known for board in engine.first_boards(2)]
    solver = GUESS_WHO_BOARDS.solver_for(engine)
    assert solver.worst_case(engine.opponent) == (pytest.approx(np.mean(each)), True, 0)
    challenger = solver.challengers(Stranger(engine.opponent))[0]
    played = guessgym.evaluate("greedy", "guess-who-boards", boards=boards, **challenger)
    assert played.win_rate == pytest.approx(np.mean(each))


def test_a_review_keeps_like_positions_on_different_boards_apart():
    # Asking about the first trait costs the same on both boards.
    has = np.array([[1, 1, 1], [0, 1, 0], [0, 0, 1], [0, 0, 0]])
    boards = [board_of(has), board_of(has[::-1])]
    found = guessgym.review(InOrder(), "guess-who-boards", boards=boards, opponent=None)
    openings = [(move.case[:7], move.times) for move in found.worst_moves if move.turn == 1]
    assert sorted(openings) == [("board 0", 4), ("board 1", 4)]


def test_kept_solutions_are_bounded_by_their_size(monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES_KEPT", 250)
    solve = limits.once_a_process(lambda board: np.zeros(100, np.int8))
    first, second, third = map(solve, range(3))
    assert solve(0) is first
    solve(3)
    assert (solve(1) is second, solve(2) is third, solve(0) is first) == (True, True, False)


def test_the_race_shares_rows_and_refuses_too_many(monkeypatch):
    setup = guess_who_setup()
    rows = race.Race(setup).rows
    assert rows.max() < len(rows) / 5
    monkeypatch.setattr(race, "MOST_ENTRIES", int(rows.max()) * len(rows))
    with pytest.raises(limits.BoardTooHardError, match="entries"):
        race.Race(setup)


@pytest.mark.parametrize("opponent", [None, "greedy"])
@pytest.mark.parametrize("first", ["agent", "opponent"])
def test_a_replay_shows_a_name_that_is_the_first_move(first, opponent):
    engine = GUESS_WHO.make_engine(1, {"rules": "official", "opponent": opponent})
    engine.deal(np.arange(1), {"first": first})
    engine.play(np.array([21]))
    turns, _ = GUESS_WHO.part("scoring")(engine).replay(engine, [(21, engine.observations()[0])])
    assert [turn.action for turn in turns] == [engine.setup.action_labels[21]]
