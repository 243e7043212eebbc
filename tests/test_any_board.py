"""The network that counts, which plays any Guess Who board."""

import numpy as np
import pytest
from tiny_policies import NATIVE_RL, batch, curve_of, positions, random_policy
from tiny_policies import training_config as config

import guessgym
from guessgym import GuessGymError
from guessgym.agents.policies import guess_who_counts
from guessgym.agents.policies.layers import Layers
from guessgym.agents.policies.policy import Policy
from guessgym.agents.training import curve
from guessgym.agents.training.environments import Environments
from guessgym.envs.guess_who.board import Board
from guessgym.envs.guess_who.setup import guess_who_setup

BOARDS = "guess-who-boards"


@pytest.fixture(scope="module")
def untrained():
    return random_policy(batch(BOARDS).setup, BOARDS)


def test_reordering_the_characters_changes_nothing(untrained):
    env = batch("guess-who", 32)
    board, order = env.setup.board, np.random.default_rng(0).permutation(24)
    shuffled = Board(np.take(board.names, order).tolist(), board.traits, board.has[order])
    seen = positions(env)
    moved = seen[:, [*order, *order + 24, *order + 48, *range(72, 93)]]
    np.testing.assert_array_equal(
        Policy(env.setup, untrained).scores(seen),
        Policy(guess_who_setup(shuffled), untrained).scores(moved),
    )


def test_a_board_scores_the_same_whether_it_is_fixed_or_dealt(untrained):
    env = batch(BOARDS, 4, rules="official")
    dealt = Policy(env.setup, untrained)
    for row in positions(env, steps=3):
        fixed = Policy(env.setup.on_board(row), untrained)
        scores = fixed.scores(row[None, : env.setup.position_size])
        np.testing.assert_allclose(scores, dealt.scores(row[None]), atol=1e-3)


def test_a_move_does_not_depend_on_the_size_of_the_batch():
    env = batch(BOARDS, 100, characters=24, traits=21)
    policy, seen = guessgym.make_agent("any-board", env), positions(env)
    assert policy.predict(seen)[0].tolist() == [policy.predict(row)[0] for row in seen]


def test_the_forecast_is_what_greedy_then_does():
    env = batch(BOARDS, 32, opponent=None, characters=40, traits=20)
    setup, greedy = env.setup, guessgym.make_agent("greedy", env)
    seen = env.reset(seed=0)[0]
    sought = np.eye(40)[env.engine.state.characters[1]]
    signs = 2.0 * setup.answers_in(seen) - 1
    for counts in guess_who_counts._forecast(Layers({}), signs, setup.standing(seen), sought):
        np.testing.assert_array_equal(counts[:, 0], setup.standing(seen).sum(axis=1))
        env.engine.play(greedy.predict(seen)[0])
        seen = env.engine.observations()


def test_a_question_scores_by_its_sides_and_their_best_next_questions(untrained):
    env = batch(BOARDS, 4)
    setup, layers = env.setup, Layers(untrained.weights)
    hidden = np.ones((1, 8), np.float32)
    slope, by_size, by_side = (
        layers.linear(f"{name}_out", hidden)[0] for name in ("evenness", "size", "side")
    )
    for row in positions(env, steps=2):
        answers, standing = setup.answers_in(row), setup.standing(row)
        scores = guess_who_counts._score_questions(
            layers, hidden, 2.0 * answers[None] - 1, 1.0 * standing[None]
        )
        for score, question in zip(scores[0], answers, strict=True):
            sides = [np.flatnonzero(standing & (question == answer)) for answer in (0, 1)]
            expected = (4 + slope[0]) * 2 * min(map(len, sides)) / standing.sum()
            for side in sides:
                size, yeses = len(side), answers[:, side].sum(axis=1)
                miss = size // 2 - np.minimum(yeses, size - yeses).max()
                expected += by_size[size] + by_side[3 * size + min(miss, 2)]
            assert (
                score == pytest.approx(expected, abs=1e-3) if all(map(len, sides)) else score < -99
            )


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"rules": "official"},
        {"name_questions": True},
        {"combine": 2},
        {"board": "random:characters=200"},
    ],
)
def test_even_untrained_it_wastes_no_question_and_names_nobody_wrongly(untrained, arguments):
    engine = batch("guess-who", 16, opponent=None, **arguments).engine
    policy, setup = Policy(engine.setup, untrained), engine.setup
    engine.streams.seed(0, np.arange(16))
    engine.deal(np.arange(16))
    while (live := ~engine.over).any():
        before = setup.standing(engine.observations()).sum(axis=1)
        engine.play(policy.predict(engine.observations())[0])
        after = setup.standing(engine.observations()).sum(axis=1)
        assert ((after < before) | (engine.won & (before == 1)))[live].all()


def test_under_official_rules_it_names_someone_before_the_opponent_can(untrained):
    setup = guess_who_setup(rules="official")
    seen = np.zeros(93, np.int8)
    setup.standing(seen)[[3, 5, 8]] = setup.opponent_standing(seen)[0] = 1
    setup.own_character(seen)[0] = 1
    assert Policy(setup, untrained).predict(seen)[0] - setup.question_count in (3, 5, 8)


def test_a_flat_network_keeps_to_its_size_and_neither_plays_hangman(untrained):
    flat = random_policy(batch(BOARDS).setup, BOARDS, "mlp")
    for setup, saved in (batch(BOARDS, traits=9).setup, flat), (batch("hangman").setup, untrained):
        with pytest.raises(GuessGymError, match="other observations or actions"):
            Policy(setup, saved)


def test_validation_has_boards_of_its_own():
    envs, judged = Environments(config(BOARDS, env={"boards": 3})), set()

    def boards_in(observations):
        return {answers.tobytes() for answers in envs.setup.answers_in(observations)}

    class Spy:
        def predict(self, observations):
            judged.update(boards_in(observations))
            return envs.setup.allowed(observations).argmax(axis=1), None

    envs.validate(Spy())
    met = boards_in(positions(envs.batches(64)[0]))
    assert (len(met), len(judged), met & judged) == (3, 64, set())
    for split in "test", "validation":
        with pytest.raises(ValueError, match=f"must not train on the {split} split"):
            config(BOARDS, env={"split": split})


def test_a_short_training_beats_greedy_on_a_board_of_another_size(tmp_path, monkeypatch):
    monkeypatch.setattr(curve, "write_picture", lambda *arguments: None)
    rl = {"steps": 40_000, "rounds": 1, "envs": 512, "batch_size": 512, "learning_rate": 0.02}
    policy = guessgym.train(config(BOARDS, rl=NATIVE_RL | rl), tmp_path)
    assert len(curve_of(tmp_path)) == 2
    assert (
        guessgym.evaluate(policy, "guess-who", board="random:characters=14,traits=16").win_rate
        > 0.56
    )
