"""A player, wrapper, network or game as the user wrote it, read into one value."""

import os
from pathlib import Path
from typing import Literal, NamedTuple, Self

from ...envs.errors import GuessGymError, quoted

AgentSource = str | os.PathLike[str]


class Source(NamedTuple):
    kind: Literal["name", "file", "model", "code"]
    """A "model" is a stable-baselines3 .zip, and "code" is FILE.py:NAME."""
    path: str
    """Of a name, the name: it may yet turn out to be a file without a suffix."""
    attribute: str = ""

    @classmethod
    def of(cls, written: object) -> Self:
        if isinstance(written, cls):
            return written
        if not isinstance(written, str | os.PathLike):
            raise GuessGymError(f"expected a name or a path, not {quoted(written)}")
        text = os.fspath(written)
        file, _, attribute = text.rpartition(":")
        if file.endswith(".py") and attribute.isidentifier():
            return cls("code", file, attribute)
        if Path(text).suffix == ".zip":
            return cls("model", text)
        is_bare = isinstance(written, str) and not Path(text).suffix and len(Path(text).parts) < 2
        return cls("name" if is_bare else "file", text)

    def at(self, path: AgentSource) -> Self:
        """The same thing in a file that lies elsewhere."""
        return self._replace(path=os.fspath(path))

    def __str__(self) -> str:
        return f"{self.path}:{self.attribute}" if self.attribute else self.path


def kind_of(value: object) -> str | None:
    """None for an object, such as a player that is already made."""
    return Source.of(value).kind if isinstance(value, str | os.PathLike) else None
