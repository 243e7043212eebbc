import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from guess_who_boards import Stranger, board_of
from gymnasium.utils.env_checker import check_env

import guessgym
from guessgym.baselines.guess_who import ceiling, mean_questions
from guessgym.envs.arrays import bit_sets
from guessgym.envs.guess_who import load_board, random_board
from guessgym.envs.guess_who.generated_boards import SPLITS, split_of
from guessgym.envs.wrappers import TextGame
from guessgym.games import GUESS_WHO_BOARDS

ID = "guessgym/GuessWhoBoards-v0"
SMALL = {"characters": 8, "traits": 6}


def dealt(count, **arguments):
    """`[game, trait, character]`."""
    envs = gym.make_vec(ID, count, **arguments)
    return envs.setup.answers_in(envs.reset(seed=0)[0])


def first_boards(count, **arguments):
    return GUESS_WHO_BOARDS.make_engine(1, arguments).first_boards(count)


def distinct(boards):
    return {board.tobytes() for board in boards}


@pytest.mark.parametrize("family", ["lifelike", "random"])
@pytest.mark.parametrize(("characters", "traits"), [(24, 21), (3, 4), (32, 5), (33, 40), (64, 7)])
def test_every_board_tells_all_apart_and_has_no_empty_question(family, characters, traits):
    boards = dealt(200, family=family, characters=characters, traits=traits)
    assert all(len(np.unique(board, axis=1).T) == characters for board in boards)
    assert (boards.any(axis=2) & ~boards.all(axis=2)).all()


def test_the_random_family_is_like_the_random_boards():
    ours = dealt(500, family="random").sum(axis=2)
    theirs = np.array([random_board(seed=seed).has.sum(axis=0) for seed in range(500)])
    shares = [np.bincount(counts.ravel(), minlength=25) / counts.size for counts in (ours, theirs)]
    assert shares[0] == pytest.approx(shares[1], abs=0.015)


def test_lifelike_boards_have_tied_traits_and_trouble_greedy():
    for family, tied, troubled in (("lifelike", (0.4, 1), (25, 100)), ("random", (0, 0.2), (0, 8))):
        boards = dealt(100, family=family)
        common = boards[:, 1:].sum(axis=2) > 2
        shared = (boards[:, 1:] & boards[:, :-1]).sum(axis=2)
        exclusive_or_nested = (shared == 0) | (shared == boards[:, 1:].sum(axis=2))
        assert tied[0] < exclusive_or_nested[common].mean() < tied[1]
        setups = first_boards(100, family=family)
        losses = sum(mean_questions(s, "greedy") > mean_questions(s, "optimal") for s in setups)
        assert troubled[0] <= losses <= troubled[1]


def test_no_board_is_in_two_splits_in_any_order_or_family():
    """Boards this small repeat often, so only a rule can keep them apart."""
    generator, met = np.random.default_rng(0), []
    for number, split in enumerate(SPLITS):
        sizes = {"characters": 5, "traits": 5, "split": split}
        boards = np.vstack([dealt(500, family=f, **sizes) for f in ("lifelike", "random")])
        met.append(distinct(boards))
        for board in boards[::20]:
            shuffled = generator.permutation(generator.permutation(board), axis=1)
            padded = np.pad(bit_sets(shuffled)[:, 0], (0, 27))
            assert split_of(padded) == number
    assert sum(map(len, met)) == len(set.union(*met))


def test_a_number_of_boards_is_the_first_of_them():
    ten, hundred = distinct(dealt(300, boards=10)), distinct(dealt(3000, boards=100))
    assert (len(ten), len(hundred), len(distinct(dealt(3000)))) == (10, 100, 3000)
    assert ten < hundred


@pytest.mark.parametrize(("family", "digest"), [("lifelike", "fde23716"), ("random", "8a481706")])
def test_a_number_gives_the_same_board_in_every_release(family, digest):
    assert first_boards(8, family=family, split="test")[7].board.digest.startswith(digest)


@pytest.mark.parametrize("opponent", ["greedy", "optimal", "stranger", None])
@pytest.mark.parametrize("rules", ["narrow", "official"])
@pytest.mark.parametrize("size", [SMALL, {"characters": 3, "traits": 3}, {"characters": 40}])
def test_a_game_goes_as_it_does_on_the_fixed_board(size, rules, opponent):
    if opponent == "stranger":
        opponent = Stranger(guessgym.make_agent("greedy", gym.make(ID, rules=rules, **size)))
    env, generator = gym.make(ID, rules=rules, opponent=opponent, **size), np.random.default_rng(0)
    for seed in range(6):
        env.reset(seed=seed)
        board, first = env.unwrapped.board, ("agent", "opponent")[seed % 2]
        name = "greedy" if isinstance(opponent, Stranger) else opponent
        fixed = gym.make("guessgym/GuessWho-v0", board=board, rules=rules, opponent=name)
        options = {"secrets": tuple(generator.choice(board.names, 2)), "first": first}
        ours, theirs = env.reset(seed=seed, options=options), fixed.reset(options=options)
        while True:
            assert (ours[0] == np.hstack([theirs[0], board.has.T.ravel()])).all()
            assert (ours[-1]["action_mask"] == theirs[-1]["action_mask"]).all()
            assert ours[1:-1] == theirs[1:-1]
            if any(ours[2:4]):
                break
            action = generator.integers(len(board.traits) + 1) % env.action_space.n
            ours, theirs = env.step(action), fixed.step(action)


