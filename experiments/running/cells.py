"""A cell: one agent playing one set of games. It is the unit that is sent, saved and retried."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ...agents.lookup import build_agent
from ...agents.playing import play_out
from ...agents.registry import ADVERSARIAL_HANGMAN, GUESS_WHO, HANGMAN, Game
from ...envs.games import Options
from ...envs.hangman.setup import HangmanSetup
from ..config import Hardest
from ..evaluation import Episodes, Match
from ..hardest import hardest
from .cell_files import CellFacts, pack
from .entrants import Entrant, MinimaxValue, may_be_random, stand_in
from .references import always_cheats, is_optimal, minimax_values
from .replays import record_replay


@dataclass(frozen=True)
class Cell:
    key: str
    title: str
    game: Game
    arguments: Options
    """The environment's, less the opponent. Users' lists and boards are objects, not paths."""
    agent: Entrant | MinimaxValue
    opponent: Entrant | None
    episodes: int | None
    seed: int
    hardest: Hardest | None
    replay: bool

    @property
    def lucky(self) -> bool:
        """Whether playing a case again may end otherwise."""
        return may_be_random(self.agent, self.game) or may_be_random(self.opponent, self.game)

    @property
    def cheats(self) -> bool:
        return self.game is ADVERSARIAL_HANGMAN and bool(self.arguments.get("cheat", True))

    @property
    def length_decides(self) -> bool:
        """A host that always cheats plays the same game whichever word it began with."""
        return always_cheats(self.game, self.arguments) and not self.lucky

    def match(self, *, checking: bool = False) -> Match:
        """With `checking`, any words stand in for the hardest, which take time to find."""
        game, arguments = self.game, dict(self.arguments)
        if game is GUESS_WHO:
            arguments["opponent"] = None
        setup = game_setup(game, arguments)
        if self.hardest:
            if checking:
                build_agent(self.hardest.agent, HANGMAN, setup)
            hard = setup.pool if checking else _hard_words(self.hardest, setup)
            arguments["hard_words"] = hard
        mine, theirs = np.random.SeedSequence(self._deal_seed(setup)).generate_state(2).tolist()
        if self.opponent:
            arguments["opponent"] = self.opponent.player(game, setup, theirs)
        agent = stand_in(game) if isinstance(self.agent, MinimaxValue) else self.agent
        player = agent.player(game, setup, mine)
        return Match(player, game.name, arguments, self.episodes, self._deal_seed(setup))

    def run(self) -> bytes:
        match = self.match()
        facts = CellFacts(score=match.score_name, seen_test_words=match.seen_test_words)
        if isinstance(self.agent, MinimaxValue):
            facts.proven, values = minimax_values(match)
            return pack(facts, values, self.game)
        facts.proven = is_optimal(match)
        if self.replay:
            # A user's agent may keep state, and has to start the real games as it was made.
            facts.replay = record_replay(self.match() if self.lucky else match)
        batches = _by_length(match) if self.length_decides and match.exhaustive else match.batches()
        return pack(facts, batches, self.game)

    def _deal_seed(self, setup: Any) -> int:
        """Splits get luck of their own, since they are averaged as independent."""
        return self.seed + (int(getattr(setup, "split_seed", 0)) << 64)


def game_setup(game: Game, arguments: Options) -> Any:
    """Checks the arguments on the way."""
    fair_draw = {name: value for name, value in arguments.items() if name != "hard_rate"}
    return Match(stand_in(game).name, game.name, fair_draw).sample.setup


def _by_length(match: Match) -> Iterator[Episodes]:
    pool = match.sample.setup.pool
    for length in np.unique(pool.lengths):
        rows = pool.rows_of_length(length)
        games = match.deal(rows[:1])
        returns, _ = play_out(match.agent, games)
        outcome: tuple[Any, ...] = games.won, games.scores()[match.score_name], returns
        words = list(pool.words[rows.start : rows.stop])
        yield Episodes(words, *(column.repeat(len(rows)) for column in outcome))


@lru_cache(maxsize=16)
def _hard_words(choice: Hardest, setup: HangmanSetup) -> list[str]:
    lengths = setup.pool.lengths
    ranked = hardest(
        choice.agent,
        top=choice.top,
        words=setup.words,
        split=setup.split,
        split_seed=setup.split_seed,
        test_size=setup.test_size,
        length=(int(lengths[0]), int(lengths[-1])),
    )
    return [entry.word for entry in ranked]
