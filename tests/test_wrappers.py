import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from hypothesis import given
from hypothesis import strategies as st

import guessgym
from guessgym import GuessGymError
from guessgym.envs.core.text import UnreadableReplyError
from guessgym.envs.guess_who.setup import guess_who_setup
from guessgym.envs.guess_who.text import MoveReader
from guessgym.envs.hangman.text import read_letter
from guessgym.envs.wrappers import (
    DictObservation,
    OneHotObservation,
    TextGame,
    VectorDictObservation,
    VectorOneHotObservation,
)

HANGMAN, CHEATER, GUESS_WHO = IDS = [
    f"guessgym/{name}-v0" for name in ("Hangman", "AdversarialHangman", "GuessWho")
]
ENGLISH = "abcdefghijklmnopqrstuvwxyz"


def for_rllib(env):
    return DictObservation(OneHotObservation(env), "rllib")


@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped")
@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("wrap", [DictObservation, OneHotObservation, for_rllib, TextGame])
def test_gymnasium_accepts_the_wrappers(env_id, wrap):
    check_env(wrap(gym.make(env_id)), skip_render_check=True)


@pytest.mark.parametrize("env_id", IDS)
def test_forms(env_id):
    env = gym.make(env_id)
    raw, info = env.reset(seed=0)
    seen, _ = DictObservation(env).reset(seed=0)
    assert (seen.keys(), seen["action_mask"].dtype) == ({"observation", "action_mask"}, np.int8)
    assert (seen["observation"] == raw).all()
    seen, _ = for_rllib(env).reset(seed=0)
    assert seen["action_mask"].dtype == seen["observations"].dtype == np.float32
    assert (seen["action_mask"] == info["action_mask"]).all()
    assert (seen["observations"] == gym.spaces.flatten(env.observation_space, raw)).all()


@pytest.mark.parametrize("env_id", [HANGMAN, GUESS_WHO])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_vector_wrappers_agree_with_single_ones(env_id, mode):
    native = gym.make_vec(env_id, num_envs=3, autoreset_mode=mode)
    ours = VectorDictObservation(VectorOneHotObservation(native), "rllib")
    theirs = gym.vector.SyncVectorEnv(
        [lambda: for_rllib(gym.make(env_id))] * 3, autoreset_mode=mode
    )
    assert ours.observation_space == theirs.observation_space
    np.testing.assert_equal(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    finals = 0
    for turn in range(30):
        actions = np.full(3, turn % 21)
        (seen, *_, info), (expected, *_, expected_info) = ours.step(actions), theirs.step(actions)
        assert seen in ours.observation_space
        np.testing.assert_equal(seen, expected)
        np.testing.assert_equal(*(list(i.get("final_obs", ())) for i in (info, expected_info)))
        finals += "final_obs" in info
    assert bool(finals) == (mode is AutoresetMode.SAME_STEP)


def test_wrong_wrapping_is_named():
    for wrap, env, message in [
        (DictObservation, gym.make_vec(HANGMAN), "takes VectorDictObservation"),
        (OneHotObservation, DictObservation(gym.make(HANGMAN)), "innermost"),
        (DictObservation, TextGame(gym.make(HANGMAN)), "Discrete"),
        (TextGame, gym.make("CartPole-v1"), "one guessgym game"),
        (lambda env: DictObservation(env, "rlib"), gym.make(HANGMAN), "did you mean 'rllib'"),
    ]:
        with pytest.raises(GuessGymError, match=message):
            wrap(env)


@pytest.mark.parametrize(
    "reply",
    [
        "E",
        "[e]",
        "I guess e.",
        " 'E'\n",
        "**E**",
        "Guess: e",
        "I'll try the letter E, it's a common one.",
        "Is there an E?",
        "I guess E because I think a vowel is likely",
        "I already guessed t, so my next guess is e",
        "Not [t] but [E].",
        "<think>maybe [t]</think> e",
        "\\boxed{\\text{E}}",
        "[guess] e",
    ],
)
def test_letters_are_found(reply):
    assert read_letter(reply, ENGLISH) == 4


@pytest.mark.parametrize(
    ("reply", "letter"),
    [("I", "i"), ("I guess I.", "i"), ("I guess a.", "a"), ("I pick A because it fits", "a")],
)
def test_letters_that_are_also_words(reply, letter):
    assert ENGLISH[read_letter(reply, ENGLISH)] == letter


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (" ", "empty"),
        ("I don't know", "no single letter"),
        ("I guess I need a hint", "no single letter"),
        ("apple", "no single letter"),
        ("7", "no single letter"),
        ("I guess e or t", "more than one"),
        ("e t a o", "more than one"),
        ("ж", "alphabet"),
    ],
)
def test_unreadable_letters(reply, reason):
    with pytest.raises(UnreadableReplyError, match=reason):
        read_letter(reply, ENGLISH)


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("[12]", "hat"),
        ("12", "hat"),
        ("12. hat?", "hat"),
        ("I ask question 12.", "hat"),
        ("Do they wear a HAT? 5 of them do.", "hat"),
        ("Beard is poor, so [big mouth]", "big_mouth"),
        ("Does the name come after Max?", "name after Max"),
        ("Is it Max?", "it is Max"),
        ("hat or beard", None),
        ("3. hat", None),
        ("[0]", None),
        ("[999]", None),
        ("that one", None),
    ],
)
def test_moves_are_found(reply, label):
    setup = guess_who_setup(rules="official", name_questions=True)
    if label is None:
        with pytest.raises(UnreadableReplyError):
            MoveReader(setup).read(reply)
    else:
        assert setup.action_labels[MoveReader(setup).read(reply)] == label


