"""A learning curve: a cell's games, played by each round of its agent's training."""

import io
import time
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from ...agents.loading.consent import Consent
from ...baselines.scoring import Scoring
from ...envs.errors import GuessGymError
from .cell_files import POINTS, Played, read_played
from .cells import Cell
from .entrants import Attached, Untrained


class Round(NamedTuple):
    """A player as it was part of the way through its training."""

    steps: int
    cpu_seconds: float | None
    """None for a user's checkpoint, which does not say."""
    entrant: Attached


class RoundScore(BaseModel):
    steps: int
    cpu_seconds: float | None
    figures: dict[str, float]


class CurveScores(BaseModel):
    """Only means are kept, so a curve takes about a kilobyte however many games it plays."""

    rounds: list[RoundScore]
    cost_seconds: float
    """The CPU time that the scoring took."""


@dataclass(frozen=True)
class Curve:
    cell: Cell
    training_seed: int | None
    """None for checkpoints whose path has no seed."""
    rounds: tuple[Round, ...] = ()
    """Empty until the agent is trained."""

    @property
    def key(self) -> str:
        return f"curve-{self.cell.key}"

    @property
    def title(self) -> str:
        return f"the learning curve of {self.cell.title}"

    @property
    def consent(self) -> Consent:
        return self.cell.consent

    @property
    def runs_code(self) -> bool:
        return self.cell.runs_code

    @property
    def revisions(self) -> dict[str, str]:
        return self.cell.revisions

    @property
    def trainings(self) -> tuple[str, ...]:
        return self.cell.trainings

    @property
    def own_trainings(self) -> tuple[str, ...]:
        """Those that its rounds come from, and not the rival's."""
        return self.cell.agent.trainings if isinstance(self.cell.agent, Untrained) else ()

    @property
    def attached(self) -> list[Attached]:
        return [*self.cell.attached, *(each.entrant for each in self.rounds)]

    def run(self) -> bytes:
        if not self.rounds:
            raise GuessGymError("its training did not finish")
        start = time.process_time()
        # Regret would cost many times the games, and a curve has no use for a replay.
        study = self.cell.study.model_copy(update={"regret": False})
        cell = replace(self.cell, study=study, replayed=False)
        scoring = cell.game.part("scoring")(cell.engine())
        rounds = []
        for steps, cpu_seconds, entrant in self.rounds:
            played = read_played(io.BytesIO(replace(cell, agent=entrant).run()))
            figures = _means(played, scoring)
            rounds.append(RoundScore(steps=steps, cpu_seconds=cpu_seconds, figures=figures))
        scores = CurveScores(rounds=rounds, cost_seconds=time.process_time() - start)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(POINTS, scores.model_dump_json())
        return content.getvalue()


def read_scores(path: Path) -> CurveScores:
    return CurveScores.model_validate_json(zipfile.Path(path, POINTS).read_bytes())


def _means(played: Played, scoring: Scoring) -> dict[str, float]:
    """Of each figure that has any games."""
    weights = np.ones(len(played.won)) if played.weights is None else played.weights
    means = {}
    for name, figure in scoring.figures().items():
        shares = weights if figure.group is None else weights * (played.groups == figure.group)
        if shares.any():
            values = figure.measure(played.won, played.scores)
            means[name] = float(np.average(values, weights=shares))
    return means
