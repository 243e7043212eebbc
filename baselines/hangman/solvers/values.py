"""What each guess is worth from any position, against a fair host or a cheater."""

from typing import Any

import numpy as np

from ....envs.arrays import Array, Bools, Floats, Ints
from ....envs.core.spec import find_game
from ....envs.errors import GuessGymError, no_optimum
from ....envs.hangman import hosts
from ....envs.hangman.observation import BLANK, FIRST_LETTER, places
from ....envs.hangman.word_index import families_of, fitting_rows, word_index
from ....envs.hangman.words import with_lengths
from ....envs.progress import searching
from ...solver import Solver, Values
from .costs import Cost, MinimaxCosts, SearchedCosts, tables_for
from .equilibrium import equilibria_of, mean_bounds
from .positions import survey
from .search import check_host, weights_of


def hangman_solver(engine: Any) -> Solver:
    setup, other_side = engine.setup, engine.other_side()
    if setup.split == "test":
        raise no_optimum("on unseen words", 'set split="all" or "train", with no test_words')
    if setup.lives < setup.action_count:
        raise no_optimum(f"with {setup.lives} lives", "set lives=None to play each word out")
    if engine.arguments.get("reward", "mistakes") != "mistakes":
        raise no_optimum("for a reward of wins", 'set reward="mistakes"')
    # With one word left there is nothing to swap to.
    if (threshold := other_side.get("cheat_threshold", 0)) in (0, 1):
        return HangmanSolver(engine, None)
    if threshold is not None:
        raise no_optimum("against a host that starts fair", "set cheat_threshold=None")
    try:
        check_host(other_side["adversary"], setup.pool)
    except GuessGymError as error:
        raise no_optimum("against this adversary", str(error)) from None
    return HangmanSolver(engine, other_side["adversary"])


class HangmanSolver(Solver):
    """Against a fair host, which is None, or one that always cheats."""

    def __init__(self, engine: Any, host: hosts.Host | None) -> None:
        super().__init__(engine)
        self._host, self._tables = host, tables_for(self.setup.pool)
        self._by_length: dict[int, SearchedCosts | MinimaxCosts] = {}
        self._best: dict[int, Cost] = {}

    def values(self, observations: Array) -> Values:
        return self._values(observations, np.ones(self.setup.action_count + 1, np.bool_))

    def values_for(self, observations: Array, actions: Ints) -> Values:
        return self._values(observations, np.eye(self.setup.action_count + 1, dtype=bool)[actions])

    def cut_short(self, ended: Any) -> Bools:
        """Even with a life for each letter, repeated guesses can use them all up."""
        lost: Bools = ~ended.won
        return lost

    def chosen_games(self) -> Any:
        return find_game("hangman").make_engine(1, self.setup.arguments() | {"lives": None})

    def game_value(self) -> tuple[float, float]:
        return mean_bounds(equilibria_of(self.setup.pool))

    def host_weights(self) -> Floats:
        """For `word_weights="equilibrium"`: by row of the pool, on a scale of each length's own."""
        weights = [each.weights for each in equilibria_of(self.setup.pool)]
        return np.concatenate(weights, dtype=np.float64)

    def _values(self, observations: Array, asked: Bools) -> Values:
        counts, keys, hidden = survey(self.setup.pool, observations)
        unsolved = (places(observations) == BLANK).any(axis=1)
        if (unsolved & (counts == 0)).any():
            raise no_optimum("for a word outside the list", "deal only words that are in play")
        # A letter that no fitting word hides wastes a turn, and one word alone costs no more.
        wasted = ~hidden & unsolved[:, None]
        moves, exact = np.where(wasted, -1.0, 0.0), np.ones(len(observations), np.bool_)
        wanted, games = asked & hidden, np.flatnonzero(counts > 1)
        found: dict[tuple[int, Any], Cost] = {}
        done, total = 0, int(wanted[games].sum()) + len(games)
        with searching("moves valued") as report:
            for game, key in zip(games, keys[games].tolist(), strict=True):
                if key not in self._best:
                    self._best[key] = self._best_move(observations[game])
                best = found[key, self._best[key].letter] = self._best[key]
                moves[game] = np.where(wasted[game], -best.mistakes - 1, -np.inf)
                letters: list[Any] = [best.letter, *wanted[game].nonzero()[0].tolist()]
                for letter in letters:
                    if (key, letter) not in found:
                        costs, rows = self._position(observations[game])
                        found[key, letter] = costs.after(rows, letter)
                    report(done := done + 1, total)
                    moves[game, letter] = 0 - found[key, letter].mistakes  # Never -0.0.
                    exact[game] &= found[key, letter].exact
        return Values(moves, exact)

    def _best_move(self, observation: Array) -> Cost:
        costs, rows = self._position(observation)
        if (best := costs.of(rows)).letter is not None:
            return best
        # Only a letter that splits the words is open in every position that they fit.
        likeliest = np.argsort(-np.bincount(costs.words.codes[rows].ravel())[FIRST_LETTER:])
        splitting = (n for n in likeliest.tolist() if len(families_of(costs.words, rows, n)) > 1)
        return best._replace(letter=next(n for n in splitting if costs.after(rows, n) == best))

    def _position(self, observation: Array) -> tuple[SearchedCosts | MinimaxCosts, Ints]:
        length = int(np.count_nonzero(places(observation)))
        if length not in self._by_length:
            words = with_lengths(self.setup.pool, length, length)
            weights = weights_of(self.setup, length, self._host)
            self._by_length[length] = (
                MinimaxCosts(words)
                if type(self._host) is hosts.Minimax
                else SearchedCosts(words, self._host, weights, self._tables)
            )
        costs = self._by_length[length]
        return costs, fitting_rows(word_index(costs.words), observation)
