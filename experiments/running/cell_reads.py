"""What a cell read of the user's files. It is saved with the cell, and checked before any reuse."""

import io
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from ...agents.loading.reads import Reads
from .attachments import is_copy
from .entrants import Attached
from .inputs import Inputs

_PART = "reads.json"


class CellReads(BaseModel):
    """Paths are relative to the config, where they lie beside it."""

    digests: dict[str, str]
    """Of each file, and of the names in each folder that was listed. Empty for a missing file."""
    written: list[str]

    @classmethod
    def of(cls, seen: Reads, sides: Iterable[Attached], inputs: Inputs) -> Self:
        """What was seen, and the attached files, which a compiled library may read unseen."""
        digests = dict(seen.digests)
        for side in sides:
            for file in side.loose_files:
                if Path(file.path) not in seen.written:
                    digests.setdefault(Path(file.path), file.digest)
            digests |= {Path(file.path): file.digest for file in side.files}
        kept = [path for path in digests if not is_copy(path) and not inputs.is_output(path)]
        written = [path for path in seen.written if not is_copy(path)]
        return cls(
            digests={inputs.relative(path): digests[path] for path in sorted(kept)},
            written=sorted(map(inputs.relative, written)),
        )

    @classmethod
    def saved_in(cls, cell: Path) -> Self | None:
        """None in a cell that ran no code of the user's, or that was played before version 4."""
        with zipfile.ZipFile(cell) as archive:
            is_there = _PART in archive.namelist()
            return cls.model_validate_json(archive.read(_PART)) if is_there else None

    def added_to(self, cell: bytes) -> bytes:
        content = io.BytesIO(cell)
        with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(_PART, self.model_dump_json())
        return content.getvalue()
