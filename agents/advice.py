"""Advice for a person in the middle of a game elsewhere."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from ..baselines.advice import Advice
from ..envs.core.players import Actor
from ..envs.core.spec import find_game
from ..envs.errors import whole_number
from .loading.players import build_agent

__all__ = ["advise"]


def advise(
    game: str, position: str | None = None, *, agent: Any = None, seed: int = 0, **arguments: Any
) -> Advice:
    """Rank the moves of a position, list what still fits, and ask an agent for its move.

    `advise("hangman", "_a__a_", missed="e,t")`, or `advise("guess-who", yes="hat", no="glasses")`.
    Other arguments are the environment's, such as `words` and `board`. `agent` is a name, a path
    or anything with `predict`, and `seed` drives a random one.
    """
    spec, generator = find_game(game), np.random.default_rng(whole_number("seed", seed, 0))
    read: tuple[Any, Any, Advice] = spec.part("advice")(spec, position, **arguments)
    engine, observation, advice = read
    agent, name = advice.agent if agent is None else agent, type(agent).__name__
    if isinstance(agent, str | os.PathLike):
        name, agent = str(agent), build_agent(agent, spec, engine.setup, seed, engine.other_side())
    actor, choice = Actor(agent, engine.setup, "agent"), None
    if advice.moves:
        action = actor.act(observation[None], lambda: generator.random(1), np.arange(1))[0]
        choice = engine.setup.action_labels[action]
    return replace(advice, agent=name, choice=choice)
