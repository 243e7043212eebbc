"""Hangman, fair and cheating."""

from typing import Any

from ..errors import require_extra

__all__ = ["aec_env"]


def aec_env(**arguments: Any) -> Any:
    """The two-player PettingZoo form of AdversarialHangman-v0, in which player_1 is the host."""
    require_extra("multiagent", "pettingzoo")
    from pettingzoo.utils import OrderEnforcingWrapper

    from .aec import HangmanAECEnv

    return OrderEnforcingWrapper(HangmanAECEnv(**arguments))
