"""Where a solver's result for the words of one length is kept: in the package, or in the cache."""

import hashlib
import json
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

from ....envs.hangman.words import WordList
from ....envs.solver_cache import load_value, save_value

SHIPPED = Path(__file__).parent / "data"


class Record(NamedTuple):
    solver: str
    version: int
    length: int
    digest: str

    @classmethod
    def of(cls, solver: str, version: int, words: WordList, question: bytes = b"") -> Self:
        """`question` is all else that the result depends on."""
        digest = hashlib.sha256(f"{words.digest} {words.alphabet}".encode() + question).hexdigest()
        return cls(solver, version, int(words.lengths[0]), digest)

    @property
    def shipped_path(self) -> Path:
        return SHIPPED / self.solver / f"{self.length}-{self.digest[:24]}.json.xz"

    def load(self) -> Any:
        """None where nothing is kept."""
        if self.shipped_path.exists():
            return json.loads(lzma.decompress(self.shipped_path.read_bytes()))
        return load_value(self.solver, self.digest, self.version)

    def save(self, value: Any) -> None:
        save_value(self.solver, self.digest, value, self.version)

    def get(self, solve: Callable[[], Any]) -> Any:
        if (value := self.load()) is None:
            value = solve()
            self.save(value)
        return value

    def ship(self, value: Any) -> None:
        self.shipped_path.parent.mkdir(exist_ok=True)
        text = json.dumps(value, separators=(",", ":"))
        self.shipped_path.write_bytes(lzma.compress(text.encode()))
