"""One agent's episodes at one point of a grid, arranged so that intervals come out right."""

import zlib
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ...baselines.scoring import Figure
from ...envs.arrays import Array, Floats
from ..intervals import FEWEST_GAMES, Sample, by_unit
from ..running.cell_files import read_cases, read_played
from ..running.folder import RunFolder
from ..running.schedule import AgentRow, Point


class _Pooled(NamedTuple):
    """Some cells of one split, as a value for each unit."""

    values: Array
    weights: Floats | None
    episodes: int


class Series:
    def __init__(self, point: Point, row: AgentRow, folder: RunFolder) -> None:
        paths = [folder.cell(cell.key) for cell in row.cells]
        self.cells = list(map(read_played, paths))
        scoring, study, cell = point.scoring, point.study, row.cells[0]
        self.policies, splits = row.cells[-1].policy + 1, len(study.splits())
        self._numbers = np.arange(len(self.cells)).reshape(self.policies, splits, -1)
        self._exhaustive = study.episodes is None
        self._seeded = len(study.seeds) > 1 and any(side.follows_seed for side in cell.attached)
        self._all_weights = scoring.all_weights()
        levels = self.cells[0].levels
        # A single level shows nothing of how levels differ, so it counts as a fixed one.
        unseen = scoring.unseen and (levels is None or bool(np.ptp(levels)))
        self._by_level = unseen and levels is not None
        self._units: list[Array] = []
        """For each cell, the word or board of each game, where several games can share one."""
        if self._by_level:
            self._units = [np.asarray(played.levels) for played in self.cells]
        elif unseen and not self._exhaustive:
            self._units = list(map(_numbered_cases, paths))
        all_cases = len(scoring.alike_cases()) == 1 or (self._exhaustive and not unseen)
        # A policy may sample by its own metadata, which only the played cell knows.
        by_chance = cell.stochastic or any(played.facts.by_chance for played in self.cells)
        self._drawn = splits > 1 or by_chance or not all_cases
        covered = ["training seeds"] if self.policies > 1 or self._seeded else []
        if splits > 1:
            covered.append("splits")
        elif self._drawn:
            covered.append(scoring.sample_of if unseen else "episodes")
        self.basis = " and ".join(covered)
        """What the intervals cover; empty where the figures are exact."""

    def has(self, figure: Figure) -> bool:
        return figure.group is None or any(figure.group in played.groups for played in self.cells)

    def sample(self, figure: Figure, of: str = "scores") -> Sample:
        """`of` names the part of the cells that the figure gets as its scores."""
        splits = [self._pooled(numbers, figure, of) for numbers in self._numbers[0]]
        episodes = sum(split.episodes for split in splits)
        seed_means = self._seed_means(figure, of) if self._seeded else []
        if len(splits) > 1:
            means = np.array([self._means(policy, figure, of) for policy in self._numbers])
            return Sample(means, True, episodes, figure.most, seed_means, averaged=True)
        first = splits[0]
        others = (self._pooled(policy[0], figure, of).values for policy in self._numbers[1:])
        return Sample(
            np.array([first.values, *others]),
            self._drawn,
            episodes,
            figure.most,
            seed_means,
            first.weights,
            averaged=self._by_level and episodes >= FEWEST_GAMES * len(first.values),
            all_weights=self._all_weights,
        )

    def _seed_means(self, figure: Figure, of: str) -> list[float]:
        by_seed = (self._means(cells.reshape(-1, 1), figure, of) for cells in self._numbers.T)
        return [fmean(means) for means in by_seed if means]

    def _means(self, rows: Array, figure: Figure, of: str) -> list[float]:
        """Of each row of cells that has the figure."""
        parts = (self._pooled(numbers, figure, of) for numbers in rows)
        return [float(np.average(p.values, weights=p.weights)) for p in parts if p.episodes]

    def _pooled(self, numbers: Array, figure: Figure, of: str) -> _Pooled:
        parts = [figure.measure(self.cells[n].won, getattr(self.cells[n], of)) for n in numbers]
        if self._exhaustive and len(numbers) > 1:
            # Another seed plays the same cases again, which adds no case to the sample.
            numbers, parts = numbers[:1], [np.mean(parts, axis=0)]
        groups = np.concatenate([self.cells[number].groups for number in numbers])
        kept = slice(None) if figure.group is None else groups == figure.group
        values, weights = np.concatenate(parts)[kept], self.cells[numbers[0]].weights
        weights = None if weights is None else weights[kept]
        if not self._units:
            return _Pooled(values, weights, len(values))
        units = np.concatenate([self._units[number] for number in numbers])
        return _Pooled(*by_unit(values, weights, units[kept]), len(values))


def _numbered_cases(path: Path) -> Array:
    """Checksums, since the names of ten million games would not fit in memory."""
    cases = (case for batch in read_cases(path) for case in batch)
    return np.fromiter((zlib.crc32(case.encode()) for case in cases), np.uint32)
