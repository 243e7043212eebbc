"""One agent's episodes at one point of a grid, arranged so that intervals come out right."""

from collections.abc import Callable

import numpy as np

from ...agents.registry import GUESS_WHO
from ...envs.arrays import Array
from ..intervals import Sample
from ..running.cell_files import Played, read_played
from ..running.folder import RunFolder
from ..running.plan import Point, Row

Measure = Callable[[Played], Array]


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
        # The words of a test split stand for all unseen words, unless a cheater's list is the game.
        unseen = cell.game is not GUESS_WHO and point.setup.split == "test" and not cell.cheats
        one_game = cell.length_decides and len(set(point.setup.pool.lengths)) == 1
        whole = one_game or (self._exhaustive and not cell.lucky and not unseen)
        self._drawn = self._splits > 1 or not whole
        self._columns = "splits" if self._splits > 1 else "words" if unseen else "episodes"

    @property
    def episodes(self) -> int:
        return sum(len(played.won) for played in self.cells)

    @property
    def basis(self) -> str:
        """What the intervals cover; empty where the figures are exact."""
        columns = "episodes" if self._splits == 1 and not self._exhaustive else self._columns
        return " and ".join(["training seeds"] * (self.policies > 1) + [columns] * self._drawn)

    def groups(self) -> list[int]:
        found = {int(group) for played in self.cells for group in np.unique(played.groups)}
        return sorted(found)

    def sample(self, measure: Measure, most: float, group: int | None = None) -> Sample:
        """Of all episodes, or of those in one of `groups()`."""
        rows, episodes = [], 0
        for policy in self._played:
            splits = [self._pooled(seeds, measure, group) for seeds in policy]
            episodes = sum(map(len, splits))
            means = (values.mean() for values in splits if len(values))
            rows.append(splits[0] if len(splits) == 1 else np.fromiter(means, np.float64))
        return Sample(np.array(rows), self._drawn, episodes, most)

    def _pooled(self, seeds: list[Played], measure: Measure, group: int | None) -> Array:
        parts = [measure(p) if group is None else measure(p)[p.groups == group] for p in seeds]
        # Another seed plays the same cases again, which adds no case to the sample.
        repeated = self._exhaustive and len(parts) > 1
        return np.asarray(np.mean(parts, axis=0) if repeated else np.concatenate(parts))
