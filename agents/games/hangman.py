"""Learning both Hangman games."""

from types import MappingProxyType
from typing import Any

from ...envs.core.engine import Options
from ...envs.errors import GuessGymError, quoted, whole_number
from ...envs.hangman.engine import HangmanEngine
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.words import WordList, hold_out
from ..policies.hangman_network import ConvolutionNetwork
from ..policies.hangman_tables import PairNetwork, WindowNetwork
from ..policies.learning import HeldOut, Learning
from ..policies.metadata import Metadata, WordFacts
from ..policies.network import FlatNetwork

_MOST_DEFAULT_VALIDATION_WORDS = 1000


class HangmanLearning(Learning):
    """No network sees the lives, so one policy serves any number of them."""

    networks = ConvolutionNetwork, PairNetwork, WindowNetwork, FlatNetwork
    ignored_columns = 1
    teacher = "words"
    own_teachers = MappingProxyType({"words": f"{__package__}.hidden_letters:LearnWords"})

    def facts(self, setup: HangmanSetup) -> dict[str, Any]:
        stated = {k: getattr(setup, k) for k in ("alphabet", "split", "split_seed", "test_size")}
        return {"words": WordFacts(digest=setup.words.digest, size=len(setup.words), **stated)}

    def trained_setup(self, metadata: Metadata, setup: Any, origin: str) -> Any:
        if not (isinstance(setup, HangmanSetup) and metadata.words):
            raise GuessGymError(f"{origin} is a policy for {metadata.game}, not for this game")
        if (alphabet := metadata.words.alphabet) != setup.alphabet:
            raise GuessGymError(
                f"{origin} was trained on the alphabet {quoted(alphabet)}, "
                f"but these words use {quoted(setup.alphabet)}; "
                f"set alphabet={alphabet} to play with its letters and skip other words"
            )
        return setup

    def without_test_cases(self, engine: HangmanEngine) -> Options:
        known, test = engine.setup.known, engine.setup.test_words
        if test is None:
            return {}
        if not (rest := set(known.words).difference(test.words)):
            raise GuessGymError("every word is in test_words, so none is left to train on")
        return {"words": WordList(rest, known.alphabet)}

    def validation_words(self, engine: HangmanEngine, old_rules: bool) -> int:
        """None where the guesser is meant to know every word that it will be scored on."""
        cheats = engine.player_argument is not None
        if cheats or (engine.setup.split == "all" and not old_rules):
            return 0
        return min(len(engine.setup.pool) // 10, _MOST_DEFAULT_VALIDATION_WORDS)

    def hold_out(self, engine: HangmanEngine, size: int) -> HeldOut:
        pool = engine.setup.pool
        if not whole_number("validation.words", size, 0, len(pool) - 1):
            return HeldOut()
        rest, held_out = hold_out(pool, "validation", size)
        unset = dict.fromkeys(("length", "hard_words", "test_words", "alphabet"))
        unsplit = unset | {"split": "all", "test_size": 0, "hard_rate": 0}
        weights, hard = engine.draw.weights, engine.loaded_arguments()["hard_words"]
        training: dict[str, Any] = unsplit | {"words": rest, "word_weights": weights}
        if hard is not None and (kept := [word for word in hard.words if word in rest.rows]):
            training |= {"hard_words": kept, "hard_rate": engine.arguments.get("hard_rate", 0)}
        if weights is not None and not weights.of(held_out).any():
            weights = None
        validation = unsplit | {"words": held_out, "word_weights": weights}
        split = f"{size:,} words held out of {engine.setup.split}"
        return HeldOut(training, validation, every_case=True, split=split)
