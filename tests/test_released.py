"""What programs written against a release rely on. The records in `stored` are never remade."""

import hashlib
import inspect
import json
import pkgutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import guessgym

STORED = Path(__file__).with_name("stored")


def records(name):
    files = sorted(STORED.glob(f"*/{name}"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def transcript(env_id, arguments, agent, keys):
    """A digest of all that some seeded games show. A later release may add info keys."""
    env = gym.make(env_id, **arguments)
    player = guessgym.make_agent(agent, env, seed=1)
    shown = []
    for seed in range(8):
        observation, info = env.reset(seed=seed)
        shown.append(observation.tolist())
        over = False
        while not over:
            action, _ = player.predict(observation)
            observation, reward, terminated, truncated, info = env.step(action)
            told = [np.asarray(info.get(key)).tolist() for key in keys]
            shown.append([int(action), observation.tolist(), reward, terminated, truncated, told])
            over = terminated or truncated
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:16]


def parameters(target):
    found = inspect.signature(target).parameters.values()
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in found
        if p.name != "self"
    ]


def has_equilibrium(game):
    """Guess Who's mixes its moves, which it did not do when these were recorded."""
    players = game["agent"], game["arguments"].get("opponent")
    return "GuessWho" in game["id"] and "equilibrium" in players


GAMES = [game for game in records("games.jsonl") if not has_equilibrium(game)]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game["agent"])
def test_seeded_games_play_as_they_did(game):
    assert transcript(game["id"], game["arguments"], game["agent"], game["keys"]) == game["digest"]


PUBLIC = [name for name in records("names.jsonl") if name["path"].startswith("guessgym:")]


@pytest.mark.parametrize("name", PUBLIC, ids=lambda name: name["path"])
def test_a_public_name_takes_what_it_took(name):
    target = pkgutil.resolve_name(name["path"])
    now = parameters(target) if name["parameters"] else []
    positional = [p for p in name["parameters"] if p[1] == "POSITIONAL_OR_KEYWORD"]
    assert now[: len(positional)] == positional
    added = [p for p in now if p not in name["parameters"]]
    assert len(now) - len(added) == len(name["parameters"])
    assert all(default or kind.startswith("VAR") for _, kind, default in added)


@pytest.mark.parametrize("spec", records("env-specs.jsonl"), ids=lambda spec: spec["id"])
def test_a_saved_env_spec_makes_the_same_game(spec):
    saved = gym.make(gym.envs.registration.EnvSpec.from_json(json.dumps(spec)))
    assert np.array_equal(saved.reset(seed=3)[0], gym.make(spec["id"]).reset(seed=3)[0])
