import copy
import itertools
import re
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from hypothesis import given
from hypothesis import strategies as st

import guessgym
from guessgym import GuessGymError
from guessgym.envs.wrappers import TextGame

HANGMAN, CHEATER, GUESS_WHO = (
    f"guessgym/{name}-v0" for name in ("Hangman", "AdversarialHangman", "GuessWho")
)


def answer(env, reply):
    env.reset(seed=0)
    return env.step(reply)[-1]


def read_in(env, reply):
    return answer(env, reply).get("move")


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


@pytest.fixture(scope="module")
def official():
    return TextGame(gym.make(GUESS_WHO, rules="official", opponent=None))


@given(st.data())
def test_a_strange_word_never_leaves_a_move_readable(official, data):
    words = data.draw(st.sampled_from(official.unwrapped.setup.action_labels)).replace("_", " ")
    assert read_in(official, f"{words}?") is not None
    stranger = data.draw(st.sampled_from(["not", "no", "before", "without", "7", "<", "unlike"]))
    mixed = data.draw(st.permutations([*words.split(), stranger]))
    assert read_in(official, " ".join(mixed) + "?") is None


def test_a_board_with_numbers_and_filler_words(tmp_path):
    board = tmp_path / "board.csv"
    board.write_text("name,age,has_tail,coat\nWill,20,yes,red\nAn,30,no,red\n7,40,no,blue\n")
    env = TextGame(gym.make(GUESS_WHO, board=board, rules="official", opponent=None))
    for action, label in enumerate(env.unwrapped.setup.action_labels):
        assert read_in(env, label) == read_in(env, env.reply_for(action)) == label
    assert read_in(env, "Is their age > 30?") == "age > 30"
    assert read_in(env, "Does it have a tail?") == "has_tail"
    assert [read_in(env, f"age {sign} 30") for sign in ("<", ">=", "=")] == [None] * 3


def test_compound_questions():
    env = TextGame(gym.make(GUESS_WHO, combine=2, rules="official", opponent=None))
    prompt, _ = env.reset()
    assert len(re.findall(r"^\d+\. ", prompt, re.MULTILINE)) == 21 + 24
    for reply in ("[5 or 8]", "Do they have black or brown hair?", "Is their hair brown or black?"):
        assert read_in(env, reply) == "black_hair or brown_hair"
    for reply in ("[1 or 2 or 3]", "[1, 2]", "green or brown hair", "hat or Max", "hat or", "[30]"):
        assert read_in(env, reply) is None
    for action, label in enumerate(env.unwrapped.setup.action_labels):
        assert read_in(env, env.reply_for(action)) == label


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("[JAZZ]", "jazz"),
        ("jazz", "jazz"),
        ("[jazzy]", "jazzy"),
        ("I guess fuzz.", "fuzz"),
        ("[z]", "z"),
        ("I don't think the word is jazz", None),
        ("[жазз]", None),
    ],
)
def test_whole_words(reply, move):
    env = TextGame(gym.make(HANGMAN), whole_words=True)
    env.reset(options={"word": "jazz"})
    prompt, reward, terminated, _, info = env.step(reply)
    assert info.get("move") == move
    assert (reward, terminated) == (-(move not in ("jazz", "z")), move == "jazz")
    assert ("j a z z" in prompt) == info.get("is_success", False) == (move == "jazz")


@pytest.mark.parametrize("order", list(itertools.permutations(["cat", "cot", "cut"])))
def test_the_cheater_denies_a_word_while_another_fits(order):
    env = TextGame(gym.make(CHEATER, words=list(order)), whole_words=True)
    env.reset(seed=0)
    steps = [env.step(f"[{word}]") for word in order]
    assert [step[1:3] for step in steps] == [(-1, False), (-1, False), (0, True)]
    assert steps[-1][-1]["word"] == order[-1]