def test_a_game_plays_alike_alone_in_a_batch_and_in_a_copy():
    native, apart = (
        gym.make_vec(ID, 3, mode, opponent="naive") for mode in ("vector_entry_point", "sync")
    )
    assert (native.reset(seed=4)[0] == apart.reset(seed=4)[0]).all()
    batches = native, apart, copy.deepcopy(native), pickle.loads(pickle.dumps(native))
    for step in range(40):
        seen = [envs.step(np.full(3, step % 21))[0] for envs in batches]
        assert all((other == seen[0]).all() for other in seen)


def test_it_passes_gymnasiums_check_and_renders():
    check_env(gym.make(ID, render_mode="rgb_array", **SMALL).unwrapped, skip_render_check=True)
    env = gym.make(ID, render_mode="rgb_array")
    env.reset(seed=0)
    assert env.render().shape == (512, 832, 3)


def test_own_boards_keep_their_names():
    env = gym.make(ID, boards=["random:seed=1", "classic"], render_mode="ansi", opponent=None)
    env.reset(options={"board": 1, "secrets": ("Joe", "Anne")})
    assert env.unwrapped.board == load_board("classic")
    for trait in ("female", "earrings", "hat"):
        *_, info = env.step(load_board("classic").traits.index(trait))
    assert (info["character"], info["board"]) == ("Anne", 1)
    assert "Won: it was Anne" in env.render()
    assert env.render().startswith("Board 1\n")


def test_the_text_form_speaks_of_each_games_board():
    env = TextGame(gym.make(ID, opponent=None, **SMALL))
    for seed in range(3):
        prompt, board = env.reset(seed=seed)[0], env.unwrapped.board
        traits = ", ".join(np.array(board.traits)[board.has[7]]) or "none"
        assert f"- C8: {traits}\n" in prompt
        assert prompt in env.observation_space
        assert "You asked trait_2: " in env.step("[2]")[0]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"boards": 0}, "boards must be a whole number"),
        ({"boards": True}, "boards must be a whole number"),
        ({"boards": "classic"}, "a number or a list"),
        ({"boards": []}, "a number or a list"),
        ({"boards": ["classic", "random:traits=9"]}, "'random:traits=9' has 24 and 9"),
        ({"boards": ["classic"], "split": "test"}, "another list"),
        ({"boards": ["classic"], "characters": 12}, "leave out"),
        ({"split": "all"}, "unknown split"),
        ({"family": "real"}, "unknown family"),
        ({"characters": 65}, "from 2 to 64"),
        ({"traits": 4}, "cannot tell 24 characters apart"),
        ({"characters": 2, "traits": 1, "split": "test"}, "too few"),
        ({"opponent": "best-response"}, "cannot be one"),
    ],
)
def test_a_bad_argument_is_named(arguments, named):
    with pytest.raises(guessgym.GuessGymError, match=named):
        gym.make(ID, **arguments).reset()


def test_the_option_board_is_never_ignored():
    with pytest.raises(guessgym.GuessGymError, match="GuessWhoBoards-v0"):
        gym.make("guessgym/GuessWho-v0").reset(options={"board": "random"})
    for board in (3, "classic"):
        with pytest.raises(guessgym.GuessGymError, match="from 0 to 2"):
            gym.make(ID, boards=3).reset(options={"board": board})


def test_exact_players_reach_each_boards_own_optimum():
    setups = first_boards(4, split="test", **SMALL)
    arguments = {"boards": 4, "split": "test", **SMALL}
    raced = guessgym.evaluate("best-response", ID, **arguments)
    assert raced.win_rate == pytest.approx(
        np.mean([ceiling(s, "greedy").upper_bound for s in setups])
    )
    alone = guessgym.evaluate("optimal", ID, opponent=None, **arguments)
    assert alone.mean_questions == pytest.approx(
        np.mean([mean_questions(s, "optimal") for s in setups])
    )
    scoring = GUESS_WHO_BOARDS.part("scoring")(GUESS_WHO_BOARDS.make_engine(1, arguments))
    assert sorted(set(map(scoring.level, raced.per_episode.cases))) == [
        f"board {n}" for n in range(4)
    ]
    assert (raced.episodes, scoring.references()) == (4 * 2 * 8 * 8, ["best-response"])


def test_best_response_answers_a_policy_that_reads_the_board():
    opponent = Stranger(guessgym.make_agent("greedy", gym.make(ID, **SMALL)))
    raced = guessgym.evaluate("best-response", ID, boards=2, opponent=opponent, **SMALL)
    best = np.mean([ceiling(s, "greedy").upper_bound for s in first_boards(2, **SMALL)])
    assert best - 0.02 < raced.win_rate <= best


def test_boards_too_large_to_solve_are_measured_against_greedy():
    engine = GUESS_WHO_BOARDS.make_engine(1, {"boards": [board_of(np.eye(70))]})
    assert GUESS_WHO_BOARDS.part("scoring")(engine).references() == ["greedy"]
