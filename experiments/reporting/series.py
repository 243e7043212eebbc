"""One agent's episodes at one point of a grid, arranged so that intervals come out right."""

import numpy as np

from ...baselines.scoring import Figure
from ...envs.arrays import Array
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
        self.policies = len(self._played)
        self._splits = len(self._played[0])
        cell = row.flat()[0]
        self._exhaustive = cell.episodes is None
        self._seeded = len(self._played[0][0]) > 1 and any(a.follows_seed for a in cell.attached)
        unseen = point.scoring.unseen
        one_game = len(point.scoring.alike_cases()) == 1
        whole = not cell.stochastic and (one_game or (self._exhaustive and not unseen))
        self._drawn = self._splits > 1 or not whole
        self._columns = "splits" if self._splits > 1 else "words" if unseen else "episodes"

    @property
    def episodes(self) -> int:
        return sum(len(played.won) for played in self.cells)

    @property
    def basis(self) -> str:
        """What the intervals cover; empty where the figures are exact."""
        columns = "episodes" if self._splits == 1 and not self._exhaustive else self._columns
        return " and ".join(
            ["training seeds"] * (self.policies > 1 or self._seeded) + [columns] * self._drawn
        )

    def has(self, figure: Figure) -> bool:
        return figure.group is None or any(figure.group in played.groups for played in self.cells)

    def sample(self, figure: Figure) -> Sample:
        rows, episodes = [], 0
        for policy in self._played:
            splits = [self._pooled(seeds, figure) for seeds in policy]
            episodes = sum(map(len, splits))
            means = (values.mean() for values in splits if len(values))
            rows.append(splits[0] if len(splits) == 1 else np.fromiter(means, np.float64))
        by_seed = zip(*(split for policy in self._played for split in policy), strict=True)
        pooled = (np.concatenate([self._pooled([p], figure) for p in seed]) for seed in by_seed)
        seed_means = (
            [float(values.mean()) for values in pooled if len(values)] if self._seeded else []
        )
        return Sample(np.array(rows), self._drawn, episodes, figure.most, seed_means)

    def _pooled(self, seeds: list[Played], figure: Figure) -> Array:
        parts = [figure.measure(played.won, played.scores) for played in seeds]
        if figure.group is not None:
            parts = [part[p.groups == figure.group] for part, p in zip(parts, seeds, strict=True)]
        # Another seed plays the same cases again, which adds no case to the sample.
        repeated = self._exhaustive and len(parts) > 1
        return np.asarray(np.mean(parts, axis=0) if repeated else np.concatenate(parts))
