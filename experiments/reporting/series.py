"""One agent's episodes at one point of a grid, arranged so that intervals come out right."""

import numpy as np

from ...baselines.scoring import Figure
from ...envs.arrays import Array, Floats
from ..intervals import Sample
from ..running.cell_files import Played, read_played
from ..running.folder import RunFolder
from ..running.plan import Point, Row


class Series:
    def __init__(self, point: Point, row: Row, folder: RunFolder) -> None:
        self._played = [
            [[read_played(folder.cell(cell.key)) for cell in split] for split in policy]
            for policy in row.cells
        ]
        self.cells = [played for policy in self._played for split in policy for played in split]
        self.policies, splits, cell = len(row.cells), len(row.cells[0]), row.flat()[0]
        scoring, self._exhaustive = point.scoring, point.study.episodes is None
        self._seeded = len(point.study.seeds) > 1 and any(a.follows_seed for a in cell.attached)
        levels = self.cells[0].levels
        # A single level shows nothing of how levels differ, so it counts as a fixed one.
        unseen = scoring.unseen and (levels is None or bool(np.ptp(levels)))
        self._by_level = unseen and levels is not None
        whole = len(scoring.alike_cases()) == 1 or (self._exhaustive and not unseen)
        self._drawn = splits > 1 or cell.stochastic or not whole
        named = self._by_level or (unseen and self._exhaustive)
        columns = "splits" if splits > 1 else scoring.sample_of if named else "episodes"
        seeds = self.policies > 1 or self._seeded
        self.basis = " and ".join(["training seeds"] * seeds + [columns] * self._drawn)
        """What the intervals cover; empty where the figures are exact."""

    def has(self, figure: Figure) -> bool:
        return figure.group is None or any(figure.group in played.groups for played in self.cells)

    def sample(self, figure: Figure, of: str = "scores") -> Sample:
        """`of` names the part of the cells that the figure gets as its scores."""

        def means(parts: list[tuple[Array, Floats | None]]) -> list[float]:
            return [float(np.average(values, weights=w)) for values, w in parts if len(values)]

        rows, seed_means = [], []
        for policy in self._played:
            splits = [self._pooled(seeds, figure, of) for seeds in policy]
            episodes = sum(len(values) for values, _ in splits)
            values, weights = splits[0] if len(splits) == 1 else (np.array(means(splits)), None)
            rows.append(values)
        by_seed = zip(*(split for policy in self._played for split in policy), strict=True)
        for cells in by_seed if self._seeded else ():
            if found := means([self._pooled([played], figure, of) for played in cells]):
                seed_means.append(float(np.mean(found)))
        return Sample(np.array(rows), self._drawn, episodes, figure.most, seed_means, weights)

    def _pooled(self, seeds: list[Played], figure: Figure, of: str) -> tuple[Array, Floats | None]:
        """A value for each case or level of one split, and their weights."""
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
