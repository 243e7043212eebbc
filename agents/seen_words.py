"""Tells whether an agent trained on the words that it is about to be tested on."""

from typing import Any

from ..baselines.agent import Agent
from ..envs.hangman.setup import HangmanSetup


def seen_test_words(agent: Any, setup: object) -> int:
    """How many of the test words in play it trained on; 0 where that cannot be told."""
    if not isinstance(setup, HangmanSetup) or setup.split != "test":
        return 0
    if hasattr(agent, "count_seen"):
        return int(agent.count_seen(setup.pool))
    pools = {own.pool for own in _training_setups(agent) if isinstance(own, HangmanSetup)}
    if isinstance(agent, Agent) and isinstance(agent.setup, HangmanSetup):
        pools.add(agent.setup.known)
    return sum(any(word in pool.rows for pool in pools) for word in setup.pool.words)


def _training_setups(model: Any) -> list[object]:
    """Those of the environment that a stable-baselines3 model holds."""
    try:
        env = model.get_env()
        return list(env.get_attr("setup")) if env.has_attr("setup") else []
    except (AttributeError, EOFError, OSError):  # No model, no environment, or closed workers.
        return []