@pytest.mark.parametrize(
    ("env_id", "name", "arguments"),
    [
        (HANGMAN, "bigram", {}),
        (HANGMAN, "unigram", {"words": ["οδός", "σοφία", "किताब", "ışık", "inci"], "lives": None}),
        (CHEATER, "candidates", {"reward": "win", "lives": 6}),
        (GUESS_WHO, "greedy", {"rules": "official", "opponent": "naive"}),
        (GUESS_WHO, "binary-search", {"name_questions": True, "opponent": None}),
    ],
)
def test_a_baseline_scores_the_same_through_text(env_id, name, arguments):
    plain, text = gym.make(env_id, **arguments), TextGame(gym.make(env_id, **arguments))
    agent = guessgym.make_agent(name, text)
    for seed in range(8):
        plain.reset(seed=seed)
        _, info = text.reset(seed=seed)
        while "is_success" not in info:
            action, _ = agent.predict(info["observation"])
            prompt, *outcome, info = text.step(text.reply_for(action))
            observation, *expected, _ = plain.step(action)
            assert (outcome, info["observation"].tolist()) == (expected, observation.tolist())
            assert prompt in text.observation_space


@pytest.mark.parametrize("env_id", [HANGMAN, CHEATER])
@pytest.mark.parametrize(("reward", "rewards"), [("mistakes", [-1] * 3), ("win", [0, 0, -1])])
def test_an_unreadable_reply_costs_a_life_and_shows_nothing(env_id, reward, rewards):
    env = TextGame(gym.make(env_id, words=["a"], lives=3, reward=reward))
    _, first = env.reset()
    for turn, expected in enumerate(rewards, 1):
        prompt, reward, terminated, _, info = env.step("no idea")
        assert (reward, terminated) == (expected, turn == 3)
        assert info["unreadable"] in prompt
        assert f"Lives left: {3 - turn}" in prompt
        assert (info["observation"][:-1] == first["observation"][:-1]).all()
        assert info["action_mask"].all()
    assert (info["mistakes"], info["is_success"]) == (3, False)
    env.reset()
    assert copy.deepcopy(env).step("a")[-1]["is_success"]


def test_an_unreadable_reply_gives_the_opponent_a_turn():
    env = TextGame(gym.make(GUESS_WHO))
    setup = env.unwrapped.setup
    _, info = env.reset(seed=0, options={"first": "agent"})
    left = [24]
    while "is_success" not in info:
        _, reward, _, _, info = env.step("hmm")
        left.append(setup.opponent_standing(info["observation"]).sum())
        assert setup.standing(info["observation"]).all()
        assert left[-1] < left[-2]
    assert (reward, left[-1]) == (-1, 1)
    alone = TextGame(gym.make(GUESS_WHO, opponent=None))
    alone.reset()
    assert alone.step("hmm")[1] == -1


@pytest.mark.parametrize(
    ("env_id", "arguments", "deals", "reply"),
    [
        (HANGMAN, {"lives": 2}, [{"word": "jazz"}, {"word": "fuzz"}], "e"),
        (CHEATER, {"lives": 2, "ghost": True}, [{"word": "jazz"}, {"word": "moon"}], "q"),
        (GUESS_WHO, {}, [{"secrets": ("Alex", n), "first": "agent"} for n in ("Max", "Tom")], "1"),
    ],
)
def test_prompts_depend_on_neither_the_secret_nor_the_last_game(env_id, arguments, deals, reply):
    env = TextGame(gym.make(env_id, **arguments))
    transcripts = [
        [env.reset(options=deal)[0], env.step(reply)[0], env.step("???")[0]] for deal in deals
    ]
    assert transcripts[0] == transcripts[1]
    assert len(set(transcripts[0])) == 3


@pytest.fixture(scope="module")
def text_games():
    return [TextGame(gym.make(HANGMAN)), TextGame(gym.make(GUESS_WHO, rules="official"))]


@given(st.text() | st.text("[]{}\\boxed eI'1²٣-.\n"))
def test_any_reply_is_a_turn(text_games, reply):
    for env in text_games:
        before, _ = env.reset(seed=0)
        prompt = env.step(reply)[0]
        assert prompt != before
        assert prompt in env.observation_space
