"""Turns an agent's name, or the path of a saved policy, into an agent."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..baselines import guess_who, hangman
from ..baselines.agent import RandomAgent
from ..baselines.guess_who.best_response import NOT_AN_OPPONENT
from ..envs.errors import GuessGymError, quoted, unknown, whole_number
from ..envs.players import Player
from .engines import engines_of, game_of
from .paths import looks_like_a_path
from .registry import GUESS_WHO, Game
from .sb3_zip import is_zip, load_sb3_zip

AgentSource = str | os.PathLike[str]

PRETRAINED = "pretrained"


def baselines_of(game: Game) -> Mapping[str, Any]:
    return guess_who.AGENTS if game is GUESS_WHO else hangman.AGENTS


def agent_names(game: Game) -> list[str]:
    return [*baselines_of(game), PRETRAINED]


def make_agent(
    name: AgentSource, env: Any, seed: int | None = None, *, allow_pickle: bool = False
) -> Any:
    """The agent with this name, or the policy saved at this path, for a single or vector `env`.

    `seed` drives the random agents. A stable-baselines3 .zip runs code as it loads, so it
    needs `allow_pickle=True`.
    """
    games = engines_of(env)[0]
    opponent = getattr(games, "opponent", None)
    return build_agent(name, game_of(games), games.setup, seed, opponent, allow_pickle=allow_pickle)


def build_agent(
    name: AgentSource,
    game: Game,
    setup: Any,
    seed: int | None = None,
    opponent: Player | None = None,
    *,
    as_opponent: bool = False,
    allow_pickle: bool = False,
) -> Any:
    if not isinstance(name, str | os.PathLike):
        raise GuessGymError(f"an agent is given by its name or path, not {quoted(name)}")
    baselines = baselines_of(game)
    if not isinstance(name, str) or name not in baselines:
        return _load(name, game, setup, "opponent" if as_opponent else "agent", allow_pickle)
    kind = baselines[name]
    if kind is guess_who.BestResponse:
        if as_opponent:
            raise GuessGymError(NOT_AN_OPPONENT)
        return kind(setup, opponent)
    if issubclass(kind, RandomAgent):
        return kind(setup, None if seed is None else whole_number("seed", seed, 0))
    return kind(setup)


def _load(source: AgentSource, game: Game, setup: Any, role: str, allow_pickle: bool) -> Any:
    path = Path(source)
    if source != PRETRAINED and not looks_like_a_path(path):
        raise unknown(f"{game.name} {role}", str(source), agent_names(game))
    if allow_pickle and is_zip(path):
        return load_sb3_zip(path)
    from .policy_files import load_policy

    return load_policy(source, setup, game.name)