def test_strict_reading_and_own_prompts():
    env = TextGame(gym.make(HANGMAN), strict=True, prompt="Ω \\boxed{} {news}\n{position}")
    assert [read_in(env, r) for r in ("e", "I guess e", "So: \\boxed{e}")] == [None, None, "e"]
    prompt, _ = env.reset(options={"word": "jazz"})
    assert prompt.startswith("Ω \\boxed{} \nWord (4 letters)")
    assert prompt in env.observation_space
    env = TextGame(gym.make(HANGMAN), prompt=lambda parts: f"{parts['observation'][-1]} lives")
    assert (env.reset()[0], env.step("?")[0]) == ("6 lives", "5 lives")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": "{postion}"}, "position"),
        ({"retries": -1}, "retries"),
        ({"unreadable_penalty": -1}, "0 or more"),
        ({"strict": "yes"}, "true or false"),
        ({"best": "bigrm"}, "did you mean 'bigram'"),
        ({"whole_word": True}, "did you mean 'whole_words'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(GuessGymError, match=message):
        TextGame(gym.make(HANGMAN), **options)


def test_retries_cost_only_the_penalty():
    env = TextGame(gym.make(HANGMAN), retries=2, unreadable_penalty=0.25)
    env.reset(options={"word": "jazz"})
    steps = [env.step(reply) for reply in ("?", "a", "?", "?", "?", "?")]
    assert [step[1] for step in steps] == [-0.25, 0, -0.25, -0.25, -1.25, -0.25]
    assert [step[-1]["observation"][-1] for step in steps] == [6, 6, 6, 6, 5, 5]
    assert "Try again" in steps[0][0]


def test_moves_are_compared_with_the_best():
    def reward(env, *replies, **options):
        env.reset(options=options)
        return [env.step(reply)[-1] for reply in replies][-1]["move_reward"]

    words = ["bat", "cat", "cot", "dog"]
    env = TextGame(gym.make(HANGMAN, words=words, split="all"), best=True, whole_words=True)
    firsts = [reward(env, reply, word="cat") for reply in ("t", "a", "b", "z", "cot", "??")]
    assert firsts == pytest.approx([1, 2 / 3, 1 / 3, 0, 1 / 3, 0])
    assert [reward(env, "o", "c", r, word="cat") for r in ("a", "t", "cat", "c")] == [1, 1, 1, 0]
    env = TextGame(gym.make(GUESS_WHO, opponent=None, rules="official"), best=True)
    assert [reward(env, r) for r in ("big mouth", "hat", "Is it Max?")] == [1, 0.5, 0]
    env.reset()
    assert env.step("hat")[-1]["best_move"] == "big_mouth"
    env = TextGame(gym.make(CHEATER, words=words), best=True)
    assert 0 < reward(env, "t") <= 1


def test_move_rewards_do_not_give_a_test_word_away():
    def rewards(secret):
        lists = {"words": ["bat", "cat", "cot"], "test_words": [secret], "split": "test"}
        env = TextGame(gym.make(HANGMAN, **lists), best="unigram")
        return [answer(env, letter)["move_reward"] for letter in "abdgouz"]

    assert rewards("dog") == rewards("zoo") == pytest.approx([2 / 3, 1 / 3, 0, 0, 1 / 3, 0, 0])


def test_each_turn_has_its_regret():
    # After a, two words need no more mistakes and the third none but that one.
    arguments = {"words": ["aab", "aba", "xyz"], "split": "all", "lives": None}
    env = TextGame(gym.make(HANGMAN, **arguments), regret=True)
    regrets = [answer(env, reply)["regret"] for reply in ("a", "x", "q", "???")]
    assert regrets == pytest.approx([0, 1 / 3, 1, 1])
    assert answer(env, "a")["regret_exact"]
    assert answer(TextGame(env.env, regret=True, retries=1), "???")["regret"] == 0
    with pytest.raises(GuessGymError, match=r"no optimum.*whole_words"):
        TextGame(env.env, regret=True, whole_words=True)
    with pytest.raises(GuessGymError, match="no optimum"):
        TextGame(gym.make(HANGMAN, split="test"), regret=True)


@pytest.mark.parametrize(("reward", "regret"), [("mistakes", 2 / 3), ("win", 4 / 3)])
def test_regret_follows_the_lives_and_the_reward(reward, regret):
    # On its only life, a wins two words of the three, and a wasted turn none.
    arguments = {"words": ["aab", "aba", "xyz"], "split": "all", "lives": 1, "reward": reward}
    env = TextGame(gym.make(HANGMAN, **arguments), regret=True)
    regrets = [answer(env, reply)["regret"] for reply in ("a", "x", "q", "???")]
    assert regrets == pytest.approx([0, regret / 2, regret, regret])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        (HANGMAN, {}),
        (CHEATER, {"words": ["cat", "cot", "dog"]}),
        (GUESS_WHO, {"opponent": "naive"}),
    ],
)
def test_a_native_batch_plays_as_single_games_do(env_id, arguments, mode):
    options = {"whole_words": True, "retries": 1, "unreadable_penalty": 0.5}
    ours = TextGame(gym.make_vec(env_id, 4, autoreset_mode=mode, **arguments), **options)
    theirs = gym.vector.SyncVectorEnv(
        [lambda: TextGame(gym.make(env_id, **arguments), **options)] * 4, autoreset_mode=mode
    )
    assert ours.reset(seed=3)[0] == theirs.reset(seed=3)[0]
    generator, endings = np.random.default_rng(0), 0
    for _ in range(40):
        replies = generator.choice(
            ["", "", "[cat]", "[dog]", "o", "t", "1", "12", "18"], 4
        ).tolist()
        (*got, info), (*expected, expected_info) = ours.step(replies), theirs.step(replies)
        np.testing.assert_equal(got, expected)
        assert got[0] in ours.observation_space
        for key in ("move", "unreadable", "observation", "final_obs"):
            np.testing.assert_equal(list(info.get(key, ())), list(expected_info.get(key, ())))
        endings += got[2].sum()
    assert endings > 2
    resets = [env.reset(options={"reset_mask": np.arange(4) == 1})[0][:2] for env in (ours, theirs)]
    assert resets[0] == resets[1]
    with pytest.raises(GuessGymError, match="4 replies"):
        ours.step("abcd")


def test_async_vectors():
    makers = [lambda: TextGame(gym.make(HANGMAN))]
    with pytest.raises(GuessGymError, match="shared_memory=False"):
        gym.vector.AsyncVectorEnv(makers)
    with closing(gym.vector.AsyncVectorEnv(makers, shared_memory=False)) as envs:
        assert envs.reset(seed=0)[0] == (makers[0]().reset(seed=0)[0],)


def test_no_move_is_asked_for_after_a_time_limit():
    env = TextGame(gym.make(HANGMAN, max_episode_steps=2))
    env.reset(options={"word": "jazz"})
    assert "Reply with" in env.step("?")[0]
    prompt, _, _, truncated, _ = env.step("a")
    assert truncated
    assert prompt.endswith("The game is over, and you did not win.")
