"""Loads a saved policy, or one that ships with guessgym. Neither needs torch."""

import os
from pathlib import Path

from .lookup import PRETRAINED
from .policies.archive import SavedPolicy, read_policy
from .policies.network import AnySetup
from .policies.policy import Policy
from .registry import find_game

_SHIPPED = Path(__file__).with_name("data")


def load_policy(source: str | os.PathLike[str], setup: AnySetup, game: str) -> Policy:
    """`source` is a path, or "pretrained" for the policy that ships for `game`."""
    return Policy(setup, read_source(source, game), str(source))


def read_source(source: str | os.PathLike[str], game: str) -> SavedPolicy:
    shipped = source == PRETRAINED
    return read_policy(_SHIPPED / f"{find_game(game).name}.npz" if shipped else Path(source))
