"""The Gymnasium environments of both Hangman games."""

from typing import Any

from ..core.env import GameEnv
from ..core.vector import GameVectorEnv
from ..errors import switch
from .cheating import CheatingEngine
from .engine import HangmanEngine


class _Switch:
    """A setting of the cheater that can be changed during a game."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, env: Any, owner: type) -> Any:
        return self if env is None else getattr(env.engine, self._name)

    def __set__(self, env: Any, value: bool) -> None:
        setattr(env.engine, self._name, switch(self._name, value))


class _Fair:
    engine: Any

    @property
    def alphabet(self) -> str:
        """Action i guesses letter i."""
        return str(self.engine.setup.alphabet)

    @property
    def words(self) -> tuple[str, ...]:
        """The words that the host draws from, shortest first."""
        return tuple(self.engine.setup.pool.words)


class _Cheating(_Fair):
    cheat = _Switch()
    transparent = _Switch()
    ghost = _Switch()


class HangmanEnv(GameEnv[HangmanEngine], _Fair):
    """Hangman: the host draws a word, and the agent guesses letters until it is shown or lost.

    Arguments:
        words: "brown" (default), "web2", "common", "nltk:NAME", a path or a sequence of words.
        encoding, column: how a word file is saved, and which of its columns holds the words.
        split, split_seed, test_size: play the "train" (default) or "test" split, or "all".
        test_words: a separate test split; all of `words` is then for training.
        alphabet: play with these letters, and skip the words that have others.
        lives: the mistakes that lose the game, 6 by default; None plays the word out.
        reward: "mistakes" (default) or "win".
        length: one length, or (shortest, longest).
        word_weights: draw by weight: a mapping from words to numbers, "counts" or "equilibrium".
        hard_words, hard_rate: draw from these words with this probability.

    Actions: i guesses letter i of `alphabet`. A repeat is masked, and is a mistake.

    Observation: 32 places (0 past the end, 1 a blank, 2 + i letter i), then a flag for each
    letter guessed, then the lives left.

    Rewards: -1 a mistake; with reward="win", +1 or -1 at the end.

    Reset options: `word` or `length`; or `position`, an observation to start at.
    """

    game_name = "hangman"


class HangmanVectorEnv(GameVectorEnv[HangmanEngine], _Fair):
    __doc__, game_name = HangmanEnv.__doc__, HangmanEnv.game_name


class AdversarialHangmanEnv(GameEnv[CheatingEngine], _Cheating):
    """Hangman whose host may swap its word for any other that fits all that it has said.

    Arguments: those of HangmanEnv, with split="all" and lives=None as the defaults, and
        adversary: "largest-family" (default), "dodge", "minimax", or a host object.
        cheat_threshold: it plays fair while more words than this fit.
        cheat, transparent, ghost: whether it swaps, tells of swaps, and shows the word held.

    Actions: i guesses letter i of `alphabet`. A repeat is masked, and is a mistake.

    Observation: 32 places (0 past the end, 1 a blank, 2 + i letter i), then a flag for each
    letter guessed, then the lives left.

    Rewards: -1 a mistake; with reward="win", +1 or -1 at the end.

    Reset options: `word`, the first that it holds, or `length`; or `position`, an observation
    to start at.
    """

    game_name = "adversarial-hangman"


class AdversarialHangmanVectorEnv(GameVectorEnv[CheatingEngine], _Cheating):
    __doc__, game_name = AdversarialHangmanEnv.__doc__, AdversarialHangmanEnv.game_name
