"""Turns the names in a study into entrants: one for each policy that an agent has."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

from ...agents.loading.code import load_code
from ...agents.loading.reads import watching
from ...agents.loading.source import kind_of
from ...envs.core.players import Actor, keywords_of
from ...envs.core.spec import GameSpec, first_line
from ...envs.errors import GuessGymError, one_of, quoted, unknown
from ..config import ExperimentConfig, OwnAgent, labelled
from .attachments import Originals
from .cells import Cell
from .checkpoints import Checkpoint, find_checkpoints
from .curves import Round
from .entrants import Attached, Bound, Entrant, Untrained
from .inputs import Inputs
from .trainings import Training, plan_trainings


class Entry(NamedTuple):
    """One policy of an agent."""

    entrant: Entrant
    rounds: tuple[Round, ...] | None = None
    """None where it has no learning curve, and empty until it is trained."""
    training_seed: int | None = None


class Roster:
    def __init__(self, config: ExperimentConfig, inputs: Inputs) -> None:
        self.trainings: list[Training] = []
        self._agents = config.agents
        self._inputs = inputs
        self._own: dict[str, list[Entry]] = {}

    def enrol(self, name: str, env: dict[str, Any]) -> list[Entry]:
        """An agent of the config, for these values of its `per_point`."""
        label = labelled(name, env)
        if label not in self._own:
            self._own[label] = self._entries_of(name, env)
        return self._own[label]

    def entries(self, name: object, blank: Cell) -> list[Entry]:
        """Of any agent, to play in the games of `blank`."""
        game = blank.game
        if not isinstance(name, str):
            raise GuessGymError(f"an agent is given by its name or path, not {quoted(name)}")
        if name in game.part("scoring").bounds:
            return [Entry(Bound(name))]
        if own := self._agents.get(name):
            given = blank.study.env | blank.place
            env = {key: given[one_of("per_point", key, given)] for key in own.per_point}
            return [self._traced_entry(entry, blank, own) for entry in self.enrol(name, env)]
        if kind_of(name) == "name" and not self.knows(name, game):
            raise unknown(f"{game.name} agent", name, [*self._agents, *game.agent_names()])
        return [Entry(self._traced(self._inputs.agent(name, game), blank, []))]

    def knows(self, name: str, game: GameSpec) -> bool:
        return name in (*self._agents, *game.agent_names()) or self._inputs.is_retired(name, game)

    def _entries_of(self, name: str, env: dict[str, Any]) -> list[Entry]:
        agent, inputs = self._agents[name], self._inputs
        if agent.model is not None:
            return [Entry(inputs.served(agent))]
        if agent.checkpoints:
            return self._checkpointed(name, agent.checkpoints)
        if agent.policy:
            return [Entry(inputs.attached(path, agent.wrappers)) for path in agent.policy]
        if agent.code:
            calls: list[dict[str, Any]] = [{"weights": path} for path in agent.weights or ()]
            calls += [{"seed": seed} for seed in agent.given_seeds or ()]
            options = [agent.options | call for call in calls or [{}]]
            return [Entry(inputs.attached(agent.code, agent.wrappers, each)) for each in options]
        return self._trained(name, env)

    def _trained(self, name: str, env: dict[str, Any]) -> list[Entry]:
        agent, first_number = self._agents[name], len(self.trainings) + 1
        trainings, check = plan_trainings(name, agent, env, self._inputs, first_number)
        self.trainings += trainings
        entries = []
        for seed in agent.seeds:
            deciding = [training for training in trainings if agent.grid or training.seed == seed]
            keys = tuple(training.key for training in deciding)
            entries.append(Entry(Untrained(f"{labelled(name, env)} {seed}", check, keys), (), seed))
        return entries

    def _checkpointed(self, name: str, pattern: str) -> list[Entry]:
        """The last checkpoint plays in the study, so that its games choose nothing."""
        agent, entries = self._agents[name], []
        found = find_checkpoints(self._inputs.place(pattern), agent.given_seeds)
        for seed, checkpoints in found.items():
            rounds = tuple(self._round(agent, pattern, each) for each in checkpoints)
            entries.append(Entry(rounds[-1].entrant, rounds, seed))
        steps = {seed: [each.steps for each in found[seed]] for seed in found}
        self._inputs.digests[f"checkpoints {pattern}"] = json.dumps(steps)
        return entries

    def _round(self, agent: OwnAgent, pattern: str, checkpoint: Checkpoint) -> Round:
        path = str(self._inputs.place(checkpoint.filled(pattern)))
        wrappers = list(map(checkpoint.filled, agent.wrappers))
        if agent.code:
            entrant = self._inputs.attached(agent.code, wrappers, agent.options | {"weights": path})
        else:
            entrant = self._inputs.attached(path, wrappers)
        return Round(checkpoint.steps, None, entrant)

    def _traced_entry(self, entry: Entry, blank: Cell, agent: OwnAgent) -> Entry:
        if not entry.rounds:
            return entry._replace(entrant=self._traced(entry.entrant, blank, agent.files))
        rounds = tuple(
            each._replace(entrant=self._traced(each.entrant, blank, agent.files))
            for each in entry.rounds
        )
        return entry._replace(entrant=rounds[-1].entrant, rounds=rounds)

    def _traced(self, entrant: Any, blank: Cell, files: list[str]) -> Any:
        """With the files that its code reads. Those may depend on the game, so each point looks."""
        if not (isinstance(entrant, Attached) and entrant.runs_code):
            return entrant
        engine = blank.engine(checking=True)
        with watching() as reads:
            player = entrant.made(engine, 0, Originals())
            if entrant.wrappers:
                Actor(player, engine.setup, "agent")
        weights = entrant.options.get("weights")
        if isinstance(weights, str) and self._inputs.leads_somewhere(weights):
            files = [*files, weights]
        entrant = self._inputs.with_files(entrant, reads, files)
        if entrant.source.kind != "code":
            return entrant
        factory = load_code(entrant.source)
        seeded = bool(keywords_of(factory, {"seed"} - entrant.options.keys()))
        return replace(entrant, follows_seed=seeded, description=first_line(factory))
