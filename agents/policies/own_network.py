"""A user's own torch module as the network. Its source travels in the policy's file."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from ...envs.errors import GuessGymError, quoted, require_extra
from ..loading.code import run_code
from ..loading.consent import consenting, require_consent
from ..loading.reads import files_read
from ..loading.source import Source


@dataclass(eq=False)
class OwnNetwork:
    sees_only_counts: ClassVar[bool] = False

    kind: str
    """ "FILE.py:NAME", where the file is one of `code`."""
    setup: Any
    width: int
    depth: int
    code: dict[str, str]
    """The Python files, by their paths from the folder of the first."""

    def __post_init__(self) -> None:
        require_consent(f"runs the network {quoted(self.kind)}")

    @classmethod
    def read(cls, source: Source, setup: Any, width: int, depth: int) -> Self:
        with files_read() as files:
            run_code(source, setup, width=width, depth=depth)
        first = Path(source.path).expanduser()
        folder = first.parent.resolve()
        code = {
            path.relative_to(folder).as_posix(): path.read_text("utf-8-sig")
            for path in sorted(file.parent.resolve() / file.name for file in {first, *files})
            if path.suffix == ".py" and path.is_relative_to(folder)
        }
        return cls(str(source.at(first.name)), setup, width, depth, code)

    def module(self) -> Any:
        require_extra("train", "torch")
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve()
            for name, text in self.code.items():
                if not (path := (folder / name).resolve()).is_relative_to(folder):
                    raise GuessGymError(f"the network's file {quoted(name)} is outside its folder")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, "utf-8")
            source = Source.of(folder / Path(self.kind).name)
            # It was made with consent, or else unpickled, as when a user loads their own model.
            with consenting(code=True):
                return run_code(source, self.setup, width=self.width, depth=self.depth)
