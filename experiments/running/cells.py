"""A cell: one agent playing one set of games. It is the unit that is sent, saved and retried."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...agents.loading.code import files_read
from ...agents.loading.consent import Consent, consent_given
from ...baselines.scoring import Scoring
from ...envs.core.engine import Options
from ...envs.core.spec import CarriesGame, GameSpec
from ...envs.errors import GuessGymWarning, a_few
from ..config import Hardest
from ..evaluation import Episodes, Match
from ..hardest import hardest
from .cell_files import CellFacts, pack
from .entrants import Attached, Bound, Entrant, Served
from .replays import record_replay


@dataclass(frozen=True)
class Cell(CarriesGame):
    key: str
    title: str
    game: GameSpec
    arguments: Options
    """The environment's. Users' lists and boards are objects, not paths."""
    agent: Entrant
    rival: Entrant | None
    """Who plays the other side. One that is more than a name is not among the arguments."""
    episodes: int | None
    seed: int
    measure: str | None
    hardest: Hardest | None
    replay: bool
    consent: Consent = field(default_factory=consent_given)

    @property
    def stochastic(self) -> bool:
        """Whether playing a case again may end otherwise."""
        return any(side and side.may_be_random(self.game) for side in (self.agent, self.rival))

    @property
    def attached(self) -> list[Attached]:
        return [side for side in (self.agent, self.rival) if isinstance(side, Attached)]

    def match(self, *, checking: bool = False) -> Match:
        """With `checking`, the host draws fairly, as the hardest words take time to find."""
        game, arguments = self.game, dict(self.arguments)
        # Splits are averaged as independent, so each has its own deals.
        seed = self.seed + (arguments.get("split_seed", 0) << 64)
        mine, theirs = np.random.SeedSequence(seed).generate_state(2).tolist()
        if self.hardest:
            fair = {k: v for k, v in arguments.items() if k != "hard_rate"}
            engine = game.make_engine(1, fair)
            arguments["hard_words"] = engine.setup.word_lists().played
            if checking:
                Match(self.hardest.agent, engine)
            else:
                arguments["hard_words"] = _hard_words(self.hardest, engine.setup)
        engine = game.make_engine(1, arguments)
        if self.rival and type(self.rival) is not Entrant:
            arguments[engine.player_argument] = self.rival.player(engine, theirs)
            engine = game.make_engine(1, arguments)
        return Match(self.agent.player(engine, mine), engine, self.episodes, seed)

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
            return pack(facts, _bounded(match, scoring, self.agent.name, facts), scoring.group)
        facts.proven = (self.measure or scoring.measure) in scoring.optimal_in(match.agent)
        facts.transcripts = match.transcripts  # They fill as the games are packed.
        if self.replay and not isinstance(self.agent, Served):
            # A user's agent may keep state, and has to start the real games as it was made.
            facts.replay = record_replay(self.match() if self.stochastic else match, scoring)
        alike = scoring.alike_cases() if match.exhaustive and not self.stochastic else []
        batches = (batch.per_episode for batch in match.batches())
        return pack(facts, _once_each(match, alike) if alike else batches, scoring.group)


def _bounded(match: Match, scoring: Scoring, name: str, facts: CellFacts) -> Iterator[Episodes]:
    for numbers in match.spans():
        cases = match.deal(numbers).case_names()
        facts.proven, won, scores = scoring.bound(name, cases)
        yield Episodes(cases, won, scores, np.zeros(len(cases)))


def _once_each(match: Match, alike: list[range]) -> Iterator[Episodes]:
    for cases in alike:
        _, *outcome = match.play(cases[:1]).per_episode
        names = [name for span in match.spans(cases) for name in match.deal(span).case_names()]
        yield Episodes(names, *(np.repeat(column, len(cases)) for column in outcome))


@lru_cache(maxsize=16)
def _hard_words(choice: Hardest, setup: Any) -> list[str]:
    return [entry.word for entry in hardest(choice.agent, top=choice.top, **setup.arguments())]
