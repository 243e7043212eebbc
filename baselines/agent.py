"""The bases of our agents, and the one baseline that every game has."""

from ..envs.core.agent import Agent, RandomAgent
from ..envs.core.engine import AnySetup

__all__ = ["Agent", "RandomAgent", "Uniform"]


class Uniform(RandomAgent[AnySetup]):
    """Any allowed action, all as likely."""
