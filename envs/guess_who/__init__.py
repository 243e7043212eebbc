"""Guess Who."""

from typing import Any

from ..errors import require_extra
from .board import Board
from .board_sources import load_board
from .random_boards import random_board

__all__ = ["Board", "aec_env", "load_board", "random_board"]


def aec_env(**arguments: Any) -> Any:
    """The two-player PettingZoo form. It takes the arguments of GuessWho-v0 but `opponent`."""
    require_extra("multiagent", "pettingzoo")
    from pettingzoo.utils import OrderEnforcingWrapper

    from .aec import GuessWhoAECEnv

    return OrderEnforcingWrapper(GuessWhoAECEnv(**arguments))
