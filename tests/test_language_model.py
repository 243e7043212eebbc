import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import traceback
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from model_server import first_move, model_server

import guessgym
from guessgym import ChatServer, GuessGymError, GuessGymWarning, LanguageModel
from guessgym.agents.language import server as servers
from guessgym.agents.language.server import Reply, refuse_aliases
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


def test_an_empty_answer_is_asked_for_again_and_never_saved(server, tmp_path):
    server.fault = {1: "empty", 2: "null", 4: "blank", 5: "no choices", 7: 402}.get
    result = play(ChatServer("tiny", server.url), replies=tmp_path / "replies")
    np.testing.assert_equal(tuple(result.per_episode), tuple(play(first_move).per_episode))
    assert result.usage["unreadable"] == 0
    assert len(server.requests) == result.usage["replies"] + 5


def test_an_empty_answer_that_an_earlier_release_saved_is_asked_for_again(server, tmp_path):
    replies = tmp_path / "replies"
    before = play(ChatServer("tiny", server.url), replies=replies)
    with closing(sqlite3.connect(replies)) as store, store:
        empty = json.dumps(["", 100, 0, "stop", None])
        store.execute("UPDATE replies SET reply = ? WHERE rowid <= 2", [empty])
    server.requests.clear()
    assert play(ChatServer("tiny", server.url), replies=replies).transcripts == before.transcripts
    assert len(server.requests) == 2


def test_two_names_for_one_model_are_refused(server):
    first, second = (ChatServer(name, server.url) for name in "ab")
    refuse_aliases([first, ChatServer("a", server.url, {"temperature": 1})])
    assert server.requests == []
    refuse_aliases([first, second])
    server.only_model = "real.gguf"
    with pytest.raises(GuessGymError, match=r"both 'a' and 'b' with the model 'real\.gguf'"):
        refuse_aliases([first, second])


@pytest.mark.parametrize(
    "fault", [401, 429, 500, "stall", "drip", "huge", "html", "empty", "error", "error in 200"]
)
def test_a_server_s_failure_is_an_error_without_the_key(server, fault):
    server.fault = lambda number: fault
    timeout = 0.2 if fault in ("stall", "drip") else 20
    with pytest.raises(GuessGymError, match=r"tiny at .* failed") as caught:
        play(ChatServer("tiny", server.url, timeout=timeout, max_retries=0))
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_what_may_pass_is_tried_again_for_long_enough(server, monkeypatch):
    waits = []
    clock = SimpleNamespace(sleep=waits.append, monotonic=time.monotonic, time=lambda: 0)
    monkeypatch.setattr(servers, "time", clock)
    ask = ChatServer("tiny", server.url)
    server.fault, server.retry_after = {1: "error in 200", 2: "error"}.get, {"Retry-After": "150"}
    assert (ask("Moves:\n7").text, waits) == ("[7]", [150, 150])
    server.fault, server.retry_after = (
        {4: 503}.get,
        {"Retry-After": "Thu, 01 Jan 1970 00:01:30 GMT"},
    )
    assert (ask("Moves:\n7").text, waits[2:]) == ("[7]", [90])
    server.retry_after = {}
    for status, seconds in [(429, 62), (503, 62), (402, 0)]:
        server.fault, waits[:] = lambda number, status=status: status, []
        with pytest.raises(GuessGymError, match=str(status)):
            ask("Moves:\n7")
        assert sum(waits) == seconds


def test_parts_tool_calls_and_reasoning_are_taken_in(server):
    parts = [{"type": "thinking", "thinking": "[t]"}, {"type": "text", "text": "[q]"}]
    call = {"function": {"name": "guess", "arguments": '{"letter": "x"}'}}
    server.fault = {
        1: {"message": {"content": parts}},
        2: {"message": {"content": None, "tool_calls": [call]}, "finish_reason": "tool_calls"},
        3: {"message": {"content": "z", "reasoning_content": "[t]?"}, "finish_reason": "stop"},
    }.get
    firsts = [game[0] for game in play(ChatServer("tiny", server.url)).transcripts[:3]]
    assert [(turn.move, turn.finish_reason, turn.reasoning) for turn in firsts] == [
        ("q", None, None),
        ("x", "tool_calls", None),
        ("z", "stop", "[t]?"),
    ]


@pytest.mark.parametrize("reason", ["length", "content_filter"])
def test_a_cut_reply_is_read_only_if_it_opens_with_its_move(reason):
    read = [
        "[e]",
        "[e] because it is a",
        "**[E]**\nThat is the most common let",
        "<think>t</think>[e]",
    ]
    cut = ["", "E", "I think", "...like [e]... Let me think", "Let me try [e]. Then", "Hm.\n[e]"]
    replies = iter(read + cut + ["<think>[e]", "[e]\nOr [t]"])
    model = LanguageModel(lambda prompt: Reply(next(replies), finish_reason=reason))
    with pytest.warns(GuessGymWarning, match=r"8 of 12 replies were cut off.*max_tokens"):
        result = guessgym.evaluate(model, "hangman", words=["z"], lives=1, episodes=12)
    assert [game[0].move for game in result.transcripts] == ["e"] * 4 + [None] * 8
    assert result.usage["cut_off"] == result.usage["unreadable"] == 8


