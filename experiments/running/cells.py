"""A cell: one agent playing one set of games. It is the unit that is sent, saved and retried."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...agents.loading.code import files_read
from ...agents.loading.consent import Consent, consent_given
from ...baselines.scoring import WIN_RATE, Scoring
from ...envs.core.engine import Engine, Options
from ...envs.core.players import bare
from ...envs.core.spec import CarriesGame, GameSpec
from ...envs.errors import GuessGymWarning, a_few
from ..config import Study, labelled, split_of
from ..evaluation import Episodes, Evaluation, Match
from ..hardest import hard_host
from ..ledger import Losses, Tallies
from .cell_files import CellFacts, pack
from .entrants import Attached, Bound, Entrant, Served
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
    def stochastic(self) -> bool:
        """Whether playing a case again may end otherwise."""
        return any(side and side.stochastic for side in (self.agent, self.rival))

    @property
    def attached(self) -> list[Attached]:
        return [side for side in (self.agent, self.rival) if isinstance(side, Attached)]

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
            rival = {str(engine.player_argument): self.rival.player(engine, theirs)}
            engine = self.game.make_engine(1, {**engine.arguments, **rival})
        player, study = self.agent.player(engine, mine), self.study
        return Match(player, engine, study.episodes, seed, regret=study.regret)

    def run(self) -> bytes:
        with files_read() as paths:
            content = self._play()
        known = {Path(file.path).name for side in self.attached for file in side.files}
        if unknown := sorted({path.name for path in paths} - known):
            warnings.warn(
                f"a change to {a_few(unknown)} would go unnoticed; list it in the agent's files",
                GuessGymWarning,
                stacklevel=1,
            )
        return content

    def _play(self) -> bytes:
        match = self.match()
        scoring: Scoring = self.game.part("scoring")(match.engine)
        facts = CellFacts(score=self.game.score, seen_test_words=match.seen_test_words)
        if isinstance(self.agent, Bound):
            bounds = _bounded(match, scoring, self.agent.name, facts)
            return pack(facts, bounds, scoring, match.weights)
        measure = self.study.measure or scoring.measure
        facts.proven = measure in scoring.optimal_in(match.agent)
        metadata = getattr(bare(match.agent), "metadata", None)
        facts.chosen_against = getattr(metadata, "chosen_against", [])
        facts.transcripts = match.transcripts  # They fill as the games are packed.
        if self.replayed and not isinstance(self.agent, Served):
            # A user's agent may keep state, and has to start the real games as it was made.
            facts.replay = record_replay(self.match() if self.stochastic else match, scoring)
        match.losses = Losses(pictures=self.reviewed) if self.study.regret else None
        alike = scoring.alike_cases() if match.exhaustive and not self.stochastic else []
        batches = _once_each(match, alike) if alike else match.batches()
        return pack(facts, _tallied(match, batches, measure, facts), scoring, match.weights)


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
    match: Match, batches: Iterator[Evaluation], measure: str, facts: CellFacts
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
        facts.blunders = match.losses.blunders() if match.losses.pictures else []
