"""Advice for a person in the middle of a game elsewhere."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..baselines.advice import Advice
from ..envs.arrays import Array
from ..envs.core.players import Actor, bare, playing
from ..envs.core.spec import find_game
from ..envs.errors import GuessGymError, whole_number
from .players import build_agent

__all__ = ["advise"]


def advise(
    game: str,
    position: str | None = None,
    *,
    agent: Any = None,
    seed: int = 0,
    deterministic: bool | None = None,
    **arguments: Any,
) -> Advice:
    """Rank the moves of a position, list what still fits, and ask an agent for its move.

    `advise("hangman", "_a__a_", missed="e,t")`, or `advise("guess-who", yes="hat", no="glasses")`.
    Other arguments are the environment's, such as `words` and `board`. `agent` is a name, a path
    or anything with `predict`. With `deterministic=False` it plays by its chances, and `seed`
    drives those.
    """
    spec = find_game(game)
    generator = np.random.default_rng(whole_number("seed", seed, 0))
    read: tuple[Any, Any, Advice] = spec.part("advice")(spec, position, **arguments)
    engine, observation, advice = read
    agent = advice.agent if agent is None else agent
    name = type(agent).__name__
    if isinstance(agent, str | os.PathLike):
        name = str(agent)
        agent = build_agent(agent, spec, engine.setup, seed, engine.other_side())
    actor = Actor(playing(agent, deterministic), engine.setup, "agent")
    advice = replace(advice, agent=name, played=spec.caption(engine.arguments))
    if not advice.moves:
        return advice
    action = actor.act(observation[None], lambda: generator.random(1), np.arange(1))[0]
    advice = replace(advice, choice=engine.setup.action_labels[action])
    return with_values(advice, engine, observation, agent)


def with_values(advice: Advice, engine: Any, observation: Array, agent: Any) -> Advice:
    """Where the agent is the game's optimum: each move's expected reward, with best play after."""
    game = engine.game
    strongest = game.part("scoring")(engine).references()[:1]
    optimal = any(type(bare(agent)) is game.baselines().get(name) for name in strongest)
    # A race's values would depend on what advice is not told, such as one's own secret.
    if optimal and engine.opponent is None:
        with suppress(GuessGymError):  # No optimum is known here.
            values, exact = game.solver_for(engine).values(observation[None])
            moves = [move | {"value": float(values[0, move["action"]])} for move in advice.moves]
            return replace(advice, moves=moves, exact=bool(exact[0]))
    return advice
