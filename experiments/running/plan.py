"""Spreads a config into tables, rows and cells, checking all of it before any game is played."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from ...agents.lookup import agent_names
from ...agents.policies.policy import home_setup
from ...agents.registry import GAMES, GUESS_WHO, Game
from ...envs.errors import GuessGymError, one_of, quoted, unknown
from ...envs.players import Seat
from ..config import ExperimentConfig, OwnAgent, Study
from .cells import Cell, game_setup
from .entrants import Entrant, MinimaxValue, Named, Untrained, stand_in
from .luggage import Luggage
from .references import BEST_RESPONSE, MINIMAX_VALUE, strongest
from .trainings import Training, plan_trainings

MOST_CELLS = 100_000
_REPLAYS_A_STUDY = 3
_DEFAULT_OPPONENT = "greedy"


@dataclass(frozen=True)
class Row:
    """One agent at one point of a grid."""

    agent: str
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
    setup: Any
    rows: list[Row]
    reference: str


class Plan:
    def __init__(self, config: ExperimentConfig, allow_code: bool) -> None:
        self.config = config
        self.trainings: list[Training] = []
        self.points: list[Point] = []
        self._luggage = Luggage(config.folder, allow_code)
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
        return dict(sorted(self._luggage.digests.items()))

    def resolved(self) -> dict[str, Any]:
        """The config with its defaults filled in, and the trainings that it names read."""
        config = self.config.model_dump(mode="json")
        for training in self.trainings:
            config["agents"][training.agent]["train"] = training.settings
        return config

    def _check_size(self) -> None:
        own = self.config.agents.values()
        policies = max((len(agent.policy or agent.seeds) for agent in own), default=1)
        cells = 0
        for study in self.config.study:
            repeats = len(study.seeds) * len(study.split_seeds or [0])
            points = math.prod(map(len, _axes(study).values()))
            cells += policies * len(study.agents) * repeats * points
        if cells > MOST_CELLS:
            raise GuessGymError(f"the grids make {cells:,} cells, and the limit is {MOST_CELLS:,}")

    def _entrants_of(self, name: str, agent: OwnAgent) -> list[Entrant]:
        taken = {MINIMAX_VALUE, "none"}.union(*map(agent_names, GAMES.values()))
        if name in taken:
            raise GuessGymError("guessgym uses this name already; choose another")
        if agent.code:
            return [self._luggage.code(agent.code, agent.options)]
        if agent.policy:
            return [self._luggage.policy(path) for path in agent.policy]
        trainings = plan_trainings(name, agent, self._luggage, len(self.trainings) + 1)
        self.trainings += trainings
        metadata = trainings[0].check()
        return [Untrained(training.key, metadata) for training in trainings]

    def _entrants(self, name: object, game: Game) -> list[Entrant]:
        if not isinstance(name, str):
            raise GuessGymError(f"an agent is given by its name or path, not {quoted(name)}")
        if name in self._own:
            return self._own[name]
        entrant = self._luggage.agent(name, game)
        if isinstance(entrant, Named) and name not in agent_names(game):
            raise unknown(f"{game.name} agent", name, [*self._own, *agent_names(game)])
        return [entrant]

    def _add(self, study: Study) -> None:
        axes = _axes(study)
        if study.hardest:
            one_of("hardest.agent", study.hardest.agent, agent_names(GAMES[study.game]))
        places = [dict(zip(axes, at, strict=True)) for at in itertools.product(*axes.values())]
        middle = places[len(places) // 2]
        points = [self._point(study, place, replay=place is middle) for place in places]
        self.points += points
        names = [key for p in points for row in p.rows for key in published_keys(p, row.agent)]
        for key in study.published.figures if study.published else ():
            one_of("published figure", key, dict.fromkeys(names))

    def _point(self, study: Study, place: dict[str, Any], replay: bool) -> Point:
        game, settings = GAMES[study.game], study.env | place
        opponent = settings.pop("opponent", _DEFAULT_OPPONENT) if game is GUESS_WHO else "none"
        solitaire = str(opponent).lower() == "none"
        rivals = [None] if solitaire else self._entrants(opponent, game)
        arguments = self._luggage.arguments(settings)
        if opponent == "binary-search":
            arguments["name_questions"] = True
        setup = game_setup(game, arguments)
        if game is GUESS_WHO and "board" not in arguments:
            self._luggage.note("board classic", setup.board.digest)
        elif game is not GUESS_WHO and "words" not in arguments:
            self._luggage.note("words brown", setup.words.digest)
        where = "".join(f", {name} {value}" for name, value in place.items())
        blank = Cell(
            key="",
            title=f"{study.name}{where}",
            game=game,
            arguments=arguments,
            agent=MinimaxValue(),
            opponent=None,
            episodes=study.episodes,
            seed=0,
            hardest=study.hardest,
            replay=False,
        )
        shown = _spread(study.agents, _REPLAYS_A_STUDY) if replay else []
        rows = [self._row(study, name, blank, rivals, name in shown) for name in study.agents]
        choices = strongest(game, arguments, setup, solitaire)
        for reference in [study.reference] if study.reference else choices:
            try:
                if reference not in study.agents:
                    rows.append(self._row(study, reference, blank, rivals, replay=False))
                break
            except GuessGymError:
                if study.reference or reference == choices[-1]:
                    raise
        return Point(study, place, None if solitaire else opponent, setup, rows, reference)

    def _row(self, study: Study, name: str, blank: Cell, rivals: list[Any], replay: bool) -> Row:
        is_value = name == MINIMAX_VALUE and blank.game is not GUESS_WHO
        agents: list[Any] = [MinimaxValue()] if is_value else self._entrants(name, blank.game)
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
                        opponent=rival,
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
            _check(replace(split[0], agent=MinimaxValue()))
        return Row(name, cells)


def published_keys(point: Point, agent: str) -> list[str]:
    return [f"{agent} vs {point.opponent}", agent] if point.opponent else [agent]


def _axes(study: Study) -> dict[str, list[Any]]:
    # best-response answers an opponent, so it cannot be one.
    opponents = [name for name in study.agents if name != BEST_RESPONSE] or [BEST_RESPONSE]
    return ({"opponent": opponents} if study.round_robin else {}) | study.grid


def _spread(names: list[str], count: int) -> list[str]:
    return [names[round(step * (len(names) - 1) / (count - 1))] for step in range(count)]


def _check(cell: Cell) -> None:
    """Builds the game and both players. A policy that is still to be trained has a stand-in."""
    untrained = [side for side in (cell.agent, cell.opponent) if isinstance(side, Untrained)]
    if isinstance(cell.agent, Untrained):
        cell = replace(cell, agent=stand_in(cell.game))
    if isinstance(cell.opponent, Untrained):
        cell = replace(cell, opponent=Named(_DEFAULT_OPPONENT))
    match = cell.match(checking=True)
    Seat(match.agent, match.sample.setup, "agent")
    for side in untrained:
        home_setup(side.metadata, match.sample.setup, "the policy to be trained")


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except GuessGymError as error:
        raise type(error)(f"{place}: {error}") from None
