"""Spreads a config into tables, rows and cells, checking all of it before any game is played."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from ...agents.loading.code import files_read, load_code
from ...agents.loading.source import kind_of
from ...baselines.scoring import Scoring
from ...envs.core.players import Actor, keywords_of
from ...envs.core.spec import GAMES, first_line
from ...envs.errors import GuessGymError, no_optimum, one_of, quoted, unknown
from ..config import ExperimentConfig, OwnAgent, Study, labelled
from ..evaluation import Match
from .cells import Cell
from .entrants import Attached, Bound, Entrant, Served, Untrained
from .inputs import Inputs
from .manifest import Manifest, package_versions
from .trainings import Training, plan_trainings

MOST_CELLS = 100_000


@dataclass(frozen=True)
class AgentRow:
    """One agent at one point of a grid."""

    agent: str
    description: str
    cells: list[Cell]
    """By training seed, then split, then seed."""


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
    def __init__(self, config: ExperimentConfig, saved: Manifest | None = None) -> None:
        """A `saved` run keeps its references and shipped policies."""
        self._saved = saved
        self.config = config
        self.trainings: list[Training] = []
        self.points: list[Point] = []
        self._inputs = Inputs(config.folder, saved)
        self._numbers = itertools.count(1)
        self._check_size()
        self._own: dict[str, list[Entrant]] = {}
        games = {GAMES[study.game] for study in config.study}
        bounds = [bound for game in games for bound in game.part("scoring").bounds]
        for name, agent in config.agents.items():
            with _within(f"agent {quoted(name)}"):
                if name in ("none", *bounds) or any(game.reserves(name) for game in games):
                    raise GuessGymError("guessgym uses this name already; choose another")
                if not agent.per_point:
                    self._own[name] = self._entrants_of(name, agent, {})
        for study in config.study:
            with _within(f"study {quoted(study.name)}"):
                self._add(study)
        entered = {row.agent for point in self.points for row in point.rows}
        for name in sorted(config.agents.keys() - entered - {p.opponent for p in self.points}):
            raise GuessGymError(f"the agent {quoted(name)} plays in no study")

    @property
    def cells(self) -> list[Cell]:
        return [cell for point in self.points for row in point.rows for cell in row.cells]

    def manifest(self) -> Manifest:
        """Its config has the defaults filled in, and the trainings that it names read."""
        config, studies = self.config.model_dump(mode="json"), self.config.study
        training: dict[str, list[int]] = {}
        for task in self.trainings:
            config["agents"][task.agent]["train"] = task.settings
            training.setdefault(task.label, []).append(task.seed)
        for name, agent in self.config.agents.items():
            if agent.code and "seeds" in agent.model_fields_set:  # The default seeds are not used.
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
            digests=dict(sorted(self._inputs.digests.items())),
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

    def _entrants_of(self, name: str, agent: OwnAgent, env: dict[str, Any]) -> list[Entrant]:
        if agent.model is not None:
            return [self._inputs.served(agent)]
        if agent.policy:
            return [self._inputs.attached(path, agent.wrappers) for path in agent.policy]
        if agent.code:
            calls: list[dict[str, Any]] = [{"weights": path} for path in agent.weights or ()]
            calls += [{"seed": seed} for seed in agent.seeds if "seeds" in agent.model_fields_set]
            return [
                self._inputs.attached(agent.code, agent.wrappers, agent.options | call)
                for call in calls or [{}]
            ]
        trainings, check = plan_trainings(name, agent, env, self._inputs, len(self.trainings) + 1)
        self.trainings += trainings
        return [Untrained(f"{labelled(name, env)} {seed}", check) for seed in agent.seeds]

    def _entrants(self, name: object, blank: Cell) -> list[Entrant]:
        game, given = blank.game, blank.study.env | blank.place
        if not isinstance(name, str):
            raise GuessGymError(f"an agent is given by its name or path, not {quoted(name)}")
        if name in game.part("scoring").bounds:
            return [Bound(name)]
        if own := self.config.agents.get(name):
            env = {key: given[one_of("per_point", key, given)] for key in own.per_point}
            if (label := labelled(name, env)) not in self._own:
                self._own[label] = self._entrants_of(name, own, env)
            return [self._traced(entrant, blank, own.files) for entrant in self._own[label]]
        if kind_of(name) == "name" and name not in game.agent_names():
            raise unknown(f"{game.name} agent", name, [*self.config.agents, *game.agent_names()])
        return [self._traced(self._inputs.agent(name, game), blank, [])]

    def _traced(self, entrant: Any, blank: Cell, more: list[str]) -> Any:
        """What code reads may depend on the game, so each point of a grid looks again."""
        written = [entrant.name, *entrant.wrappers] if isinstance(entrant, Attached) else []
        if "code" not in map(kind_of, written):
            return entrant
        engine = blank.engine(checking=True)
        with files_read() as paths:
            player = entrant.made(engine, 0, lambda value: value)
            if entrant.wrappers:
                Actor(player, engine.setup, "agent")
        entrant = self._inputs.with_files(entrant, [*paths, *more])
        if entrant.source.kind != "code":
            return entrant
        factory = load_code(entrant.source)
        seeded = bool(keywords_of(factory, {"seed"} - entrant.options.keys()))
        return replace(entrant, follows_seed=seeded, description=first_line(factory))

    def _add(self, study: Study) -> None:
        axes = study.axes()
        if study.hardest:
            ours = [n for n in GAMES[study.game].agent_names() if n not in self.config.agents]
            one_of("hardest.agent", study.hardest.agent, ours)
        places = [dict(zip(axes, at, strict=True)) for at in itertools.product(*axes.values())]
        middle = places[len(places) // 2]
        points = [self._point(study, place, shown=place is middle) for place in places]
        self.points += points
        names = [key for p in points for row in p.rows for key in p.published(row.agent)]
        for key in study.published.figures if study.published else ():
            one_of("published figure", key, dict.fromkeys(names))

    def _point(self, study: Study, place: dict[str, Any], shown: bool) -> Point:
        game = GAMES[study.game]
        kind = game.part("engine")
        settings, side = kind.for_scoring(study.settings_at(place)), kind.player_argument
        rival, players = settings.get(side, kind.default_of(side)), game.agent_names()
        # The engine itself knows the other names, such as a host's.
        is_player = kind_of(rival) != "name" or rival in (*self.config.agents, *players)
        is_player &= rival is not None
        settings = {k: v for k, v in settings.items() if k != side or not is_player}
        arguments = self._inputs.arguments(settings, game, defaults=True)
        blank = Cell(game, study, place, arguments)
        rivals: list[Any] = self._entrants(rival, blank) if is_player else [None]
        arguments |= {side: rivals[0].name} if type(rivals[0]) is Entrant else {}
        scoring = game.part("scoring")(_check(replace(blank, rival=rivals[0])).engine)
        for split in study.splits() if study.split_seeds else ():
            _check(replace(blank, arguments=arguments | split))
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
        opponent = None if scoring.engine.opponent is None else rival
        return Point(study, place, opponent, scoring, rows, reference, shown)

    def _references(self, study: Study, title: str, scoring: Scoring) -> list[str]:
        if study.reference:
            return [study.reference]
        if self._saved and self._saved.version == 1:
            return scoring.released_references()
        kept = self._saved.references.get(title) if self._saved else None
        # The config's own agent may have taken the name of one of ours.
        names = dict.fromkeys([kept, *scoring.references()])
        return [name for name in names if name and name not in self.config.agents]

    def _row(self, name: str, blank: Cell, rivals: list[Any], shown: bool) -> AgentRow:
        study, agents = blank.study, self._entrants(name, blank)
        # Two learned sides meet seed for seed, so that the meetings are independent.
        single = min(len(agents), len(rivals)) == 1
        pairs = itertools.product(agents, rivals) if single else zip(agents, rivals, strict=False)
        cells, splits = [], study.splits()
        for policy, (agent, rival) in enumerate(pairs):
            sides = replace(blank, name=name, policy=policy, agent=agent, rival=rival)
            for split, seed in itertools.product(splits, study.seeds):
                key, arguments = f"{next(self._numbers):06}", {**blank.arguments, **split}
                cells.append(replace(sides, key=key, arguments=arguments, seed=seed))
            _check(cells[-len(splits) * len(study.seeds)])
        cells[0] = replace(cells[0], replayed=shown and name in _replayed(study), reviewed=shown)
        own = self.config.agents.get(name)
        return AgentRow(name, (own and own.description) or agents[0].description, cells)


def _replayed(study: Study) -> list[str]:
    return [study.agents[round(share * (len(study.agents) - 1))] for share in (0, 0.5, 1)]


def _check(cell: Cell) -> Match:
    """Builds the game and both players, but for a policy that is still to be trained."""
    untrained = [side for side in (cell.agent, cell.rival) if isinstance(side, Untrained)]
    if isinstance(cell.agent, Untrained):
        cell = replace(cell, agent=Bound(""))
    if isinstance(cell.rival, Untrained):
        if cell.study.regret:
            raise no_optimum("against a learned policy", "leave out regret")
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
        raise type(error)(f"{place}: {error}") from None