@pytest.mark.parametrize(("episodes", "requests"), [(1, 6), (100, 20)])
def test_only_cut_replies_stop_the_games_and_are_not_kept(server, tmp_path, episodes, requests):
    server.fault = lambda number: {"message": {"content": None}, "finish_reason": "length"}
    model = LanguageModel(ChatServer("tiny", server.url), replies=tmp_path / "replies")
    with pytest.raises(GuessGymError, match=r"cut off.*max_completion_tokens"):
        guessgym.evaluate(model, "hangman", episodes=episodes)
    assert len(server.requests) == requests
    server.fault = lambda number: None
    assert guessgym.evaluate(model, "hangman", episodes=1).usage["cut_off"] == 0


def test_a_server_gets_its_own_key_and_nothing_else(server, monkeypatch):
    with model_server() as proxy:
        others = {"OPENAI_ORG_ID": "made-up", "OPENAI_CUSTOM_HEADERS": "X-Team: made-up"}
        proxies = {"HTTP_PROXY": proxy.url, "http_proxy": proxy.url, "NO_PROXY": "", "no_proxy": ""}
        for name, value in (others | proxies | {"OWN_KEY": "own", "ODD_KEY": "clé"}).items():
            monkeypatch.setenv(name, value)
        for variable in ("OWN_KEY", ""):
            ChatServer("tiny", server.url, api_key_env=variable)("Moves:\n7")
        assert (server.keys, proxy.requests) == ({"Bearer own", None}, [])
    assert "made-up" not in str(server.headers)
    for variable, message in [("ODD_KEY", "outside ASCII"), (KEY, "is not set")]:
        with pytest.raises(GuessGymError, match=message) as caught:
            ChatServer("tiny", server.url, api_key_env=variable)
        assert KEY not in str(caught.value)


@pytest.mark.parametrize("request_", [{"api_key": KEY}, {"extra_headers": {"Authorization": KEY}}])
def test_a_key_in_the_request_is_refused(server, request_):
    ChatServer("tiny", server.url, {"max_tokens": 9, "stop_token": "</s>"})
    with pytest.raises(GuessGymError, match="api_key_env") as caught:
        ChatServer("tiny", server.url, request_)
    assert KEY not in str(caught.value)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_does_not_wait_for_replies_and_keeps_those_so_far(server, tmp_path):
    server.fault = lambda number: "stall" if number > 5 else None
    script = (
        "import signal, sys; from guessgym.app.cli import main; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); main(sys.argv[1:])"
    )
    command = ["eval", "hangman", "--model", "tiny", "--base-url", server.url, "--concurrency", "2"]
    with subprocess.Popen([sys.executable, "-c", script, *command], cwd=tmp_path) as child:
        while len(server.requests) < 7 and child.poll() is None:
            time.sleep(0.02)
        child.send_signal(signal.SIGINT)
        assert child.wait(20) == 130  # The server stalls for longer.
    with closing(sqlite3.connect(next(tmp_path.glob("replies-*")))) as store:
        assert store.execute("SELECT count(*) FROM replies").fetchone() == (5,)


def test_saved_replies_of_version_2_open_and_newer_ones_are_refused(tmp_path):
    replies = shutil.copy(Path(__file__).with_name("stored") / "v3/replies.sqlite", tmp_path)
    model = LanguageModel(pytest.fail, replies=replies)
    with pytest.warns(GuessGymWarning, match="1 of 3"):
        [game] = guessgym.evaluate(model, "hangman", words=["be"], split="all").transcripts
    assert [(turn.cut_off, turn.reasoning) for turn in game[:2]] == [(True, "Hmm"), (False, "So")]
    with closing(sqlite3.connect(replies)) as store:
        store.execute("PRAGMA user_version = 3")
    with pytest.raises(GuessGymError, match="upgrade"):
        guessgym.evaluate(model, "hangman", words=["be"], split="all")


@pytest.mark.parametrize(
    "address", [None, "", "localhost:1", "http://127.0.0.1:x", "http://me:secret@127.0.0.1/v1"]
)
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


def test_completions_are_the_messages_in_two_parts(cli, tmp_path):
    def rows(form):
        cli(
            "export",
            "hangman",
            "bigram",
            "--out",
            tmp_path / form,
            "--episodes",
            2,
            "--format",
            form,
        )
        return [json.loads(line) for line in (tmp_path / form).read_text().splitlines()]

    whole = [row["messages"] for row in rows("messages")]
    assert [row["prompt"] + row["completion"] for row in rows("completion")] == whole != []
    assert "unknown format" in cli("export", "hangman", "bigram", "--out", "x", "--format", "y").err


@pytest.mark.parametrize("setting", ["split=test", "split=all"])
def test_no_test_word_is_exported(cli, tmp_path, setting):
    done = cli("export", "hangman", "bigram", "--out", tmp_path / "chats", "--set", setting)
    assert "training words only" in done.err
    assert not list(tmp_path.iterdir())


def test_no_game_of_a_slur_is_exported(cli, tmp_path):
    words, out = tmp_path / "words.txt", tmp_path / "chats.jsonl"
    words.write_text("chink\nzebras\n")
    done = cli(
        "export", "hangman", "unigram", "--out", out, "--episodes", 20, "--set", f"words={words}"
    )
    games = {json.loads(line)["episode"] for line in out.read_text().splitlines()}
    assert 0 < len(games) < 20
    assert f"Left out {20 - len(games)} more" in done.out
    assert "(5 letters)" not in out.read_text()
