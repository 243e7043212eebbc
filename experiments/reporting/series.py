"""One agent's episodes at one point of a grid, arranged so that intervals come out right."""

from statistics import fmean
from typing import Any

import numpy as np

from ...baselines.scoring import Figure
from ...envs.arrays import Array, Floats
from ..intervals import Sample
from ..running.cell_files import read_played
from ..running.folder import RunFolder
from ..running.schedule import AgentRow, Point


class Series:
    def __init__(self, point: Point, row: AgentRow, folder: RunFolder) -> None:
        self.cells = [read_played(folder.cell(cell.key)) for cell in row.cells]
        scoring, study, cell = point.scoring, point.study, row.cells[0]
        self.policies, splits = row.cells[-1].policy + 1, len(study.splits())
        self._numbers = np.arange(len(self.cells)).reshape(self.policies, splits, -1)
        self._exhaustive = study.episodes is None
        self._seeded = len(study.seeds) > 1 and any(side.follows_seed for side in cell.attached)
        levels = self.cells[0].levels
        # A single level shows nothing of how levels differ, so it counts as a fixed one.
        unseen = scoring.unseen and (levels is None or bool(np.ptp(levels)))
        self._by_level = unseen and levels is not None
        all_cases = len(scoring.alike_cases()) == 1 or (self._exhaustive and not unseen)
        self._drawn = splits > 1 or cell.stochastic or not all_cases
        named = self._by_level or (unseen and self._exhaustive)
        columns = "splits" if splits > 1 else scoring.sample_of if named else "episodes"
        seeds = self.policies > 1 or self._seeded
        self.basis = " and ".join(["training seeds"] * seeds + [columns] * self._drawn)
        """What the intervals cover; empty where the figures are exact."""

    def has(self, figure: Figure) -> bool:
        return figure.group is None or any(figure.group in played.groups for played in self.cells)

    def sample(self, figure: Figure, of: str = "scores") -> Sample:
        """`of` names the part of the cells that the figure gets as its scores."""

        def means(groups: Array) -> list[float]:
            parts = (self._pooled(numbers, figure, of) for numbers in groups)
            return [float(np.average(values, weights=w)) for values, w in parts if len(values)]

        splits = [self._pooled(numbers, figure, of) for numbers in self._numbers[0]]
        episodes, (first, weights) = sum(len(values) for values, _ in splits), splits[0]
        rows: list[Any] = [first, *(self._pooled(p[0], figure, of)[0] for p in self._numbers[1:])]
        if len(splits) > 1:
            rows, weights = list(map(means, self._numbers)), None
        by_seed = (means(cells.reshape(-1, 1)) for cells in self._numbers.T) if self._seeded else ()
        seed_means = list(map(fmean, filter(None, by_seed)))
        return Sample(np.array(rows), self._drawn, episodes, figure.most, seed_means, weights)

    def _pooled(self, numbers: Array, figure: Figure, of: str) -> tuple[Array, Floats | None]:
        """A value for each case or level of these cells of one split, and their weights."""
        seeds = [self.cells[number] for number in numbers]
        parts = [figure.measure(played.won, getattr(played, of)) for played in seeds]
        if self._exhaustive and len(seeds) > 1:
            # Another seed plays the same cases again, which adds no case to the sample.
            seeds, parts = seeds[:1], [np.mean(parts, axis=0)]
        groups = np.concatenate([played.groups for played in seeds])
        kept = slice(None) if figure.group is None else groups == figure.group
        values, weights = np.concatenate(parts)[kept], seeds[0].weights
        weights = None if weights is None else weights[kept]
        if self._by_level:
            named = np.concatenate([np.asarray(played.levels) for played in seeds])
            found, levels = np.unique(named[kept], return_inverse=True)
            if len(found) < len(values):
                totals = np.bincount(levels, values if weights is None else values * weights)
                weights = np.bincount(levels, weights).astype(np.float64)
                values = totals / weights
        return values, weights
