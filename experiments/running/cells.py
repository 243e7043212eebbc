"""A cell: one agent playing one set of games. It is the unit that is sent, saved and retried."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...agents.language.model import LanguageModel
from ...agents.loading.consent import Consent, consent_given
from ...baselines.scoring import WIN_RATE, Scoring
from ...envs.core.engine import Engine, Options
from ...envs.core.players import Chance, bare, chance_of, playing
from ...envs.core.spec import CarriesGame, GameSpec
from ..checker import is_ours
from ..config import Study, labelled, split_of
from ..evaluation import Episodes, Evaluation, Match
from ..hardest import hard_host
from ..ledger import Losses, Tallies
from .cell_files import CellFacts, pack
from .entrants import Attached, Bound, Entrant, Served, Untrained
from .inputs import revisions
from .replays import record_replay


@dataclass(frozen=True)
class Cell(CarriesGame):
    game: GameSpec
    study: Study
    place: dict[str, Any]
    """On the study's grid."""
    arguments: Options
    """The environment's. Users' lists and boards are objects, not paths."""
    agent: Entrant = field(default=Bound(""))
    rival: Entrant | None = None
    """Who plays the other side. One that is more than a name is not among the arguments."""
    deterministic: bool | None = None
    rival_deterministic: bool | None = None
    """As each side's agent in the config sets it. None leaves it to the player."""
    name: str = ""
    policy: int = 0
    """The agent's name in the study, and which of its policies this is."""
    seed: int = 0
    key: str = ""
    replayed: bool = False
    reviewed: bool = False
    """Whether its costliest positions are kept."""
    consent: Consent = field(default_factory=consent_given)

    @property
    def title(self) -> str:
        return f"{self.name} in {labelled(self.study.name, self.place)}"

    @property
    def sides(self) -> list[Entrant]:
        return [self.agent, self.rival] if self.rival else [self.agent]

    @property
    def stochastic(self) -> bool:
        """Whether playing a case again may end otherwise, as far as the config tells."""
        told_to_sample = False in (self.deterministic, self.rival_deterministic)
        return told_to_sample or any(side.stochastic for side in self.sides)

    @property
    def attached(self) -> list[Attached]:
        return [side for side in self.sides if isinstance(side, Attached)]

    @property
    def runs_code(self) -> bool:
        return any(side.runs_code for side in self.sides) or not is_ours(self.game)

    @property
    def trainings(self) -> tuple[str, ...]:
        """The keys of those that decide who plays."""
        untrained = (side for side in self.sides if isinstance(side, Untrained))
        return tuple(key for side in untrained for key in side.trainings)

    @property
    def revisions(self) -> dict[str, str]:
        """Of the built-in players that it names, whether as the agent or in an argument."""
        names = list(self.arguments.values())
        if type(self.agent) is Entrant:
            names.append(self.agent.name)
        if self.study.hardest:
            names.append(self.study.hardest.agent)
        found = revisions(names, self.game)
        if isinstance(self.agent, Served):
            found["the reading of replies"] = str(LanguageModel.revision)
        return found

    def engine(self, *, checking: bool = False) -> Engine[Any]:
        """Without a rival that is more than a name."""
        arguments = self.arguments
        if hardest := self.study.hardest:
            arguments = hard_host(self.game, arguments, hardest.agent, hardest.top, checking)
        engine: Engine[Any] = self.game.make_engine(1, arguments)
        return engine

    def match(self, *, checking: bool = False) -> Match:
        # Splits are averaged as independent, so each has its own deals.
        seed = self.seed + ((split_of(self.arguments) or 0) << 64)
        mine, theirs = np.random.SeedSequence(seed).generate_state(2).tolist()
        engine = self.engine(checking=checking)
        if self.rival and type(self.rival) is not Entrant:
            rival = playing(self.rival.player(engine, theirs), self.rival_deterministic)
            arguments = {**engine.arguments, str(engine.player_argument): rival}
            engine = self.game.make_engine(1, arguments)
        player = playing(self.agent.player(engine, mine), self.deterministic)
        return Match(player, engine, self.study.episodes, seed, regret=self.study.regret)

    def run(self) -> bytes:
        match = self.match()
        scoring: Scoring = self.game.part("scoring")(match.engine)
        facts = CellFacts(score=self.game.score, seen_test_words=match.seen_test_words)
        if isinstance(self.agent, Bound):
            bounds = _bounded(match, scoring, self.agent.name, facts)
            return pack(facts, bounds, scoring, match.weights)
        facts.by_chance = self.stochastic or _samples(match)
        measure = self.study.measure or scoring.measure
        facts.proven = measure in scoring.optimal_in(match.agent)
        metadata = getattr(bare(match.agent), "metadata", None)
        facts.chosen_against = getattr(metadata, "chosen_against", [])
        facts.transcripts = match.transcripts  # They fill as the games are packed.
        if self.replayed and not isinstance(self.agent, Served):
            # A user's agent may keep state, and has to start the real games as it was made.
            facts.replay = record_replay(self.match() if facts.by_chance else match, scoring)
        match.losses = Losses(scoring) if self.study.regret else None
        alike = scoring.alike_cases() if match.exhaustive and not facts.by_chance else []
        batches = _once_each(match, alike) if alike else match.batches()
        tallied = _tallied(match, batches, measure, facts, self.reviewed)
        return pack(facts, tallied, scoring, match.weights)


def _samples(match: Match) -> bool:
    """Whether a side plays by its chances, as a policy may say of itself."""
    sides = match.agent, match.engine.opponent
    return any(side is not None and chance_of(side) is Chance.STATED for side in sides)


def _bounded(match: Match, scoring: Scoring, name: str, facts: CellFacts) -> Iterator[Evaluation]:
    for numbers in match.spans():
        cases = match.deal(numbers).case_names()
        facts.proven, won, scores = scoring.bound(name, cases)
        yield Evaluation(Episodes(cases, won, scores, np.zeros(len(cases))), "", True, 0)


def _once_each(match: Match, alike: list[range]) -> Iterator[Evaluation]:
    match.weights = np.ones(match.episodes) if match.weights is None else match.weights.copy()
    for cases in alike:
        match.weights[cases.start] = match.weights[cases].sum()  # In the losses it stands for all.
        one = match.play(cases[:1])
        names = [name for span in match.spans(cases) for name in match.deal(span).case_names()]
        columns: list[Any] = [*one.per_episode[1:], *one.tallies]
        won, scores, returns, *tallies = (column.repeat(len(cases)) for column in columns)
        episodes = Episodes(names, won, scores, returns)
        yield replace(one, per_episode=episodes, tallies=Tallies(*tallies))


def _tallied(
    match: Match, batches: Iterator[Evaluation], measure: str, facts: CellFacts, reviewed: bool
) -> Iterator[Evaluation]:
    """Adds up in `facts` what is not kept for each episode."""
    facts.masked_moves, facts.paid_by_measure = 0, True
    weight = match.episodes if match.weights is None else match.weights.sum()
    sign = 1 if match.engine.game.higher_is_better else -1
    for batch in batches:
        _, won, scores, returns = batch.per_episode
        paid = 2 * won - 1 if measure == WIN_RATE else sign * scores
        facts.paid_by_measure &= np.array_equal(returns, paid)
        facts.moves += int(batch.tallies.moves.sum())
        facts.inexact_moves += int(batch.tallies.inexact.sum())
        facts.masked_moves += batch.masked_moves
        yield batch
    if match.losses:
        facts.regret_by_turn = {turn: lost / weight for turn, lost in match.losses.by_turn.items()}
        facts.blunders = match.losses.blunders() if reviewed else []
