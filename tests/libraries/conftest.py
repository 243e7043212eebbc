import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def gains(capsys):
    """Runs an example; gives by how many mistakes each of its players is ahead of `random`."""

    def run(name):
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        lines = capsys.readouterr().out.splitlines()
        rows = (line.split(": ") for line in lines if line.endswith(" mistakes"))
        mistakes = {player: float(score.split()[0]) for player, score in rows}
        random = mistakes.pop("random")
        return {player: random - score for player, score in mistakes.items()}

    return run
