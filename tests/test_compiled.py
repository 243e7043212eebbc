"""The cache of compiled kernels, on a small package that is edited between imports."""

import errno
import importlib
import sys

import pytest
from numba.core import caching

from guessgym.envs import compiled

SOURCES = {
    "__init__": "",
    "numbers": "STEP = 1\n",
    "sums": """
from guessgym.envs.compiled import kernel
from .numbers import STEP

@kernel
def total(start):
    return start + STEP + 100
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

    def run(self):
        """The kernel's result after a fresh import, and whether it had to be compiled."""
        for name in [name for name in sys.modules if name.startswith("edited")]:
            del sys.modules[name]
        sums = importlib.import_module("edited.sums")
        return sums.total(10), not sums.total.stats.cache_hits


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(caching.config, "CACHE_DIR", "")
    package = Package(tmp_path / "edited")
    monkeypatch.syspath_prepend(tmp_path)
    assert package.run() == (111, True)
    return package


def test_an_upgrade_that_changes_only_another_file_compiles_again(package, monkeypatch):
    assert package.run() == (111, False)
    package.edit("numbers", "STEP = 1", "STEP = 2")
    monkeypatch.setattr(compiled, "__version__", "99.0.0")
    assert package.run() == (112, True)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("bytes_left", [0, 99])
def test_a_damaged_file_is_replaced(package, pattern, bytes_left):
    (path,) = package.folder.glob(f"__pycache__/{pattern}")
    path.write_bytes(path.read_bytes()[:bytes_left])
    assert package.run() == (111, True)
    assert package.run() == (111, False)


def test_a_disk_that_fills_after_the_index_leaves_no_stale_code(package, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_save_data", full)
    package.edit("sums", "100", "2000")
    assert package.run() == package.run() == (2011, True)


def test_kernels_run_where_no_folder_is_writable(package, monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert package.run() == (111, True)
