"""A game by its name, or from the user's own file."""

import os
from pathlib import Path

from ...envs.core.spec import GAMES, GameSpec, find_game, register_game
from ...envs.errors import GuessGymError, quoted
from .code import forget_modules, load_code
from .reads import files_read
from .source import Source, kind_of

GAME_FILES: dict[str, set[Path]] = {}
"""By a game's name, the user's files that it was made from."""


def load_game(written: str) -> GameSpec:
    """In "FILE.py:NAME", the name is that of a `GameSpec`, which this registers."""
    if kind_of(written) != "code":
        return find_game(written)
    source = Source.of(written)
    path = Path(os.path.abspath(os.path.expanduser(source.path)))  # noqa: PTH100, PTH111
    # The file runs afresh, and its games take the place of those that it gave before.
    earlier = {n: GAMES.pop(n) for n, files in GAME_FILES.items() if path in files and n in GAMES}
    others = set(GAMES)
    try:
        with files_read() as files:
            game = load_code(source)
        if not isinstance(game, GameSpec):
            raise GuessGymError(f"{source} is {quoted(game)}, not a GameSpec")
        register_game(game)
        GAME_FILES.update({name: {path, *files} for name in GAMES.keys() - others})
    finally:
        GAMES.update(earlier | GAMES)
    # Classes that cannot be imported are pickled whole, and so reach workers without the file.
    forget_modules(source)
    return game
