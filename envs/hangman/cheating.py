"""A batch of Hangman games whose host swaps its word while staying consistent."""

from typing import Any

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Masks, members_of
from ..compiled import kernel
from ..core.engine import WAIT
from ..core.positions import Positions
from ..errors import GuessGymError, quoted, switch, whole_number
from . import swapping
from .engine import HangmanEngine
from .hosts import Dodge, Host, LargestFamily, Minimax, ask, host_of
from .minimax import worst_answer
from .observation import PLACES
from .positions import draw_known
from .swapping import NO_WORD
from .word_index import families_of, word_index
from .words import MOST_LETTERS

_COMPILED_HOSTS: dict[type, int] = {LargestFamily: swapping.LARGEST, Dodge: swapping.DODGE}
_KEYS = np.random.default_rng(0).integers(2**63, size=PLACES + MOST_LETTERS)


class CheatingEngine(HangmanEngine):
    player_argument = "adversary"

    def __init__(
        self,
        count: int,
        *,
        split: str = "all",
        lives: int | None = None,
        adversary: str | Host = "largest-family",
        cheat_threshold: int | None = None,
        cheat: bool = True,
        transparent: bool = False,
        ghost: bool = False,
        **fair_arguments: Any,
    ) -> None:
        super().__init__(count, split=split, lives=lives, **fair_arguments)
        self.adversary, self.host = adversary, host_of(adversary)
        if cheat_threshold is not None:
            cheat_threshold = whole_number("cheat_threshold", cheat_threshold, 0)
        self.cheat_threshold = cheat_threshold
        self.cheat = switch("cheat", cheat)
        self.transparent = switch("transparent", transparent)
        self.ghost = switch("ghost", ghost)
        self.fitting_counts = np.zeros(count, np.int64)
        self._cheater = swapping.State(
            lengths=np.zeros(count, np.int64),
            fitting=np.zeros((count, word_index(self.setup.pool).blocks.max()), np.uint64),
            counts=self.fitting_counts,
            held=np.zeros(count, np.int64),
            given_up=np.full(count, NO_WORD),
            words=self._words,
        )
        self._denied_a_word = np.zeros(count, np.bool_)

    def play(self, actions: Ints) -> Floats:
        games = cheating = self._open_turn(actions)
        answers = np.full(self.count, swapping.HONEST)
        if self.cheat_threshold is not None:
            cheating = games[self.fitting_counts[games] <= self.cheat_threshold]
        if self.cheat:
            answers[cheating] = self._ask_host(cheating, actions)
        return self._answer(games, actions, answers)

    def play_answering(self, actions: Ints, answers: Ints) -> Floats:
        """Play with an outside host's answers, each one of that game's `families`."""
        games = self._open_turn(actions)
        for game in games:
            if answers[game] not in self.families(game, actions[game]):
                raise GuessGymError(f"no fitting word gives the answer {answers[game]:#b}")
        return self._answer(games, actions, answers)

    def families(self, game: int, letter: int) -> dict[int, int]:
        """How many fitting words give each answer, in the order of `largest-family`'s choice."""
        families = families_of(self.setup.pool, self._fitting_rows(game), letter)
        return {answer: len(rows) for answer, rows in families.items()}

    def swapped_from(self, game: int) -> str | None:
        """The word given up at the last guess. It is a secret unless cheating is transparent."""
        row = self._cheater.given_up[game]
        return None if row == NO_WORD else self.setup.pool.words[row]

    def remarks(self) -> dict[str, Array]:
        remarks = {}
        if self.transparent:
            swaps = map(self.swapped_from, range(self.count))
            remarks["swapped_from"] = np.fromiter(swaps, object)
        if self.ghost:
            held = (self.setup.pool.words[row] for row in self._cheater.held)
            remarks["ghost"] = np.fromiter(held, object)
        return remarks

    def other_side(self) -> dict[str, Any]:
        return {
            "adversary": self.host,
            "cheat_threshold": self.cheat_threshold if self.cheat else 0,
        }

    def loaded_arguments(self) -> dict[str, Any]:
        return super().loaded_arguments() | {"adversary": self.adversary}

    def _admits(self, game: int, word: str) -> bool:
        pool, fitting = self.setup.pool, self._fitting_rows(game)
        row, limit = pool.rows.get(word, NO_WORD), self.cheat_threshold
        others = fitting[fitting != row]
        self._cheater.given_up[game] = NO_WORD
        if row == self._cheater.held[game]:
            if not (self.cheat and len(others) and (limit is None or len(fitting) <= limit)):
                return True
            chance = np.random.default_rng([int(self.streams.states[game]), row])
            self._cheater.given_up[game], self._cheater.held[game] = row, chance.choice(others)
            self._words[game] = pool.codes[self._cheater.held[game]]
        if len(others) < len(fitting):
            block, bit = divmod(row - pool.starts[len(word)], 64)
            self._cheater.fitting[game, block] ^= np.uint64(1) << np.uint64(bit)
            self.fitting_counts[game], self._denied_a_word[game] = len(others), True
        return False

    def _shows_word(self, game: int) -> bool:
        return self.ghost or super()._shows_word(game)

    def _fitting_rows(self, game: int) -> Ints:
        first = self.setup.pool.starts[self._cheater.lengths[game]]
        rows: Ints = first + members_of(self._cheater.fitting[game])
        return rows

    def _open_turn(self, letters: Ints) -> Ints:
        """Forget the last swaps, and give the games where a new letter meets several words."""
        ends = self.terminated, self.truncated
        return _begin_turn(letters, self._masks, self.fitting_counts, *ends, self._cheater.given_up)

    def _ask_host(self, games: Ints, letters: Ints) -> int | list[int] | Ints:
        pool, kind = self.setup.pool, type(self.host)
        if kind in _COMPILED_HOSTS:
            return _COMPILED_HOSTS[kind]
        if kind is not Minimax or self._denied_a_word[games].any():
            return [ask(self.host, pool, self._fitting_rows(g), letters[g]) for g in games]
        # Games that look alike and guess alike share one answer.
        keys = (
            self._observations[games, :-1] @ _KEYS[: PLACES + len(pool.alphabet)] + letters[games]
        )
        _, firsts, alike = np.unique(keys, return_index=True, return_inverse=True)
        answers = [worst_answer(pool, self._fitting_rows(g), letters[g]) for g in games[firsts]]
        return np.array(answers, np.int64)[alike]

    def _answer(self, games: Ints, letters: Ints, answers: Ints) -> Floats:
        swapping.step(self._cheater, self.setup.pool, games, letters, answers, self.streams.states)
        return super().play(letters)

    def _deal_rows(self, games: Ints, rows: Ints) -> None:
        super()._deal_rows(games, rows)
        swapping.begin(self._cheater, self.setup.pool, games, rows)
        self._denied_a_word[games] = False

    def _deal_fitting(self, games: Ints, positions: Positions) -> None:
        setup = self.setup
        if setup.split == "test":
            raise GuessGymError(
                "a position never draws test words, and this cheater holds no others; "
                "make the environment with split='train'"
            )
        known_rows = draw_known(setup, positions, self.streams.uniform(games), any_word=True)
        # The pool is the known words of some lengths, in the same order.
        self._deal_rows(games, known_rows - setup.known.starts[setup.pool.lengths[0]])
        swapping.keep_fitting(self._cheater, setup.pool, games, positions)

    def _deal_words(self, games: Ints, words: list[str]) -> None:
        rows = self.setup.pool.rows
        for word in words:
            if word not in rows:
                raise GuessGymError(
                    f"the cheater only holds words in play, and {quoted(word)} is not"
                )
        self._deal_rows(games, np.array([rows[word] for word in words], np.int64))


@kernel
def _begin_turn(
    letters: Ints, masks: Masks, counts: Ints, terminated: Bools, truncated: Bools, given_up: Ints
) -> Ints:
    games, found = np.empty(len(letters), np.int64), 0
    for game, letter in enumerate(letters):
        if letter != WAIT:
            given_up[game] = NO_WORD
        games[found] = game
        fresh = (letter >= 0) & masks[game, max(letter, 0)]
        found += fresh & (counts[game] > 1) & ~(terminated[game] | truncated[game])
    return games[:found]
