"""Spreads a config into tables, rows and cells, checking all of it before any game is played."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ...agents.loading.code import files_read, load_code
from ...agents.loading.players import can_oppose
from ...agents.loading.source import Source, kind_of
from ...baselines.scoring import Scoring
from ...envs.core.engine import Options
from ...envs.core.players import Actor, keywords_of
from ...envs.core.spec import GAMES, GameSpec, first_line
from ...envs.errors import GuessGymError, one_of, quoted, unknown
from ..config import ExperimentConfig, OwnAgent, Study
from ..evaluation import Match
from .cells import Cell
from .entrants import Attached, Bound, Entrant, Served, Untrained
from .inputs import Inputs
from .trainings import Training, plan_trainings

if TYPE_CHECKING:
    from .manifest import Manifest

MOST_CELLS = 100_000
_REPLAYS_A_STUDY = 3


@dataclass(frozen=True)
class Row:
    """One agent at one point of a grid."""

    agent: str
    description: str
    cells: list[list[list[Cell]]]
    """By training seed, then split, then seed."""

    def flat(self) -> list[Cell]:
        return [cell for _, cell in self.by_policy()]

    def by_policy(self) -> list[tuple[int, Cell]]:
        numbered = enumerate(self.cells)
        return [(index, cell) for index, policy in numbered for split in policy for cell in split]


@dataclass(frozen=True)
class Point:
    """The agents that play the same games."""

    study: Study
    place: dict[str, Any]
    """On the grid, as the config writes it."""
    opponent: str | None
    scoring: Scoring
    rows: list[Row]
    reference: str
    """Empty where the game names none."""

    @property
    def title(self) -> str:
        return _title(self.study, self.place)


class Plan:
    def __init__(self, config: ExperimentConfig, saved: "Manifest | None" = None) -> None:
        """A `saved` run keeps its references and shipped policies."""
        self._saved = saved
        self.config = config
        self.trainings: list[Training] = []
        self.points: list[Point] = []
        self._inputs = Inputs(config.folder, saved)
        self._numbers = itertools.count(1)
        self._check_size()
        self._own: dict[str, list[Entrant]] = {}
        for name, agent in config.agents.items():
            with _within(f"agent {quoted(name)}"):
                self._own[name] = self._entrants_of(name, agent)
        for study in config.study:
            with _within(f"study {quoted(study.name)}"):
                self._add(study)
        entered = {row.agent for point in self.points for row in point.rows}
        for name in sorted(self._own.keys() - entered - {p.opponent for p in self.points}):
            raise GuessGymError(f"the agent {quoted(name)} plays in no study")

    @property
    def cells(self) -> list[Cell]:
        return [cell for point in self.points for row in point.rows for cell in row.flat()]

    @property
    def digests(self) -> dict[str, str]:
        return dict(sorted(self._inputs.digests.items()))

    def resolved(self) -> dict[str, Any]:
        """The config with its defaults filled in, and the trainings that it names read."""
        config = self.config.model_dump(mode="json")
        for training in self.trainings:
            config["agents"][training.agent]["train"] = training.settings
        for name, agent in self.config.agents.items():
            if agent.code and "seeds" in agent.model_fields_set:  # The default seeds are not used.
                config["agents"][name]["options"]["seed"] = agent.seeds
        return config

    def _check_size(self) -> None:
        own = self.config.agents.values()
        policies = max(
            (len(agent.policy or agent.weights or agent.seeds) for agent in own), default=1
        )
        cells = sum(len(a.seeds) * math.prod(map(len, a.grid.values())) for a in own if a.grid)
        for study in self.config.study:
            repeats = len(study.seeds) * len(study.split_seeds or [0])
            points = math.prod(map(len, _axes(study).values()))
            cells += policies * len(study.agents) * repeats * points
        if cells > MOST_CELLS:
            raise GuessGymError(f"the grids make {cells:,} cells, and the limit is {MOST_CELLS:,}")

    def _entrants_of(self, name: str, agent: OwnAgent) -> list[Entrant]:
        games = {GAMES[study.game] for study in self.config.study}
        bounds = [bound for game in games for bound in game.part("scoring").bounds]
        if name in ("none", *bounds) or any(game.reserves(name) for game in games):
            raise GuessGymError("guessgym uses this name already; choose another")
        if agent.model is not None:
            return [self._inputs.served(agent)]
        if agent.policy:
            return [self._inputs.attached(path, agent.wrappers) for path in agent.policy]
        if agent.code:
            variants: list[dict[str, Any]] = [{"weights": path} for path in agent.weights or ()]
            variants += [
                {"seed": seed} for seed in agent.seeds if "seeds" in agent.model_fields_set
            ]
            return [
                self._inputs.attached(agent.code, agent.wrappers, agent.options | variant)
                for variant in variants or [{}]
            ]
        if agent.wrappers:
            raise GuessGymError(
                "wrappers are for policies and code, and this agent is trained here"
            )
        trainings, check = plan_trainings(name, agent, self._inputs, len(self.trainings) + 1)
        self.trainings += trainings
        return [Untrained(f"{name} {seed}", check) for seed in agent.seeds]

    def _entrants(self, name: object, game: GameSpec, arguments: Options) -> list[Entrant]:
        if not isinstance(name, str):
            raise GuessGymError(f"an agent is given by its name or path, not {quoted(name)}")
        entrants = self._own.get(name) or [self._inputs.agent(name, game)]
        if type(entrants[0]) is Entrant and name not in game.agent_names():
            raise unknown(f"{game.name} agent", name, [*self._own, *game.agent_names()])
        more = self.config.agents[name].files if name in self._own else []
        return [self._traced(entrant, game, arguments, more) for entrant in entrants]

    def _traced(self, entrant: Any, game: GameSpec, arguments: Options, more: list[str]) -> Any:
        """What code reads may depend on the game, so each point of a grid looks again."""
        written = [entrant.name, *entrant.wrappers] if isinstance(entrant, Attached) else []
        if "code" not in map(kind_of, written):
            return entrant
        engine = game.make_engine(1, {k: v for k, v in arguments.items() if k != "hard_rate"})
        with files_read() as paths:
            player = entrant.made(engine, 0, lambda value: value)
            if entrant.wrappers:
                Actor(player, engine.setup, "agent")
        entrant = self._inputs.with_files(entrant, [*paths, *more])
        if kind_of(entrant.name) != "code":
            return entrant
        factory = load_code(Source.of(entrant.name))
        seeded = bool(keywords_of(factory, {"seed"} - entrant.options.keys()))
        return replace(entrant, follows_seed=seeded, description=first_line(factory))

    def _add(self, study: Study) -> None:
        axes = _axes(study)
        if study.hardest:
            one_of("hardest.agent", study.hardest.agent, GAMES[study.game].agent_names())
        places = [dict(zip(axes, at, strict=True)) for at in itertools.product(*axes.values())]
        middle = places[len(places) // 2]
        points = [self._point(study, place, replay=place is middle) for place in places]
        self.points += points
        names = [key for p in points for row in p.rows for key in published_keys(p, row.agent)]
        for key in study.published.figures if study.published else ():
            one_of("published figure", key, dict.fromkeys(names))

    def _point(self, study: Study, place: dict[str, Any], replay: bool) -> Point:
        game = GAMES[study.game]
        kind = game.part("engine")
        settings, side = kind.for_scoring(study.env | place), kind.player_argument
        rival = settings.get(side, kind.default_of(side))
        races = side == "opponent" and str(rival).lower() != "none"
        is_player = races or kind_of(rival) == "code" or str(rival) in self._own
        settings = {k: v for k, v in settings.items() if k != side or not is_player}
        arguments = self._inputs.arguments(settings, game, defaults=True)
        rivals: list[Any] = self._entrants(rival, game, arguments) if is_player else [None]
        arguments |= {side: rivals[0].name} if type(rivals[0]) is Entrant else {}
        blank = Cell(
            key="",
            title=_title(study, place),
            game=game,
            arguments=arguments,
            agent=Bound(""),
            rival=rivals[0],
            episodes=study.episodes,
            seed=0,
            measure=study.measure,
            hardest=study.hardest,
            replay=False,
        )
        scoring = game.part("scoring")(_check(blank).engine)
        shown = _spread(study.agents, _REPLAYS_A_STUDY) if replay else []
        rows = [self._row(study, name, blank, rivals, name in shown) for name in study.agents]
        reference, choices = "", self._references(study, blank.title, scoring)
        for reference in choices:
            try:
                if reference not in study.agents:
                    rows.append(self._row(study, reference, blank, rivals, replay=False))
                break
            except GuessGymError:
                if reference == choices[-1]:
                    raise
        return Point(study, place, rival if races else None, scoring, rows, reference)

    def _references(self, study: Study, title: str, scoring: Scoring) -> list[str]:
        if study.reference:
            return [study.reference]
        if self._saved and self._saved.version == 1:
            return scoring.released_references()
        kept = self._saved.references.get(title) if self._saved else None
        return list(dict.fromkeys(filter(None, [kept, *scoring.references()])))

    def _row(self, study: Study, name: str, blank: Cell, rivals: list[Any], replay: bool) -> Row:
        game = blank.game
        is_bound = name in game.part("scoring").bounds
        agents: list[Entrant] = (
            [Bound(name)] if is_bound else self._entrants(name, game, blank.arguments)
        )
        # Two learned sides meet seed for seed, so that the meetings are independent.
        single = min(len(agents), len(rivals)) == 1
        pairs = itertools.product(agents, rivals) if single else zip(agents, rivals, strict=False)
        splits = [{"split_seed": seed} for seed in study.split_seeds or ()] or [{}]
        cells = [
            [
                [
                    replace(
                        blank,
                        key=f"{next(self._numbers):06}",
                        title=f"{name} in {blank.title}",
                        arguments={**blank.arguments, **split},
                        agent=agent,
                        rival=rival,
                        seed=seed,
                    )
                    for seed in study.seeds
                ]
                for split in splits
            ]
            for agent, rival in pairs
        ]
        cells[0][0][0] = replace(cells[0][0][0], replay=replay)
        for policy in cells:
            _check(policy[0][0])
        for split in cells[0][1:]:
            _check(replace(split[0], agent=Bound("")))
        own = self.config.agents.get(name)
        return Row(name, (own and own.description) or agents[0].describe(game), cells)


def published_keys(point: Point, agent: str) -> list[str]:
    return [f"{agent} vs {point.opponent}", agent] if point.opponent else [agent]


def _axes(study: Study) -> dict[str, list[Any]]:
    opponents = [name for name in study.agents if can_oppose(GAMES[study.game], name)]
    return ({"opponent": opponents or study.agents} if study.round_robin else {}) | study.grid


def _title(study: Study, place: dict[str, Any]) -> str:
    return study.name + "".join(f", {name} {value}" for name, value in place.items())


def _spread(names: list[str], count: int) -> list[str]:
    return [names[round(step * (len(names) - 1) / (count - 1))] for step in range(count)]


def _check(cell: Cell) -> Match:
    """Builds the game and both players, but for a policy that is still to be trained."""
    untrained = [side for side in (cell.agent, cell.rival) if isinstance(side, Untrained)]
    if isinstance(cell.agent, Untrained):
        cell = replace(cell, agent=Bound(""))
    if isinstance(cell.rival, Untrained):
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
