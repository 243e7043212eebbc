"""Players that use chance, in the commands that serve a person or write training data."""

import json

import pytest

import guessgym
from guessgym.app.web.lobby import Lobby
from guessgym.games import GUESS_WHO

BOARD = "random:characters=8,traits=6"


class Undecided(guessgym.Agent):
    """Asks the first question that is left, unless it samples."""

    def choose(self, observations):
        return self.setup.allowed(observations).argmax(axis=1)

    def chances(self, observations):
        allowed = self.setup.allowed(observations)
        return allowed / allowed.sum(axis=1, keepdims=True)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(GUESS_WHO.added_agents, "undecided", Undecided)


@pytest.mark.parametrize("flags", [[], ["--sample"]])
def test_an_agent_plays_by_its_chances_only_when_asked(cli, tmp_path, flags):
    def outputs(*command):
        return [cli(*command, "--seed", seed, *flags).out for seed in range(6)]

    advised = outputs("advise", "guess-who", "--agent", "undecided")
    watched = outputs("play", "guess-who", "--watch", "undecided", "--set", "opponent=none")
    opposed = outputs("play", "guess-who", "--watch", "greedy", "--set", "opponent=undecided")
    out = tmp_path / "chats.jsonl"
    cli("export", "guess-who", "undecided", "--episodes", 6, "--out", out, *flags)
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    openings = [
        set(advised),
        {text.split("undecided: ")[1].split("?")[0] for text in watched},
        {text.split("Opponent: ")[1].split("?")[0] for text in opposed},
        {row["messages"][1]["content"] for row in rows if row["turn"] == 0},
    ]
    assert [len(different) > 1 for different in openings] == [bool(flags)] * 4


@pytest.mark.parametrize("sample", [False, True])
def test_the_pages_opponent_samples_when_asked(sample):
    lobby = Lobby(settings={"board": BOARD}, seed=0, sample=sample)
    openings = set()
    for _ in range(12):
        session = lobby.find(lobby.start("guess-who", {"opponent": "undecided"}, {}))
        openings |= {turn.action for turn in session.turns}
    assert (len(openings) > 1) == sample


def test_the_equilibrium_mixes_unasked_as_opponent_adviser_and_teacher(cli, tmp_path):
    lobby = Lobby(settings={"board": BOARD}, seed=0)
    games = [lobby.start("guess-who", {"opponent": "equilibrium"}, {}) for _ in range(40)]
    opposed = {turn.action for key in games for turn in lobby.find(key).turns}
    advised = {
        guessgym.advise("guess-who", board=BOARD, agent="equilibrium", seed=seed).choice
        for seed in range(20)
    }
    out = tmp_path / "chats.jsonl"
    settings = ["--set", f"board={BOARD}", "--set", "opponent=none"]
    cli("export", "guess-who", "equilibrium", "--episodes", 40, "--out", out, *settings)
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    exported = {row["messages"][1]["content"] for row in rows if row["turn"] == 0}
    assert min(map(len, [opposed, advised, exported])) > 1
