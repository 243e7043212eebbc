"""What an experiment measures in Hangman, and against what."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from ...envs.arrays import Array, Bools, Floats, Ints
from ...envs.errors import GuessGymError
from ...envs.hangman import hosts
from ...envs.hangman.minimax import solve_lengths
from ...envs.hangman.setup import DEFAULT_LIVES
from ...envs.hangman.slurs import is_slur
from ...envs.hangman.view import HangmanView
from ...envs.hangman.word_index import fitting_rows, word_index
from ...envs.hangman.words import with_lengths
from ..cards import Card, Mistake, stake_text
from ..scoring import WIN_RATE, Curve, Figure, ReplayStep, Scoring
from ..solver import Solver
from .cards import Position
from .minimax import Minimax
from .optimal import BestResponse, Optimal
from .solvers.plans import opening_plan

MINIMAX_VALUE, LOWER_BOUND = "minimax value", "lower bound"
_SIX_LIVES = f"{WIN_RATE}_{DEFAULT_LIVES}_lives"
# Under the reward for mistakes, the chance of a win takes a search of its own.
_MOST_WORDS_FOR_A_STAKE = 200


def _wins_with(lives: int) -> Figure:
    return Figure(f"wins, {lives} lives", lambda won, scores: scores < lives)


class HangmanScoring(Scoring):
    bounds = MappingProxyType({MINIMAX_VALUE: "worst-case optimum", LOWER_BOUND: LOWER_BOUND})
    solved_players = ("optimal", "best-response")
    grouped_by = "word length"

    def __init__(self, engine: Any) -> None:
        super().__init__(engine)
        cheats = getattr(engine, "cheat", False)
        self.most = self.setup.lives
        # A cheater's list is the game itself, even where it is a test split.
        self.unseen = self.setup.split == "test" and not cheats
        self._always_cheats = cheats and engine.cheat_threshold is None
        # With one word left there is nothing to swap to.
        self._fair = not cheats or engine.cheat_threshold in (0, 1)
        self._played_out = self.setup.lives == self.setup.action_count
        if self.setup.reward == "win":
            self.measure = WIN_RATE
        self._lengths = np.unique(engine.draw.cases.lengths).tolist()

    @classmethod
    def for_review(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Words are played out, unless wins are the reward: every game would then be won."""
        lives = {} if arguments.get("reward") == "win" else {"lives": None}
        return {"split": "all", **lives, **arguments}

    def references(self) -> list[str]:
        if self.setup.split == "test":
            return [MINIMAX_VALUE if self._always_cheats else "bayes", "interpolated"]
        if self._always_cheats:
            return ["best-response", MINIMAX_VALUE, "candidates"]
        return ["optimal"] if self._fair else ["candidates"]

    def optimal_in(self, agent: Any) -> Collection[str]:
        if self.setup.split == "test":
            return ()
        if self._always_cheats:
            # Each length is one game, so fewer mistakes are better by every figure.
            return self.figures() if self._best_against_cheater(agent) else ()
        if not self._fair or type(agent) not in (Optimal, BestResponse):
            return ()
        plans = map(Optimal(self.setup).opening, self._lengths)
        if not all(plan.proven for plan in plans):
            return ()
        # With fewer lives, the fewest mistakes and the most wins take different plans.
        return {self.measure, WIN_RATE} if self._played_out else {self.measure}

    def _best_against_cheater(self, agent: Any) -> bool:
        if type(self.engine.host) is hosts.Minimax:
            return type(agent) in (BestResponse, Minimax)
        if type(agent) is not BestResponse:
            return False
        plans = map(agent.opening, self._lengths)
        return all(plan.lower >= min(plan.upper, self.setup.lives) for plan in plans)

    def bound(self, name: str, cases: list[str]) -> tuple[bool, Bools, Ints]:
        if name == LOWER_BOUND and not self._always_cheats:
            raise GuessGymError(
                f"{name} is a row for hosts that always cheat; see `guessgym solve hangman`"
            )
        pool, solved = self.setup.pool, dict[int, Any]()
        if name == LOWER_BOUND and type(self.engine.host) is not hosts.Minimax:
            for length in self._lengths:
                solved[length] = opening_plan(with_lengths(pool, length, length), self.engine.host)
        else:
            solved = {value.length: value for value in solve_lengths(pool)}
        side = "lower" if name == LOWER_BOUND else "upper"
        mistakes = np.minimum([getattr(solved[len(w)], side) for w in cases], self.setup.lives)
        exact = all(value.lower == value.upper for value in solved.values())
        return exact, mistakes < self.setup.lives, mistakes

    def group(self, case: str) -> int:
        return len(case)

    def all_weights(self) -> Floats | None:
        """The known words show how heavy a word can be, which the test words may not."""
        if not self.unseen or self.engine.case_weights() is None:
            return None
        weights = self.engine.case_weights()
        if self.setup.weights is not None:
            alike = np.isin(self.setup.known.lengths, self._lengths) & (self.setup.weights > 0)
            weights = self.setup.weights[alike] if alike.any() else weights
        return np.asarray(weights)

    def alike_cases(self) -> list[range]:
        """A host that always cheats plays the same game whichever word it began with."""
        return list(map(self.engine.draw.cases.rows_of_length, self._lengths * self._always_cheats))

    def figures(self) -> dict[str, Figure]:
        enough = self.setup.lives >= DEFAULT_LIVES
        return super().figures() | ({_SIX_LIVES: _wins_with(DEFAULT_LIVES)} if enough else {})

    def columns(self) -> list[str]:
        # Played out, every word is found in the end.
        always_won = self._played_out and self.setup.lives > DEFAULT_LIVES
        return [self.score, _SIX_LIVES if always_won else WIN_RATE]

    def curves(self) -> Iterator[Curve]:
        mistakes = self.figures()[self.score]
        by_length = {length: mistakes._replace(group=length) for length in self._lengths}
        yield Curve("Mistakes by word length", "letters", mistakes.heading, by_length)
        # Against a cheater one length is one game, which a table tells better than a step does.
        if len(self.alike_cases()) != 1:
            by_lives = {lives: _wins_with(lives) for lives in range(1, self.setup.lives + 1)}
            yield Curve("Wins by lives", "lives", "wins", by_lives)

    def may_show(self, case: str, observation: Array) -> bool:
        """A board that only slurs fit all but spells one, whichever word a cheater began with."""
        pool = self.setup.pool
        fitting = fitting_rows(word_index(pool), observation)
        return not is_slur(case) and not all(is_slur(pool.words[row]) for row in fitting)

    def card(self, mistake: Mistake) -> Card:
        cheater = self.engine.host if self._always_cheats else None
        position = Position(self.setup, mistake.observation, cheater)
        return replace(position.card(mistake), stake=self._stake(mistake, len(position.rows)))

    def _stake(self, mistake: Mistake, fitting: int) -> str:
        if self.measure == WIN_RATE:
            return stake_text(mistake.best_value, mistake.played_value)
        if self._played_out or fitting > _MOST_WORDS_FOR_A_STAKE:
            return ""
        values = self._win_solver.values_for(mistake.observation[None], np.array([mistake.played]))
        moves = values.moves[0]
        return stake_text(moves.max(), moves[mistake.played]) if values.exact[0] else ""

    @cached_property
    def _win_solver(self) -> Solver:
        engine = self.engine
        arguments = {**engine.arguments, **engine.loaded_arguments(), "reward": "win"}
        solver: Solver = engine.game.solver_for(engine.game.make_engine(1, arguments))
        return solver

    def replay(self, ended: Any, steps: list[tuple[int, Array]]) -> tuple[list[ReplayStep], str]:
        moves, view = [], ended.view(0)
        for action, after in steps:
            shown, letter = HangmanView.of(after, self.setup).shown, self.setup.alphabet[action]
            moves.append(ReplayStep(letter, letter in shown, shown))
        mistakes = f"{view.mistakes} mistake{'s' * (view.mistakes != 1)}"
        return moves, f"{'Found' if view.won else 'Missed'} “{view.faint}” with {mistakes}"
