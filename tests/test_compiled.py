"""The cache of compiled kernels, on a small package that is edited between imports."""

import errno
import importlib
import sys

import pytest
from numba.core import caching

SOURCES = {
    "__init__": "",
    "numbers": "STEP = 1\nFAR = 100\nUNUSED = 0\n",
    "helpers": """
from typing import NamedTuple
from guessgym.envs.compiled import kernel
from . import numbers

class Pair(NamedTuple):
    a: int; b: int

@kernel
def far():
    return 1 * numbers.FAR
""",
    "sums": """
from guessgym.envs.compiled import kernel
from .helpers import Pair, far
from .numbers import STEP

@kernel
def total(pair: Pair):
    return pair.a + STEP + far()
""",
}


class Package:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name, source in SOURCES.items():
            (folder / f"{name}.py").write_text(source)

    def edit(self, name, old, new):
        path = self.folder / f"{name}.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def files(self, pattern="*.nb?"):
        return sorted(self.folder.glob(f"__pycache__/{pattern}"))

    def run(self):
        """The kernel's result after a fresh import, and whether it had to be compiled."""
        for name in [name for name in sys.modules if name.startswith("edited")]:
            del sys.modules[name]
        sums = importlib.import_module("edited.sums")
        return sums.total(sums.Pair(a=10, b=20)), not sums.total.stats.cache_hits


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(caching.config, "CACHE_DIR", "")
    package = Package(tmp_path / "edited")
    monkeypatch.syspath_prepend(tmp_path)
    assert package.run() == (111, True)
    return package


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("numbers", "STEP = 1", "STEP = 2"), (112, True)),
        (("numbers", "FAR = 100", "FAR = 200"), (211, True)),
        (("helpers", "1 *", "3 *"), (311, True)),
        (("helpers", "a: int; b: int", "b: int; a: int"), (111, True)),
        (("numbers", "UNUSED = 0", "UNUSED = 1"), (111, False)),
        (("sums", "@kernel", "# A remark.\n@kernel"), (111, False)),
    ],
)
def test_only_what_a_kernel_depends_on_compiles_it_again(package, edit, expected):
    before = package.files()
    package.edit(*edit)
    assert package.run() == expected
    assert package.run() == (expected[0], False)
    assert package.files() == before


def zeroed(content):
    middle = len(content) // 4
    return content[:middle] + bytes(512) + content[middle + 512 :]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:99], zeroed])
def test_a_damaged_file_is_replaced(package, pattern, damage):
    for path in package.files(pattern):
        path.write_bytes(damage(path.read_bytes()))
    assert package.run() == (111, True)
    assert package.run() == (111, False)


def test_a_disk_that_fills_after_the_index_leaves_no_stale_code(package, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_save_data", full)
    package.edit("numbers", "STEP = 1", "STEP = 2")
    assert package.run() == package.run() == (112, True)


def test_the_files_of_a_kernel_that_is_gone_are_removed(package):
    count = len(package.files())
    package.edit("helpers", "def far", "def distant")
    package.edit("sums", "far", "distant")
    assert package.run() == (111, True)
    assert len(package.files()) == count == 4


@pytest.mark.parametrize("name", ["FunctionCache", "IndexDataCacheFile"])
def test_kernels_run_without_numbas_private_classes(package, monkeypatch, name):
    monkeypatch.delattr(caching, name)
    monkeypatch.delitem(sys.modules, "guessgym.envs.kernel_cache")
    package.edit("numbers", "STEP = 1", "STEP = 2")
    assert package.run() == (112, True)
