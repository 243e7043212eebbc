"""The .npz that holds a policy. Reading one runs no code and takes bounded memory."""

import io
import json
import lzma
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...envs.arrays import Array, Bits
from ...envs.errors import GuessGymError
from ...envs.readers.text import read_bytes
from ...envs.storage import write_atomically
from ..config_files import validated
from .metadata import Metadata

MOST_BYTES = 256 * 2**20
_MOST_ARRAYS = 2000
_ZIP_MARK = b"PK\x03\x04"
# What zipfile, its decompressors and NumPy's header parser raise on damaged bytes.
DAMAGE = (
    EOFError,
    MemoryError,
    OSError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    ValueError,
    lzma.LZMAError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


class SavedPolicy(NamedTuple):
    metadata: Metadata
    weights: dict[str, Array]
    seen: Bits
    """The fingerprints of the words that it trained on."""


def write_policy(path: Path, policy: SavedPolicy) -> None:
    arrays: dict[str, Any] = {
        "metadata": np.array(policy.metadata.model_dump_json()),
        "seen": np.unique(policy.seen),
        **policy.weights,
    }
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    write_atomically(path, content.getvalue())


def read_policy(path: Path) -> SavedPolicy:
    arrays = _read_arrays(path)
    text = arrays.pop("metadata")
    try:
        content = json.loads(text.item()) if text.dtype.kind == "U" else None
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != "guessgym-policy":
        raise _foreign(path)
    metadata = validated(Metadata, content, str(path))
    seen = arrays.pop("seen", None)
    if seen is None or seen.dtype != np.uint64 or seen.ndim != 1:
        raise GuessGymError(f"{path} is damaged: its record of training words is missing")
    if not all(array.dtype.kind == "f" and np.isfinite(array).all() for array in arrays.values()):
        raise GuessGymError(f"{path} is damaged: its weights are not all finite numbers")
    return SavedPolicy(metadata, arrays, seen)


def _read_arrays(path: Path) -> dict[str, Array]:
    content = read_bytes(path, MOST_BYTES)
    if not _ZIP_MARK.startswith(content[: len(_ZIP_MARK)]):
        raise _foreign(path)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_contents(path, archive)
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(
                    io.BytesIO(_unpacked(archive, name)), allow_pickle=False
                )
                for name in archive.namelist()
            }
    except GuessGymError:
        raise
    except DAMAGE:
        raise GuessGymError(f"{path} is cut short or damaged; copy it again") from None


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def _check_contents(path: Path, archive: zipfile.ZipFile) -> None:
    names = archive.namelist()
    if "policy.pth" in names:
        raise GuessGymError(
            f"{path} is a stable-baselines3 .zip, which runs code as it loads; if you trust it, "
            "keep the name ending in .zip and pass --allow-pickle or allow_pickle=True"
        )
    if "metadata.npy" not in names or len(names) > _MOST_ARRAYS:
        raise _foreign(path)
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise GuessGymError(f"{path} unpacks to more than the limit of {MOST_BYTES // 2**20} MB")


def _foreign(path: Path) -> GuessGymError:
    return GuessGymError(f"{path} is not a guessgym policy file")
