"""Scoring one agent in one environment."""

import os
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from ..agents.language.model import LanguageModel, Transcript, usage
from ..agents.loading.consent import consenting
from ..agents.loading.game_files import load_game
from ..agents.loading.players import build_agent, flag_seen_words, load_wrapper
from ..agents.loading.source import AgentSource, kind_of
from ..envs.arrays import Bools, Floats, Ints
from ..envs.core.engine import Engine, Options
from ..envs.core.players import Player, Watcher, play_out
from ..envs.core.spec import GameSpec
from ..envs.core.wrapped import Wrapped
from ..envs.errors import GuessGymError, quoted, whole_number

_BATCH = 2048


class Episodes(NamedTuple):
    """One entry an episode."""

    cases: list[str]
    """What was dealt, as the engine names it."""
    won: Bools
    scores: Ints
    """What the game counts, such as mistakes."""
    returns: Floats


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` found: the means, and in `per_episode` every game."""

    per_episode: Episodes
    score_name: str
    exhaustive: bool
    seen_test_words: int
    """How many of the test words a learned policy trained on. Above 0, the result flatters it."""
    transcripts: Sequence[Transcript] = ()
    """A language model's prompts and replies, a list an episode."""

    @property
    def usage(self) -> dict[str, Any]:
        """A language model's `replies`, how many were `unreadable`, and its tokens."""
        return usage(self.transcripts)

    @property
    def episodes(self) -> int:
        """How many games were played."""
        return len(self.per_episode.won)

    @property
    def win_rate(self) -> float:
        """The share of games won."""
        return float(self.per_episode.won.mean())

    @property
    def mean_reward(self) -> float:
        """The mean of the games' total rewards."""
        return float(self.per_episode.returns.mean())

    @property
    def mean_score(self) -> float:
        """The mean of what the game counts. `mean_` and the score's name gives it too."""
        return float(self.per_episode.scores.mean())

    @property
    def mean_mistakes(self) -> float | None:
        """None in a game that counts something else."""
        return self.mean_score if self.score_name == "mistakes" else None

    @property
    def mean_questions(self) -> float | None:
        """None in a game that counts something else."""
        return self.mean_score if self.score_name == "questions" else None

    def __getattr__(self, name: str) -> float:
        if name.startswith("mean_") and name == f"mean_{self.score_name}":
            return self.mean_score
        raise AttributeError(f"an Evaluation has no attribute {name!r}")

    def __repr__(self) -> str:
        mean = f"mean_{self.score_name}={self.mean_score:.3f}"
        return f"Evaluation(episodes={self.episodes}, win_rate={self.win_rate:.3f}, {mean})"


def evaluate(
    agent: AgentSource | Player | LanguageModel,
    env_id: str,
    *,
    episodes: int | None = None,
    seed: int = 0,
    allow_pickle: bool = False,
    allow_code: bool = False,
    wrappers: Sequence[Any] = (),
    **env_arguments: Any,
) -> Evaluation:
    """Play `agent` (a name, a path, a `LanguageModel` or anything with `predict`) in `env_id`.

    With no `episodes`, every case is played once: each word of the split, or each pair of secrets
    with each first mover. Agents given the same seed meet the same games. `wrappers` are the
    Gymnasium wrappers that the policy was trained under, innermost first.
    """
    with consenting(allow_code, allow_pickle):
        engine = open_engine(load_game(env_id), env_arguments)
        return Match(agent, engine, episodes, seed, wrappers).evaluate()


def open_engine(game: GameSpec, arguments: Options) -> Any:
    """A batch of one, for judging a player. Its other side may be the user's own code."""
    kind = game.part("engine")
    side, arguments = kind.player_argument, kind.for_scoring(arguments)
    if kind_of(arguments.get(side)) in ("code", "model"):
        setup = game.make_engine(1, {k: v for k, v in arguments.items() if k != side}).setup
        arguments = {**arguments, side: build_agent(arguments[side], game, setup, role=side)}
    return game.make_engine(1, arguments)


class Match:
    """An agent and the games that it is to play, checked and ready."""

    def __init__(
        self,
        agent: AgentSource | Player | LanguageModel | None,
        engine: Engine[Any],
        episodes: int | None = None,
        seed: int = 0,
        wrappers: Sequence[Any] = (),
    ) -> None:
        self.engine = engine
        """The games are batches like this one, which is itself never dealt."""
        self.exhaustive = episodes is None
        self.episodes = (
            engine.case_count() if self.exhaustive else whole_number("episodes", episodes, 1)
        )
        # Scrambled, so that neighbouring seeds share no games.
        sequence = np.random.SeedSequence(whole_number("seed", seed, 0))
        self._first_seed = int(sequence.generate_state(1, np.uint64)[0])
        name = "this policy"
        if isinstance(agent, str | os.PathLike):
            name, facing = os.fspath(agent), engine.other_side()
            agent = build_agent(agent, engine.game, engine.setup, seed, facing)
        elif callable(agent) and not hasattr(agent, "predict"):
            raise GuessGymError(
                "the agent needs a predict method; a function from prompt to reply "
                "plays as LanguageModel(function)"
            )
        if not isinstance(wrappers, list | tuple):
            raise GuessGymError(f"wrappers must be a list, not {quoted(wrappers)}")
        loaded = [load_wrapper(wrapper) for wrapper in wrappers]
        self.agent: Any = Wrapped(cast(Player, agent), loaded) if loaded else agent
        self.transcripts: list[Transcript] = []
        self.seen_test_words = flag_seen_words(agent, engine.setup, name)

    def evaluate(self, report: Callable[[int, int], None] | None = None) -> Evaluation:
        batches = list(self.batches(report))
        cases = [case for batch in batches for case in batch.cases]
        arrays = (np.concatenate(column) for column in list(zip(*batches, strict=True))[1:])
        played = Episodes(cases, *arrays)
        facts = self.engine.game.score, self.exhaustive, self.seen_test_words
        return Evaluation(played, *facts, self.transcripts)

    def batches(self, report: Callable[[int, int], None] | None = None) -> Iterator[Episodes]:
        """The episodes in order, a batch at a time, so that memory need not grow with them."""
        for numbers in self.spans():

            def watch(live: Sized, *unused: Any, end: int = numbers.stop) -> None:
                if report is not None:
                    report(end - len(live), self.episodes)

            yield self.play(numbers, watch)
            watch(())

    def spans(self, numbers: range | None = None) -> Iterator[range]:
        numbers = range(self.episodes) if numbers is None else numbers
        return (numbers[start : start + _BATCH] for start in range(0, len(numbers), _BATCH))

    def play(self, numbers: range, watch: Watcher | None = None) -> Episodes:
        engine = self.deal(numbers)
        cases = engine.case_names()
        if isinstance(self.agent, LanguageModel):
            returns, transcripts = self.agent.play(engine, watch)
            self.transcripts += transcripts
        else:
            returns = play_out(self.agent, engine, watch)
        return Episodes(cases, engine.won, engine.scores(), returns)

    def deal(self, numbers: range) -> Engine[Any]:
        """These episodes at their start. Each depends only on the seed and its own number."""
        engine, everyone = self.engine.batch(len(numbers)), np.arange(len(numbers))
        engine.streams.seed(self._first_seed + numbers.start, everyone)
        engine.deal(everyone, engine.case_options(numbers) if self.exhaustive else None)
        return engine
