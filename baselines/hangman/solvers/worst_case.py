"""What a host who knows the guesser can force: by its choice of word, or by cheating.

Lengths are dealt before the host has any say, so they keep their chances in the game.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from ....envs.arrays import Floats, Ints
from ....envs.core.adapters import RemembersError
from ....envs.core.players import Actor, Chance, bare, chance_of, play_out
from ....envs.core.wrapped import Wrapped, WrappedGames
from ....envs.hangman.hosts import HOSTS
from ....envs.hangman.minimax import solve_lengths
from ....envs.hangman.words import WordList, with_lengths
from ....envs.progress import searching
from ...solver import Solver, WorstCase
from ..ngrams import Random
from .equilibrium import equilibrium_of
from .guesser_tree import GuesserTree, TreeTooLargeError

_BATCH = 2048
_LEAST_SAMPLE = 1000
_KEPT_A_ROUND = 0.25


class WorstHost(Solver):
    """The part of Hangman's solver that studies a guesser. A cost is mistakes, or a loss."""

    def worst_case(self, player: Any) -> WorstCase | None:
        costs = []
        with searching("lengths studied") as report:
            for words in self._lists:
                cost = self._forced_cost(player, words)
                if cost is None:
                    return None
                costs.append(cost)
                report(len(costs), len(self._lists))
        return WorstCase(self._figure(costs), exact=True)

    def challengers(self, player: Any) -> list[dict[str, Any]]:
        trials = _Trials(self._fair_engine, player)
        hardest = [np.arange(len(words)) == trials.hardest(words) for words in self._lists]
        fair = [self._drawing(hardest)]
        if self._cheats:
            return fair + [{"adversary": name} for name in HOSTS]
        balanced = [np.array(equilibrium_of(words).weights) for words in self._lists]
        return [*fair, self._drawing(balanced)]

    def game_value(self) -> tuple[float, float] | None:
        if self._cheats:
            found = solve_lengths(self.setup.pool, self._shares)
            lower = [self._cost_of(value.lower) for value in found]
            upper = [self._cost_of(value.upper) for value in found]
        elif self.setup.lives == self.setup.action_count and not self._for_wins:
            solutions = [equilibrium_of(words) for words in self._lists]
            lower = [solution.lower for solution in solutions]
            upper = [solution.upper for solution in solutions]
        else:  # The equilibrium is that of words played out.
            return None
        least, most = sorted([self._figure(lower), self._figure(upper)])
        return least, most

    @cached_property
    def _shares(self) -> dict[int, float]:
        """The chance of each length that can be dealt."""
        totals = np.bincount(self.engine.draw.cases.lengths, self.engine.case_weights())
        return {length: totals[length] / totals.sum() for length in totals.nonzero()[0].tolist()}

    @cached_property
    def _lists(self) -> list[WordList]:
        return [with_lengths(self.setup.pool, length, length) for length in self._shares]

    @property
    def _cheats(self) -> bool:
        # With one word left there is nothing to swap to.
        return self.engine.other_side().get("cheat_threshold", 0) not in (0, 1)

    @property
    def _for_wins(self) -> bool:
        return bool(self.setup.reward == "win")

    @property
    def _honest(self) -> dict[str, Any]:
        """The arguments that keep the host to its word."""
        return {"cheat": False} if self._cheats else {}

    @cached_property
    def _fair_engine(self) -> Any:
        arguments = {**self.engine.arguments, **self.engine.loaded_arguments(), **self._honest}
        return self.engine.game.make_engine(1, arguments)

    def _cost_of(self, mistakes: Any) -> Any:
        """Of games that would take so many mistakes if they were played out."""
        lives = self.setup.lives
        return mistakes >= lives if self._for_wins else np.minimum(mistakes, lives)

    def _figure(self, costs: list[float]) -> float:
        """From a cost for each length, the mean mistakes or the win rate."""
        mean = float(np.average(costs, weights=list(self._shares.values())))
        return 1 - mean if self._for_wins else mean

    def _forced_cost(self, player: Any, words: WordList) -> float | None:
        """None where it cannot be worked out exactly."""
        if chance_of(player) is not Chance.STATED:
            # A cheater forces no more from a guesser without chance, since some word fits at last.
            mistakes = _Trials(self._fair_engine, player).sure_mistakes(words)
            return None if mistakes is None else float(self._cost_of(mistakes.max()))
        if type(bare(player)) is Random and not self._cheats:
            return max(map(self._cost_at_random, {len(set(word)) for word in words.words}))
        try:
            tree = GuesserTree(Actor(player, self.setup, "agent"), self.setup, words)
        except (TreeTooLargeError, RemembersError):
            return None
        return tree.cheaters_cost() if self._cheats else float(tree.word_costs().max())

    def _cost_at_random(self, letters: int) -> float:
        """Its tree is far too large, but its misses before the word's last letter have a law."""
        others = self.setup.action_count - letters
        misses = np.arange(others + 1)
        orders = math.comb(self.setup.action_count, letters)
        chances = np.array([math.comb(k + letters - 1, k) / orders for k in misses.tolist()])
        return float(chances @ self._cost_of(misses))

    def _drawing(self, weights: list[Floats]) -> dict[str, Any]:
        """The arguments of a fair host with these weights within each length."""
        by_word: dict[str, float] = {}
        for words, share, own in zip(self._lists, self._shares.values(), weights, strict=True):
            by_word.update(zip(words.words, (share * own / own.sum()).tolist(), strict=True))
        return {"word_weights": by_word, "hard_words": None, "hard_rate": 0, **self._honest}


