"""Starting games at a position."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import guessgym
from guessgym import GuessGymError
from guessgym.envs.core.players import play_out
from guessgym.envs.guess_who import Board, aec_env
from guessgym.envs.guess_who.rules import OPPONENT

HANGMAN, CHEATER = "guessgym/Hangman-v0", "guessgym/AdversarialHangman-v0"
GUESS_WHO, BOARDS = "guessgym/GuessWho-v0", "guessgym/GuessWhoBoards-v0"
WORDS = [f"{first}{end}" for first in "bchm" for end in ("at", "olt")]
WORDS += ["rat", "cot", "cut", "dot", "hot", "hut", "nut", "at", "it"]
SMALL = {"words": WORDS, "split": "all", "lives": None}
TEN = "random:characters=10,traits=6,seed=1"


def batch(env_id, count, **arguments):
    return gym.make_vec(env_id, count, autoreset_mode="Disabled", **arguments)


def reached(env_id, moves, options=None, seed=0, **arguments):
    """The observation after these moves, which are actions or their labels."""
    env = gym.make(env_id, **arguments).unwrapped
    seen, _ = env.reset(seed=seed, options=options)
    for move in moves:
        action = env.setup.action_labels.index(move) if isinstance(move, str) else move
        seen = env.step(action)[0]
    return seen


def secrets(envs, name):
    return Counter(envs.engine.secrets(game)[name] for game in range(envs.num_envs))


def live_positions(envs, turns):
    """Those of random play that are not over, with the engine that still holds their games."""
    player = guessgym.make_agent("random", envs, seed=0)
    seen, _ = envs.reset(seed=0)
    for _ in range(turns):
        seen = envs.step(player.predict(seen)[0])[0]
    return seen, ~envs.engine.over


@pytest.mark.parametrize("env_id", [HANGMAN, CHEATER, GUESS_WHO, BOARDS])
def test_a_batch_starts_as_its_single_games_do(env_id):
    arguments = {"opponent": "naive"} if "GuessWho" in env_id else SMALL
    envs, env = batch(env_id, 12, **arguments), gym.make(env_id, **arguments)
    positions, live = live_positions(envs, 2)
    live[0] = False
    scores = envs.engine.scores()
    seen, info = envs.reset(seed=50, options={"position": positions, "reset_mask": live})
    assert np.array_equal(seen, positions)
    assert np.array_equal(info["action_mask"], envs.setup.allowed(positions))
    assert np.array_equal(envs.engine.scores(), scores)
    steps = [envs.step(np.full(12, action))[:3] for action in range(8)]
    assert live.sum() > 6
    for game in np.flatnonzero(live):
        env.reset(seed=50 + int(game), options={"position": positions[game].tolist()})
        for action, together in enumerate(steps):
            alone = env.step(action)[:3]
            assert all(map(np.array_equal, alone, (part[game] for part in together)))


def test_hangman_draws_the_known_words_that_fit_by_their_weights():
    weights = {"bat": 1, "cat": 5, "hat": 3, "cot": 9, "mat": 0}
    position = reached(HANGMAN, "ac", {"word": "hat"}, **SMALL)
    envs = batch(HANGMAN, 4000, word_weights=weights, **SMALL)
    envs.reset(seed=0, options={"position": position})
    drawn = secrets(envs, "word")
    assert set(drawn) == {"bat", "hat"}
    assert drawn["hat"] / 4000 == pytest.approx(0.75, abs=0.02)


def test_a_test_word_is_never_drawn():
    game = {"words": ["bat", "cat", "dog"], "test_words": ["hat", "fig"], "split": "test"}
    envs = batch(HANGMAN, 100, **game)
    envs.reset(seed=0, options={"position": reached(HANGMAN, "a", {"word": "hat"}, **game)})
    assert set(secrets(envs, "word")) == {"bat", "cat"}
    position = reached(HANGMAN, "h", {"word": "hat"}, **game)
    with pytest.raises(GuessGymError, match="no known word fits it"):
        envs.reset(options={"position": position})
    with pytest.raises(GuessGymError, match="split='train'"):
        batch(CHEATER, 1, lives=6, **game).reset(options={"position": position})


def test_the_cheater_holds_any_word_that_fits():
    position = reached(HANGMAN, "tac", {"word": "hot"}, **SMALL)
    weightless = {"word_weights": {"bat": 1}, "length": (3, 4), **SMALL}
    envs = batch(CHEATER, 100, **weightless)
    envs.reset(seed=0, options={"position": position})
    assert set(secrets(envs, "word")) == {"dot", "hot", "hut", "nut"}
    assert envs.engine.families(0, envs.alphabet.index("h")) == {0: 2, 1: 2}
    with pytest.raises(GuessGymError, match="gives no weight to the known words that fit"):
        batch(HANGMAN, 1, **weightless).reset(options={"position": position})


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        (HANGMAN, SMALL | {"word_weights": dict(zip(WORDS, range(1, 99), strict=False))}),
        (CHEATER, SMALL),
        (GUESS_WHO, {"board": TEN, "opponent": None}),
        (GUESS_WHO, {"board": TEN}),
        (GUESS_WHO, {"board": TEN, "opponent": "optimal", "rules": "official"}),
        (BOARDS, {"characters": 8, "traits": 5}),
    ],
)
def test_best_play_from_a_position_returns_its_value(env_id, arguments):
    class Best:
        def predict(self, observations):
            distinct, which = np.unique(observations, axis=0, return_inverse=True)
            values = np.nan_to_num(guessgym.action_values(envs, distinct), nan=-np.inf)
            return values.argmax(axis=1)[which], None

    positions, live = live_positions(batch(env_id, 8, **arguments), 1)
    envs = batch(env_id, 1500, **arguments)
    assert live.sum() >= 3
    for position in positions[live][:3]:
        envs.reset(seed=0, options={"position": position})
        returns = play_out(Best(), envs.engine)
        value = np.nanmax(guessgym.action_values(envs, position))
        assert returns.mean() == pytest.approx(value, abs=4 * returns.std() / 1500**0.5 + 1e-9)


@pytest.mark.parametrize("rules", ["narrow", "official"])
@pytest.mark.parametrize("turns", [0, 1, 4])
def test_an_opponent_that_works_down_a_list_goes_on_where_it_was(turns, rules):
    """Only useless questions can be in doubt, and then it must be as often as in real games."""
    real, again = (batch(GUESS_WHO, 3000, opponent="greedy-static", rules=rules) for _ in "ab")
    player = guessgym.make_agent("naive", real, seed=0)
    positions, _ = real.reset(seed=0)
    for _ in range(turns):
        positions = real.step(player.predict(positions)[0])[0]
    live = ~real.engine.over
    again.reset()
    again.reset(seed=5000, options={"position": positions, "reset_mask": live})
    asked, retraced = (
        envs.setup.asked(envs.engine.seen_by(OPPONENT, np.flatnonzero(live)))
        for envs in (real, again)
    )
    useful = again.setup.answers[(asked != retraced).argmax(axis=1)]
    standing = again.setup.opponent_standing(positions[live])
    yeses = (useful * standing).sum(axis=1)
    doubts = (asked != retraced).sum(axis=1)
    assert doubts.max() <= 1
    assert ((yeses == 0) | (yeses == standing.sum(axis=1)))[doubts == 1].all()
    assert retraced.sum(axis=1).mean() == pytest.approx(asked.sum(axis=1).mean(), abs=0.02)


def test_a_random_opponent_is_given_questions_that_lead_to_its_board():
    envs = batch(GUESS_WHO, 500, opponent="naive")
    positions, live = live_positions(envs, 3)
    envs.reset(seed=500, options={"position": positions, "reset_mask": live})
    setup, theirs = envs.setup, envs.engine.seen_by(OPPONENT, np.flatnonzero(live))
    assert np.array_equal(setup.standing(theirs), setup.opponent_standing(positions[live]))
    assert setup.asked(theirs).sum(axis=1).min() == 3
    for seen, position in zip(theirs, positions[live], strict=True):
        answers = setup.answers[setup.asked(seen) == 1]
        fitting = (answers == answers[:, [setup.own_character(position).argmax()]]).all(axis=0)
        assert np.array_equal(fitting, setup.standing(seen))


def test_the_opponent_holds_any_character_standing():
    envs = batch(GUESS_WHO, 2000)
    position = reached(GUESS_WHO, ["female"], {"secrets": ("Joe", "Anne")})
    envs.reset(seed=0, options={"position": {"observation": position}})
    drawn = secrets(envs, "character")
    assert set(drawn) == {"Anita", "Anne", "Claire", "Maria", "Susan"}
    assert min(drawn.values()) > 340


def test_an_opponent_that_won_with_its_first_question_still_wins():
    board = Board(["Ada", "Ben"], ["hat"], [[1], [0]])
    env = gym.make(GUESS_WHO, board=board)
    env.reset(options={"position": env.reset(options={"first": "opponent"})[0]})
    assert env.step(0)[1:3] == (-1, True)


def test_a_board_comes_with_its_position():
    boards = [f"random:characters=40,traits=9,seed={seed}" for seed in range(3)]
    position = reached(BOARDS, [0], {"board": 2}, boards=boards)
    for arguments, number in ({"boards": boards}, 2), ({"characters": 40, "traits": 9}, -1):
        envs = batch(BOARDS, 2, **arguments)
        assert (envs.reset(options={"position": position})[0] == position).all()
        assert secrets(envs, "board") == {number: 2}
    with pytest.raises(GuessGymError, match="not in the list of boards"):
        batch(BOARDS, 1, boards=boards[:2]).reset(options={"position": position})


def changed(position, **cells):
    position = position.copy()
    for cell, value in cells.items():
        position[int(cell.removeprefix("at"))] = value
    return position


def refusals():
    word = reached(HANGMAN, "ae", {"word": "cat"})
    yield HANGMAN, changed(word, at0=0), "has a gap"
    yield HANGMAN, changed(word, at0=5), "not guessed"
    yield HANGMAN, changed(word, at58=6), "more than this game's 6 lives"
    yield HANGMAN, changed(word, at58=0), "no life is left"
    yield HANGMAN, reached(HANGMAN, "cat", {"word": "cat"}), "whole word is shown"
    yield HANGMAN, reached(HANGMAN, "", {"word": "a" * 30}), "have 1 to 22 letters"
    yield HANGMAN, reached(HANGMAN, "q", {"word": "qqa"}), "no known word fits"
    yield HANGMAN, word + 0.5, "outside the observation space"
    yield HANGMAN, word.astype(str), "outside the observation space"
    yield HANGMAN, "_a_", "takes observations of shape"
    yield HANGMAN, [word] * 3, "3 observations for 2 game"
    yield HANGMAN, [word, changed(word, at58=0)], "position of game 1"
    start = {"secrets": ("Alex", "Anne"), "first": "agent"}
    board = reached(GUESS_WHO, ["female"], start)
    yield GUESS_WHO, changed(board, at49=1), "exactly one character"
    yield GUESS_WHO, changed(board, at24=0), "turned down the player's own"
    yield GUESS_WHO, board * (np.arange(93) >= 24), "no character is standing"
    yield GUESS_WHO, changed(board, at0=1), "no answers to the questions asked"
    yield GUESS_WHO, changed(board, at3=0), "no answers to the questions asked"
    yield GUESS_WHO, changed(board, at25=1), "that the opponent has standing"
    yield GUESS_WHO, reached(GUESS_WHO, ["female", "black_hair"], start), "one character is left"
    yield GUESS_WHO, reached(GUESS_WHO, ["female"] * 6, start), "opponent has one character"
    twins = reached(BOARDS, [], {"first": "agent"})
    yield BOARDS, twins * (np.arange(len(twins)) < 93), "have the same traits"


def test_a_position_that_cannot_arise_is_refused_and_changes_no_game():
    batches = {env_id: batch(env_id, 2) for env_id in (HANGMAN, GUESS_WHO, BOARDS)}
    for env_id, position, message in refusals():
        envs = batches[env_id]
        before = envs.reset(seed=0)[0], envs.engine.case_names()
        with pytest.raises(GuessGymError, match=message):
            envs.reset(options={"position": position})
        assert np.array_equal(envs.engine.observations(), before[0])
        assert envs.engine.case_names() == before[1]


def test_a_position_is_refused_where_it_has_no_meaning():
    position = reached(GUESS_WHO, [0])
    with pytest.raises(GuessGymError, match="leave out the option 'first'"):
        gym.make(GUESS_WHO).reset(options={"position": position, "first": "agent"})
    with pytest.raises(GuessGymError, match="has no opponent"):
        gym.make(GUESS_WHO, opponent=None).reset(options={"position": position})
    with pytest.raises(GuessGymError, match="two-player form"):
        aec_env().reset(options={"position": position})
    with pytest.warns(guessgym.GuessGymWarning, match="did you mean 'position'"):
        gym.make(GUESS_WHO).reset(options={"postion": position})
