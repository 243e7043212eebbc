import importlib.util
import socket
import string
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from experiment_files import wait_for
from hypothesis import given
from hypothesis import strategies as st
from play_helpers import board_file, word_file
from tiny_policies import save_random_policy

import guessgym
from guessgym.app.web import hints
from guessgym.app.web.lobby import MOST_GAMES, Lobby
from guessgym.app.web.server import create_app
from guessgym.envs.core.spec import GAMES
from guessgym.envs.guess_who.setup import guess_who_setup
from guessgym.envs.progress import searching
from guessgym.games import GUESS_WHO

CHEATER = "adversarial-hangman"


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A first hint may wait for kernels to compile."""
    monkeypatch.setattr(hints, "SECONDS_WAITED", 120)


def client_of(*arguments, **more):
    return create_app(Lobby(*arguments, **more)).test_client()


@pytest.fixture(scope="module")
def client():
    return client_of(seed=0)


def deal(client, game, switches=(), **choices):
    response = client.post(
        "/api/games", json={"game": game, "choices": choices, "switches": dict(switches)}
    )
    assert response.status_code == 201, response.json
    return f"/api/games/{response.json['id']}"


def words_in(state, kind):
    return ["".join(turn[kind]) for turn in state["turns"] if kind in turn]


@pytest.mark.parametrize(("game", "switches"), [("hangman", {}), (CHEATER, {"transparent": False})])
def test_the_word_stays_on_the_server_until_the_end(game, switches):
    client = client_of(seed=0)
    path = deal(client, game, switches, length=7)
    sent = []
    for letter in "eaoiu" + "".join(sorted(set(string.ascii_lowercase) - set("eaoiu"))):
        state = client.post(f"{path}/moves", json={"text": letter}).json
        if state["over"]:
            break
        sent.append("".join(filter(str.isalpha, str(state["turns"]) + str(state["verdict"]))))
        assert not any(family["true"] for turn in state["turns"][1:] for family in turn["families"])
    held = words_in(state, "held")
    assert len(held) == len(state["turns"])
    assert (len(set(held)) > 1) == (game == CHEATER)
    assert not any(word in text for word in held for text in sent)


def test_guess_who_looks_the_same_whoever_is_sought():
    lobby = Lobby(seed=0)
    client = create_app(lobby).test_client()
    path = deal(client, "guess-who")
    session = lobby.find(path.rpartition("/")[2])
    seen = set()
    for name in session.engine.setup.board.names:
        session.start({"secrets": ["Tom", name], "first": "opponent"})
        seen.add(client.get(path).text)
    assert len(seen) == 1


def test_the_switches_work_mid_game():
    client = client_of(seed=0)
    path = deal(client, CHEATER, length=6)
    assert client.get(path).json["switches"] == {"cheat": True, "transparent": True, "ghost": False}
    [held] = words_in(
        client.post(f"{path}/switches", json={"switches": {"ghost": True}}).json, "held"
    )
    rarest = max(held, key="eaisrntoldcugpmhbyfvkwzxjq".index)
    state = client.post(f"{path}/moves", json={"text": rarest}).json
    assert words_in(state, "given_up") == [held]
    [now] = words_in(state, "held")
    assert rarest not in now
    off = dict.fromkeys(["cheat", "transparent", "ghost"], False)
    state = client.post(f"{path}/switches", json={"switches": off}).json
    assert (words_in(state, "held"), words_in(state, "given_up")) == ([], [held])
    for letter in dict.fromkeys(now):
        state = client.post(f"{path}/moves", json={"text": letter}).json
    assert state["verdict"] == f"Won with 1 mistake: the word was “{now}”."
    assert client.post(f"{path}/moves", json={"action": 0}).json == {"error": "the game is over"}


def test_the_game_left_alone_longest_is_dropped():
    client = client_of()
    played, idle = deal(client, "hangman"), deal(client, "hangman")
    for _ in range(MOST_GAMES - 1):
        assert client.get(played).status_code == 200
        deal(client, "hangman")
    assert client.get(played).status_code == 200
    assert client.get(idle).status_code == 404


@pytest.mark.parametrize(
    ("what", "body", "cause"),
    [
        (None, {"game": "chess"}, "unknown game"),
        (None, {"game": "hangman", "choices": {"length": 31}}, "unknown length 31"),
        (None, {"game": "hangman", "choices": {"length": True}}, "length"),
        (None, {"game": "hangman", "choices": {"lives": 10**30}}, "unknown lives"),
        (None, {"game": CHEATER, "switches": {"count": True}}, "no switch"),
        (None, {"game": "guess-who", "choices": {"length": 5}}, "unknown choice 'length'"),
        (None, {"game": "guess-who", "choices": {"opponent": "best-response"}}, "unknown opponent"),
        (None, [], "the body"),
        ("moves", {}, "either an action or a text"),
        ("moves", {"action": 26}, "outside the action space"),
        ("moves", {"action": -1}, "outside the action space"),
        ("moves", {"action": 10**30}, "whole numbers"),
        ("moves", {"text": "ab"}, "one letter"),
        ("switches", {"switches": {"ghost": True}}, "no switch"),
        ("hints", {"agent": "greedy"}, "unknown agent"),
    ],
)
def test_a_bad_request_says_why_and_changes_nothing(client, what, body, cause):
    path = deal(client, "hangman")
    before = client.get(path).json
    response = client.post(f"{path}/{what}" if what else "/api/games", json=body)
    assert response.status_code == 400
    assert cause in response.json["error"]
    assert client.get(path).json == before


@given(
    st.sampled_from(["hangman", CHEATER, "guess-who"]),
    st.sampled_from(["moves", "switches", "hints"]),
    st.dictionaries(
        st.sampled_from(["action", "text", "agent", "switches"]),
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats()
        | st.text()
        | st.lists(st.integers()),
        max_size=2,
    ),
)
def test_no_body_breaks_the_server(client, game, what, body):
    assert client.post(f"{deal(client, game)}/{what}", json=body).status_code in (200, 400)


def test_requests_of_the_wrong_form_are_refused(client):
    def sent(data, content_type="application/json", **headers):
        return client.post("/api/games", data=data, content_type=content_type, headers=headers)

    good = '{"game": "hangman"}'
    refusals = [
        (sent("{"), 400),
        (sent(b"\xff"), 400),
        (sent("[" * 4000), 400),
        (sent(" " * 5000 + good), 413),
        (sent(good, "text/plain"), 415),
        (sent(good, Origin="http://elsewhere.test"), 403),
        (sent(good, Host="elsewhere.test"), 400),
        (client.get("/", headers={"Host": "localhost.elsewhere.test"}), 400),
        (client.get("/api/games"), 405),
        (client.get("/api/games/unheard-of"), 404),
        (client.get("/games/guess-who/pictures/stale-0.png"), 404),
        (client.get("/games/chess/view.js"), 404),
    ]
    assert [response.status_code for response, _ in refusals] == [code for _, code in refusals]
    assert all(response.json["error"] for response, _ in refusals)
    assert sent(good, Origin="http://localhost").status_code == 201


def test_a_browser_cannot_name_a_file(client, tmp_path):
    words, board = str(word_file(tmp_path)), str(board_file(tmp_path))
    for game, name, file in [("hangman", "words", words), ("guess-who", "board", board)]:
        response = client.post("/api/games", json={"game": game, "choices": {name: file}})
        assert response.json["error"].startswith("unknown")
    response = client.post("/api/games", json={"game": "guess-who", "choices": {"opponent": words}})
    assert response.json["error"].startswith("unknown opponent")
    response = client.post(f"{deal(client, 'hangman')}/hints", json={"agent": words})
    assert response.json["error"].startswith("unknown agent")


def test_the_page_may_load_nothing_from_elsewhere(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert sources == {"'none'", "'self'", "'script'"}


def test_settings_reach_the_games_that_take_them_and_files_are_read_once(tmp_path):
    words, board = word_file(tmp_path, ["кот", "дом"]), board_file(tmp_path)
    client = client_of(settings={"words": str(words), "board": str(board), "opponent": None})
    words.unlink()
    board.unlink()
    games = client.get("/api/menu").json["games"]
    assert games["hangman"]["alphabet"] == games[CHEATER]["alphabet"] == list("дкмот")
    assert games["hangman"]["choices"]["words"]["values"] == ["words.txt"]
    assert games["guess-who"]["choices"]["opponent"]["default"] == "nobody"
    state = client.post(
        f"{deal(client, CHEATER, words='words.txt')}/moves", json={"text": "О"}
    ).json
    assert state["turns"][1]["shown"] == list("_о_")
    assert client.get(deal(client, "guess-who")).json["opponent"] is None
    last = games["guess-who"]["characters"][-1]["portrait"]
    assert client.get(last).data.startswith(b"\x89PNG")
    assert client.get(last.replace("-3.png", "-4.png")).status_code == 404


def test_the_command_line_picks_the_first_game_and_the_adviser():
    menu = client_of(GUESS_WHO, adviser="greedy-static").get("/api/menu").json
    assert menu["first"] == "guess-who"
    assert menu["games"]["guess-who"]["hints"]["default"] == "greedy-static"
    assert menu["games"]["hangman"]["hints"]["default"] == "candidates"


def test_a_game_that_nobody_can_play_is_refused_and_left_off_the_page(cli, monkeypatch):
    monkeypatch.setitem(GAMES, "bare", replace(GUESS_WHO, name="bare", play=None))
    for flags in ([], ["--web"]):
        status, _, err = cli("play", "bare", *flags)
        assert (status, err.count("\n")) == (2, 1)
        assert "bare is for agents only; a person can play hangman," in err
    assert "bare" not in client_of().get("/api/menu").json["games"]
    assert "bare" not in client_of().get("/").text


def test_a_port_in_use_gets_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = cli("play", "--web", "--port", taken.getsockname()[1])
    assert (status, err.count("\n")) == (2, 1)
    assert "try another --port" in err


def test_the_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    status, _, err = cli("play", "--web")
    assert status == 2
    assert "web extra" in err


def test_a_policy_named_on_the_command_line_is_offered_by_its_file_name(tmp_path):
    path = str(save_random_policy(tmp_path / "mine.npz", guess_who_setup(), "guess-who"))
    client = client_of(settings={"opponent": path}, adviser=path, seed=0)
    assert str(tmp_path) not in client.get("/api/menu").text
    game = deal(client, "guess-who", opponent="mine.npz")
    assert client.post(f"{game}/hints", json={"agent": "mine.npz"}).status_code == 200
    assert client.post(f"{game}/hints", json={"agent": path}).status_code == 400


def test_a_hint_has_the_figures_of_advise(client):
    path = deal(client, "hangman", words="brown", length=5)
    turn = client.post(f"{path}/moves", json={"text": "e"}).json["turns"][-1]
    hint = client.post(f"{path}/hints", json={"agent": "candidates"}).json
    advice = guessgym.advise("hangman", "".join(turn["shown"]), missed=turn["misses"])
    assert (hint["label"], hint["fitting_count"]) == (advice.choice, advice.fitting_count)
    assert [(label, figures["chance"]) for _, label, figures in hint["moves"]] == [
        (move["move"], f"{move['chance']:.1%}") for move in advice.moves
    ]


def test_slow_hints_delay_nothing_and_give_up(client, monkeypatch):
    """`time.sleep` stands for an agent that would think for an hour."""
    slow, other = deal(client, "hangman"), deal(client, "hangman")
    result = hints._result
    monkeypatch.setattr(hints, "_JOBS", {})
    monkeypatch.setattr(hints, "MOST_AT_ONCE", 1)
    monkeypatch.setattr(hints, "_result", lambda key, *task: result(key, time.sleep, 3600))

    def hint(agent):
        return client.application.test_client().post(f"{slow}/hints", json={"agent": agent}).json

    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(hint, "minimax")
        wait_for(lambda: hints._JOBS)
        for path in (other, slow):
            assert client.get(path).status_code == 200
        assert client.post(f"{other}/moves", json={"text": "e"}).status_code == 200
        assert not waiting.done()

        # With no process free, the newest hint takes the place of the oldest.
        monkeypatch.setattr(hints, "_result", lambda key, *task: result(key, dict, {"label": "e"}))
        assert hint("candidates") == {"label": "e"}
        assert "minimax was stopped" in waiting.result()["error"]

    monkeypatch.setattr(hints, "_result", lambda key, *task: result(key, time.sleep, 3600))
    monkeypatch.setattr(hints, "SECONDS_WAITED", 0)
    monkeypatch.setattr(hints, "SECONDS_ALLOWED", 0.5)
    assert "bayes found no move in 0 seconds" in hint("bayes")["error"]
    wait_for(lambda: not hints._JOBS)


def test_an_opponent_that_cannot_solve_the_board_says_what_to_choose():
    client = client_of(settings={"board": "random:characters=80,traits=12"})
    asked = {"game": "guess-who", "choices": {"opponent": "equilibrium", "combine": 3}}
    assert "fewer traits a question" in client.post("/api/games", json=asked).json["error"]


def test_any_board_opposes_and_advises_on_a_users_own_board(tmp_path):
    client = client_of(settings={"board": str(board_file(tmp_path))}, seed=0)
    path = deal(client, "guess-who", opponent="any-board")
    while not (state := client.get(path).json)["over"]:
        hint = client.post(f"{path}/hints", json={"agent": "any-board"}).json
        assert client.post(f"{path}/moves", json={"action": hint["parts"]}).status_code == 200
    assert {turn["mine"] for turn in state["turns"]} == {True, False}


def test_the_equilibrium_host_favours_hard_words_and_the_optimum_gives_values():
    """Only "aaa" has no letter in common with the others, so the host holds it half the time."""
    words = ["aaa", "bcd", "bdc", "cbd", "cdb", "dbc"]
    lobby = Lobby(settings={"words": words, "lives": None}, seed=0)
    client = create_app(lobby).test_client()

    def share_of_aaa(host):
        games = [lobby.start("hangman", {"host": host}, {}) for _ in range(150)]
        return sum(lobby.find(key).turns[0].held == "aaa" for key in games) / len(games)

    assert share_of_aaa("plain") < 0.3 < share_of_aaa("equilibrium")
    hints_path = f"{deal(client, 'hangman')}/hints"
    assert client.post(hints_path, json={"agent": "equilibrium"}).json["label"] in "abcd"
    moves = client.post(hints_path, json={"agent": "optimal"}).json["moves"]
    values = {label: figures["value"] for _, label, figures in moves}
    assert (values["a"], values["b"]) == ("-0.833", "-0.167")


def test_the_equilibrium_host_is_solved_for_one_length_and_hints_keep_to_its_words():
    """No guess misses on "abb", so the host has no use for it."""
    words = ["ab", "ba", "cd", "aaa", "bbb", "abb", "wxyz", "zyxw"]
    lobby = Lobby(settings={"words": words, "word_weights": "equilibrium"}, seed=0)
    assert lobby.pages["hangman"].sample.engine.setup.weights is None
    client = create_app(lobby).test_client()
    path = deal(client, "hangman", length=3)
    weights = lobby.find(path.rpartition("/")[2]).engine.draw.weights.by_word
    assert [weights[word] for word in ("ab", "ba", "cd", "abb")] == [1, 1, 1, 0]
    hint = client.post(f"{path}/hints", json={"agent": "candidates"}).json
    assert (hint["fitting"], hint["fitting_count"]) == (["aaa", "bbb"], 2)
    dealt = [lobby.find(lobby.start("hangman", {}, {})).turns[0].held for _ in range(40)]
    assert set(map(len, dealt)) == {2, 3, 4}
    assert "abb" not in dealt


def test_a_search_for_a_new_game_ends_once_its_browser_has_gone(monkeypatch):
    def search_for_ever(*arguments):
        with searching("a host") as report:
            while True:
                report(0, 1)
                time.sleep(0.01)

    monkeypatch.setattr("guessgym.envs.progress._QUIET_SECONDS", 0)
    monkeypatch.setattr(Lobby, "start", search_for_ever)
    gone = {"waitress.client_disconnected": lambda: True}
    response = client_of().post("/api/games", json={"game": "hangman"}, environ_overrides=gone)
    assert "cancelled" in response.json["error"]


def test_the_page_spells_out_no_slur():
    lobby = Lobby(settings={"words": ["coon", "moon"], "lives": 2}, seed=0)
    client = create_app(lobby).test_client()
    path = deal(client, CHEATER, {"ghost": True})
    lobby.find(path.rpartition("/")[2]).start({"word": "coon"})
    sent = [client.get(path).json, client.post(f"{path}/hints", json={"agent": "unigram"}).json]
    sent += [client.post(f"{path}/moves", json={"text": letter}).json for letter in "oncm"]
    assert (sent[1]["fitting"], sent[1]["fitting_count"]) == (["moon"], 2)
    assert words_in(sent[-1], "given_up") == ["c***"]
    assert "coon" not in "".join(filter(str.isalpha, str(sent)))
