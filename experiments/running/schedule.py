"""Spreads a config into tables, rows and cells, checking all of it before any game is played."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...agents.loading.source import kind_of
from ...baselines.scoring import Scoring
from ...envs.core.players import Actor
from ...envs.core.spec import GAMES
from ...envs.errors import GuessGymError, no_optimum, one_of, quoted
from ..config import ExperimentConfig, Study, labelled
from ..evaluation import Match
from .cells import Cell
from .curves import Curve
from .entrants import Bound, Entrant, Retired, Served, Untrained
from .inputs import Inputs
from .manifest import Manifest, package_versions
from .roster import Entry, Roster
from .trainings import Training

MOST_CELLS = 100_000

Work = Training | Cell | Curve
"""What is sent to a worker, and saved in a file of its own."""


@dataclass(frozen=True)
class AgentRow:
    """One agent at one point of a grid."""

    agent: str
    description: str
    cells: list[Cell]
    """By training seed, then split, then seed."""
    curves: list[Curve]
    """One for each cell, if the agent is trained here or has checkpoints."""


@dataclass(frozen=True)
class Point:
    """The agents that play the same games."""

    study: Study
    place: dict[str, Any]
    """On the grid, as the config writes it."""
    opponent: str | None
    scoring: Scoring
    rows: list[AgentRow]
    reference: str
    """Empty where the game names none."""
    shown: bool
    """Whether the report replays and reviews its games."""

    @property
    def title(self) -> str:
        return labelled(self.study.name, self.place)

    def published(self, agent: str) -> list[str]:
        """The keys under which a published figure may be given."""
        return [f"{agent} vs {self.opponent}", agent] if self.opponent else [agent]


class Schedule:
    def __init__(
        self, config: ExperimentConfig, out: Path | None = None, saved: Manifest | None = None
    ) -> None:
        """A run that is `saved` in the folder `out` keeps its references and its agents' names."""
        self.config = config
        self.inputs = Inputs(config.folder, out, saved)
        self.points: list[Point] = []
        self._saved = saved
        self._roster = Roster(config, self.inputs)
        self._numbers = itertools.count(1)
        self._check_size()
        for name, agent in config.agents.items():
            with _within(f"agent {quoted(name)}"):
                self._check_name(name)
                if not agent.per_point:
                    self._roster.enrol(name, {})
        for study in config.study:
            with _within(f"study {quoted(study.name)}"):
                self._add(study)
        rows = [row for point in self.points for row in point.rows]
        entered = {row.agent for row in rows} | {point.opponent for point in self.points}
        for name in sorted(config.agents.keys() - entered):
            raise GuessGymError(f"the agent {quoted(name)} plays in no study")
        self.trainings = self._roster.trainings
        self.cells = [cell for row in rows for cell in row.cells]
        self.curves = [curve for row in rows for curve in row.curves]
        self.tasks: list[Work] = [*self.trainings, *self.cells, *self.curves]

    def manifest(self) -> Manifest:
        """Its config has the defaults filled in, and the trainings that it names read."""
        config, studies = self.config.model_dump(mode="json"), self.config.study
        training: dict[str, list[int]] = {}
        for task in self.trainings:
            config["agents"][task.agent]["train"] = task.settings
            training.setdefault(task.label, []).append(task.seed)
        for name, agent in self.config.agents.items():
            if agent.given_seeds and (agent.code or agent.checkpoints):  # They use no default.
                config["agents"][name]["options"]["seed"] = agent.seeds
        seeds = {
            "games": {study.name: study.seeds for study in studies},
            "splits": {study.name: study.split_seeds for study in studies if study.split_seeds},
            "training": training,
        }
        made = Manifest(
            config=config,
            seeds=seeds,
            policies={f"{t.key}.npz": {"agent": t.label, "seed": t.seed} for t in self.trainings},
            references={point.title: point.reference for point in self.points},
            digests=dict(sorted(self.inputs.digests.items())),
            players={k: v for task in self.tasks for k, v in task.revisions.items()},
            packages=package_versions(),
        )
        # As it will read back, which is what a later run is compared with.
        return Manifest.model_validate_json(made.model_dump_json())

    def _check_size(self) -> None:
        own = self.config.agents.values()
        policies = max(
            (len(agent.policy or agent.weights or agent.seeds) for agent in own), default=1
        )
        cells = sum(len(a.seeds) * math.prod(map(len, a.grid.values())) for a in own if a.grid)
        for study in self.config.study:
            points = math.prod(map(len, study.axes().values()))
            cells += policies * len(study.agents) * len(study.seeds) * len(study.splits()) * points
        if cells > MOST_CELLS:
            raise GuessGymError(f"the grids make {cells:,} cells, and the limit is {MOST_CELLS:,}")

    def _check_name(self, name: str) -> None:
        """A later release may have taken a name that was free when the run began."""
        if self._saved and name in self._saved.config["agents"]:
            return
        for game in {GAMES[study.game] for study in self.config.study}:
            if name in ("none", *game.part("scoring").bounds, *game.agent_names()):
                raise GuessGymError("guessgym uses this name already; choose another")

    def _add(self, study: Study) -> None:
        if study.hardest:
            ours = [n for n in GAMES[study.game].agent_names() if n not in self.config.agents]
            one_of("hardest.agent", study.hardest.agent, ours)
        places = study.places()
        middle = places[len(places) // 2]
        points = [self._point(study, place, shown=place is middle) for place in places]
        self.points += points
        names = [key for p in points for row in p.rows for key in p.published(row.agent)]
        for key in study.published.figures if study.published else ():
            one_of("published figure", key, dict.fromkeys(names))

    def _point(self, study: Study, place: dict[str, Any], shown: bool) -> Point:
        blank, other_side, rivals = self._games(study, place)
        engine = _check(replace(blank, rival=rivals[0])).engine
        scoring = blank.game.part("scoring")(engine)
        for split in study.splits() if study.split_seeds else ():
            _check(replace(blank, arguments={**blank.arguments, **split}))
        rows = [self._row(name, blank, rivals, shown) for name in study.agents]
        reference, choices = "", self._references(study, labelled(study.name, place), scoring)
        for reference in choices:
            try:
                if reference not in study.agents:
                    rows.append(self._row(reference, blank, rivals, shown))
                break
            except GuessGymError:
                if reference == choices[-1]:
                    raise
        opponent = None if engine.opponent is None else other_side
        return Point(study, place, opponent, scoring, rows, reference, shown)

    def _games(self, study: Study, place: dict[str, Any]) -> tuple[Cell, Any, list[Any]]:
        """A cell with no players yet; its other side as written; and that side's entrants."""
        game = GAMES[study.game]
        kind = game.part("engine")
        settings, side = kind.for_scoring(study.settings_at(place)), kind.player_argument
        other_side = settings.get(side, kind.default_of(side))
        # The engine itself knows the other names, such as a host's.
        is_name = kind_of(other_side) == "name"
        is_player = self._roster.knows(other_side, game) if is_name else other_side is not None
        if is_player:
            settings.pop(side, None)
        arguments = self.inputs.arguments(settings, game, defaults=True)
        blank = Cell(game, study, place, arguments)
        if not is_player:
            return blank, other_side, [None]
        rivals = [entry.entrant for entry in self._roster.entries(other_side, blank)]
        if type(rivals[0]) is Entrant:
            arguments[side] = rivals[0].name
        blank = replace(blank, rival_deterministic=self._deterministic(other_side))
        return blank, other_side, rivals

    def _deterministic(self, name: str) -> bool | None:
        own = self.config.agents.get(name)
        return own.deterministic if own else None

    def _references(self, study: Study, title: str, scoring: Scoring) -> list[str]:
        if study.reference:
            return [study.reference]
        kept = self._saved.references.get(title) if self._saved else None
        # The config's own agent may have taken the name of one of ours.
        names = dict.fromkeys([kept, *scoring.references()])
        return [name for name in names if name and name not in self.config.agents]

    def _row(self, name: str, blank: Cell, rivals: list[Any], shown: bool) -> AgentRow:
        study, entries = blank.study, self._roster.entries(name, blank)
        with_curves = self._saved is None or self._saved.has_curves
        blank = replace(blank, name=name, deterministic=self._deterministic(name))
        cells, curves = list[Cell](), list[Curve]()
        for policy, (entry, rival) in enumerate(_meetings(entries, rivals)):
            sides = replace(blank, policy=policy, agent=entry.entrant, rival=rival)
            repeats = self._repeats(sides)
            _check(repeats[0])
            cells += repeats
            if entry.rounds is not None and with_curves:
                curves += [Curve(cell, entry.training_seed, entry.rounds) for cell in repeats]
        cells[0] = replace(cells[0], replayed=shown and name in _replayed(study), reviewed=shown)
        own = self.config.agents.get(name)
        description = (own and own.description) or entries[0].entrant.description
        return AgentRow(name, description, cells, curves)

    def _repeats(self, cell: Cell) -> list[Cell]:
        """One for each split and seed, each with the next key."""
        cells = []
        for split, seed in itertools.product(cell.study.splits(), cell.study.seeds):
            key = f"{next(self._numbers):06}"
            cells.append(replace(cell, key=key, arguments={**cell.arguments, **split}, seed=seed))
        return cells


def _meetings(entries: list[Entry], rivals: list[Any]) -> list[tuple[Entry, Any]]:
    """Two learned sides meet seed for seed, so that the meetings are independent."""
    if len(entries) == 1 or len(rivals) == 1:
        return list(itertools.product(entries, rivals))
    return list(zip(entries, rivals, strict=False))


def _replayed(study: Study) -> list[str]:
    return [study.agents[round(share * (len(study.agents) - 1))] for share in (0, 0.5, 1)]


def _check(cell: Cell) -> Match:
    """Builds the game and both players, but for a policy that is not there to be built."""
    untrained = [side for side in cell.sides if isinstance(side, Untrained)]
    if isinstance(cell.agent, Untrained | Retired):
        cell = replace(cell, agent=Bound(""))
    if isinstance(cell.rival, Untrained) and cell.study.regret:
        raise no_optimum("against a learned policy", "leave out regret")
    if isinstance(cell.rival, Untrained | Retired):
        cell = replace(cell, rival=None)
    match = cell.match(checking=True)
    if not isinstance(cell.agent, Bound | Served):
        Actor(match.agent, match.engine.setup, "agent")
    for side in untrained:
        side.check(match.engine.setup)
    return match


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except GuessGymError as error:
        raise type(error)(f"{place}: {error.args[0]}") from None
