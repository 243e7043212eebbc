import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Two test processes share the cores, so torch and BLAS get a thread each.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["GUESSGYM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def outside_data():
    """Third-party files kept beside the checkout; tests that need them skip without."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no third-party data beside the checkout")
    return folder


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""
    from guessgym.app.cli import main

    def run(*arguments):
        try:
            main([str(argument) for argument in arguments])
            status = 0
        except SystemExit as stop:
            status = stop.code or 0
        return Finished(status, *capsys.readouterr())

    return run