class _Trials:
    """Plays chosen words against a fair host, each time with new luck."""

    def __init__(self, engine: Any, player: Any) -> None:
        self._engine = engine
        self._player = player
        self._played = 0

    def sure_mistakes(self, words: WordList) -> Ints | None:
        """Those on each word; None where the guesser does not always play a word alike."""
        rows = np.arange(len(words))
        if chance_of(self._player) is Chance.NONE:
            return self._play(words, rows)[0]
        repeats = max(2, _LEAST_SAMPLE // len(rows))
        mistakes, courses = self._play(words, np.tile(rows, repeats))
        alike = (courses.reshape(repeats, -1) == courses[: len(rows)]).all()
        return mistakes[: len(rows)] if alike else None

    def hardest(self, words: WordList) -> int:
        """The row of the word that seems to cost the most, by successive halving."""
        rows = np.arange(len(words))
        games = 2 * max(len(rows), _LEAST_SAMPLE)
        while len(rows) > 1:
            repeats = games // len(rows)
            mistakes, _ = self._play(words, np.tile(rows, repeats))
            order = np.argsort(-self._costs(mistakes).reshape(repeats, -1).mean(axis=0))
            rows = rows[order[: int(np.ceil(len(rows) * _KEPT_A_ROUND))]]
        return int(rows[0])

    def _costs(self, mistakes: Ints) -> Floats:
        setup = self._engine.setup
        costs = mistakes.astype(np.float64)
        if setup.reward == "win":  # The mistakes only break ties.
            costs = (mistakes == setup.lives) + costs / (10 * setup.lives)
        return costs

    def _play(self, words: WordList, rows: Ints) -> tuple[Ints, Ints]:
        """Each game's mistakes, and a number that stands for its guesses in order."""
        starts = range(0, len(rows), _BATCH)
        batches = [self._play_batch(words, rows[start : start + _BATCH]) for start in starts]
        mistakes, courses = np.hstack(batches)
        return mistakes, courses

    def _play_batch(self, words: WordList, rows: Ints) -> Ints:
        games = np.arange(len(rows))
        if isinstance(self._player, Wrapped):
            engine: Any = WrappedGames(self._engine, len(games), self._player.wrappers)
        else:
            engine = self._engine.batch(len(games))
        engine.streams.seed(self._played, games)
        self._played += len(games)
        engine.deal(games, {"word": [words.words[row] for row in rows.tolist()]})
        courses = np.zeros(len(games), np.int64)

        def watch(live: Ints, seen: Any, actions: Ints) -> None:
            courses[live] = 1_000_003 * courses[live] + actions + 1

        play_out(self._player, engine, watch)
        return np.stack([engine.scores(), courses])
