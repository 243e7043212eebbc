import json
import threading
import traceback

import gymnasium as gym
import numpy as np
import pytest
from model_server import first_move, model_server

import guessgym
from guessgym import ChatServer, GuessGymError, LanguageModel
from guessgym.envs.wrappers import TextGame

KEY = "made-up-key-for-tests"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with model_server() as running:
        yield running


class FirstAllowed:
    def predict(self, observation, action_masks):
        return action_masks.argmax(axis=1), None


def play(function, game="hangman", **options):
    return guessgym.evaluate(LanguageModel(function, **options), game, episodes=4)


@pytest.mark.parametrize("game", ["hangman", "adversarial-hangman", "guess-who"])
def test_a_model_meets_the_games_that_other_agents_do(game):
    result, plain = play(first_move, game), guessgym.evaluate(FirstAllowed(), game, episodes=4)
    np.testing.assert_equal(tuple(result.per_episode), tuple(plain.per_episode))
    assert len(result.transcripts) == 4
    assert (result.usage["unreadable"], result.usage["reply_tokens"]) == (0, None)


def test_a_model_sees_what_the_wrapper_shows():
    options = {"retries": 1, "whole_words": True, "unreadable_penalty": 0.5}
    replies = iter(["?", "[z]", "?", "?", "[fuzz]", "[jazz]"])
    model = LanguageModel(lambda prompt: next(replies), **options)
    result = guessgym.evaluate(model, "hangman", words=["jazz"])
    env = TextGame(gym.make("guessgym/Hangman-v0", words=["jazz"]), **options)
    prompt, _ = env.reset()
    for exchange in result.transcripts[0]:
        assert exchange.prompt == prompt
        prompt = env.step(exchange.reply)[0]
    assert (result.win_rate, result.mean_mistakes, result.mean_reward) == (1, 2, -3.5)
    assert (result.usage["replies"], result.usage["unreadable"]) == (6, 3)


def test_games_run_together_up_to_the_limit():
    pair, threads = threading.Barrier(2, timeout=20), set()

    def reply(prompt):
        threads.add(threading.get_ident())
        pair.wait()
        return ""

    assert play(reply, concurrency=2).usage["replies"] == 4 * 6
    assert len(threads) == 2


def test_throttling_and_stalls_change_no_result(server):
    server.fault = {1: 429, 2: 429, 5: "stall", 9: 503}.get
    result = play(ChatServer("tiny", server.url, {"max_tokens": 9}, timeout=1), concurrency=3)
    np.testing.assert_equal(tuple(result.per_episode), tuple(play(first_move).per_episode))
    replies = result.usage["replies"]
    assert len(server.requests) >= replies + 4
    assert (result.usage["prompt_tokens"], result.usage["reply_tokens"]) == (
        100 * replies,
        3 * replies,
    )
    assert {(sent["model"], sent["max_tokens"]) for sent in server.requests} == {("tiny", 9)}
    assert server.keys == {f"Bearer {KEY}"}


def test_an_empty_reply_is_the_model_s_own(server):
    server.fault = {1: "empty", 2: "null"}.get
    result = play(ChatServer("tiny", server.url))
    assert [game[0].unreadable for game in result.transcripts] == ["it was empty"] * 2 + [None] * 2


@pytest.mark.parametrize("fault", [401, 429, 500, "stall", "html", "no choices", "error"])
def test_a_server_s_failure_is_an_error_without_the_key(server, fault):
    server.fault = lambda number: fault
    with pytest.raises(GuessGymError, match=r"tiny at .* failed") as caught:
        play(ChatServer("tiny", server.url, timeout=0.1 if fault == "stall" else 20, max_retries=0))
    assert KEY not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("address", [None, "", "localhost:1", "http://me:secret@127.0.0.1/v1"])
def test_an_address_is_needed(address):
    with pytest.raises(GuessGymError, match="base_url must be") as caught:
        ChatServer("tiny", address)
    assert "secret" not in str(caught.value)


def test_no_reply_is_paid_for_twice_or_serves_another_model(server, tmp_path):
    def served(name="tiny"):
        return play(ChatServer(name, server.url), replies=tmp_path / "replies", concurrency=2)

    server.fault = lambda number: 400 if number > 10 else None
    with pytest.raises(GuessGymError):
        served()
    server.requests.clear()
    server.fault = lambda number: None
    result = served()
    assert len(server.requests) == result.usage["replies"] - 10
    assert served().transcripts == result.transcripts
    assert len(server.requests) == result.usage["replies"] - 10
    served("other")
    assert len(server.requests) == 2 * result.usage["replies"] - 10


def test_games_with_the_same_prompt_get_replies_of_their_own(tmp_path):
    letters = iter("etao")
    model = LanguageModel(lambda prompt: next(letters), replies=tmp_path / "replies")
    result = guessgym.evaluate(model, "hangman", episodes=4, words=["z"], lives=1)
    assert [game[0].move for game in result.transcripts] == list("etao")


def test_mistakes_are_named(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("not a file of replies")
    with pytest.raises(GuessGymError, match="cannot keep replies"):
        play(first_move, replies=notes)
    assert notes.read_text() == "not a file of replies"
    with pytest.raises(GuessGymError, match="must return text"):
        play(lambda prompt: None)
    with pytest.raises(GuessGymError, match="LanguageModel"):
        guessgym.evaluate(first_move, "hangman", episodes=1)


@pytest.mark.parametrize(
    ("game", "agent"),
    [("hangman", "bigram"), ("adversarial-hangman", "candidates"), ("guess-who", "naive")],
)
def test_exported_chats_are_the_games_that_a_model_would_see(cli, tmp_path, game, agent):
    out = tmp_path / "chats.jsonl"
    assert cli("export", game, agent, "--out", out, "--episodes", 1, "--seed", 5).status == 0
    chats = [json.loads(line)["messages"] for line in out.read_text().splitlines()]
    replies = {prompt["content"]: reply["content"] for prompt, reply in chats}
    split = {} if game == "guess-who" else {"split": "train"}
    result = guessgym.evaluate(LanguageModel(replies.get), game, episodes=1, seed=5, **split)
    assert (result.usage["replies"], result.usage["unreadable"]) == (len(chats), 0)
    assert "new file" in cli("export", game, agent, "--out", out).err


@pytest.mark.parametrize("setting", ["split=test", "split=all"])
def test_no_test_word_is_exported(cli, tmp_path, setting):
    done = cli("export", "hangman", "bigram", "--out", tmp_path / "chats", "--set", setting)
    assert "training words only" in done.err
    assert not list(tmp_path.iterdir())
