"""Scoring one agent in one environment."""

import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..agents.lookup import AgentSource, make_agent
from ..agents.playing import play_out
from ..agents.registry import find_game
from ..agents.sb3_zip import is_zip, load_sb3_zip
from ..agents.seen_words import seen_test_words
from ..envs.arrays import Bools, Floats, Ints
from ..envs.errors import GuessGymError, GuessGymWarning, whole_number
from ..envs.games import Games, Options
from ..envs.guess_who.games import GuessWhoGames
from ..envs.guess_who.table import SEATS
from ..envs.players import Player

_BATCH = 2048


class Episodes(NamedTuple):
    """One entry an episode."""

    cases: list[str]
    """What was dealt: the word, or in Guess Who "mine / theirs / first mover"."""
    won: Bools
    scores: Ints
    """Mistakes in Hangman, questions asked in Guess Who."""
    returns: Floats


@dataclass(frozen=True, eq=False)
class Evaluation:
    per_episode: Episodes
    score_name: str
    exhaustive: bool
    seen_test_words: int
    """How many of the test words a learned policy trained on. Above 0, the result flatters it."""

    @property
    def episodes(self) -> int:
        return len(self.per_episode.won)

    @property
    def win_rate(self) -> float:
        return float(self.per_episode.won.mean())

    @property
    def mean_reward(self) -> float:
        return float(self.per_episode.returns.mean())

    @property
    def mean_mistakes(self) -> float | None:
        return self._mean("mistakes")

    @property
    def mean_questions(self) -> float | None:
        return self._mean("questions")

    def _mean(self, name: str) -> float | None:
        return float(self.per_episode.scores.mean()) if name == self.score_name else None

    def __repr__(self) -> str:
        mean = f"mean_{self.score_name}={self._mean(self.score_name):.3f}"
        return f"Evaluation(episodes={self.episodes}, win_rate={self.win_rate:.3f}, {mean})"


def evaluate(
    agent: AgentSource | Player,
    env_id: str,
    *,
    episodes: int | None = None,
    seed: int = 0,
    allow_pickle: bool = False,
    **env_arguments: Any,
) -> Evaluation:
    """Play `agent` (a name, a path, or anything with `predict`) in the environment `env_id`.

    With no `episodes`, every word of the split is played once, or every pair of secrets with
    each first mover. Agents given the same seed meet the same games.
    """
    return Match(agent, env_id, env_arguments, episodes, seed, allow_pickle).evaluate()


class Match:
    """An agent and the games that it is to play, checked and ready."""

    def __init__(
        self,
        agent: AgentSource | Player,
        env_id: str,
        env_arguments: Options,
        episodes: int | None = None,
        seed: int = 0,
        allow_pickle: bool = False,
    ) -> None:
        self.game = find_game(env_id)
        opponent = env_arguments.get("opponent")
        if allow_pickle and isinstance(opponent, str | os.PathLike) and is_zip(opponent):
            env_arguments = {**env_arguments, "opponent": load_sb3_zip(opponent)}
        self.sample: Any = self.game.engine.from_arguments(1, env_arguments)
        """A batch of one, for its setup and opponent."""
        self._guess_who = isinstance(self.sample, GuessWhoGames)
        self._arguments = {**env_arguments, **self._loaded_arguments()}
        self.score_name = next(iter(self.sample.scores()))
        self.exhaustive = episodes is None
        if self.exhaustive and env_arguments.get("hard_rate"):
            raise GuessGymError("hard_rate changes how words are drawn, so it needs episodes")
        self.episodes = (
            self._case_count() if self.exhaustive else whole_number("episodes", episodes, 1)
        )
        # Scrambled, so that neighbouring seeds share no games.
        sequence = np.random.SeedSequence(whole_number("seed", seed, 0))
        self._first_seed = int(sequence.generate_state(1, np.uint64)[0])
        name = "this policy"
        if isinstance(agent, str | os.PathLike):
            name = os.fspath(agent)
            agent = make_agent(agent, self.sample, allow_pickle=allow_pickle)
        self.agent: Any = agent
        self.seen_test_words = self._flag_seen_test_words(name)

    def evaluate(self, report: Callable[[int, int], None] | None = None) -> Evaluation:
        batches = list(self.batches(report))
        cases = [case for batch in batches for case in batch.cases]
        arrays = (np.concatenate(column) for column in list(zip(*batches, strict=True))[1:])
        played = Episodes(cases, *arrays)
        return Evaluation(played, self.score_name, self.exhaustive, self.seen_test_words)

    def batches(self, report: Callable[[int, int], None] | None = None) -> Iterator[Episodes]:
        """The episodes in order, a batch at a time, so that memory need not grow with them."""
        for start in range(0, self.episodes, _BATCH):
            numbers = range(start, min(start + _BATCH, self.episodes))
            games = self.deal(numbers)
            cases = self._cases(games)
            returns, _ = play_out(self.agent, games)
            yield Episodes(cases, games.won, games.scores()[self.score_name], returns)
            if report is not None:
                report(numbers.stop, self.episodes)

    def deal(self, numbers: range) -> Games[Any]:
        """These episodes at their start. Each depends only on the seed and its own number."""
        games: Games[Any] = self.game.engine(len(numbers), **self._arguments)
        everyone = np.arange(len(numbers))
        games.chance.seed(self._first_seed + numbers.start, everyone)
        games.deal(everyone, self._options(numbers) if self.exhaustive else None)
        return games

    def _loaded_arguments(self) -> Options:
        """What the sample read or built, for every batch to share."""
        setup = self.sample.setup
        if not self._guess_who:
            return {"words": setup.words}
        opponent = self.sample.opponent
        return {"board": setup.board, "opponent": opponent, "name_questions": setup.name_questions}

    def _case_count(self) -> int:
        if not self._guess_who:
            return len(self.sample.setup.pool)
        size = len(self.sample.setup.board)
        return size if self.sample.opponent is None else 2 * size * size

    def _options(self, numbers: range) -> Options:
        if not self._guess_who:
            return {"word": self.sample.setup.pool.words[numbers.start : numbers.stop]}
        names = self.sample.setup.board.names
        size = len(names)
        return {
            "secrets": [(names[n // size % size], names[n % size]) for n in numbers],
            "first": [SEATS[n // size**2] for n in numbers],
        }

    def _cases(self, games: Any) -> list[str]:
        if not self._guess_who:
            return [games.secrets(game)["word"] for game in range(games.count)]
        names, table = games.setup.board.names, games.table
        dealt = zip(*table.characters, table.first_movers, strict=True)
        return [
            f"{names[mine]} / {names[theirs]} / {SEATS[first]}" for mine, theirs, first in dealt
        ]

    def _flag_seen_test_words(self, name: str) -> int:
        seen = seen_test_words(self.agent, self.sample.setup)
        if seen:
            warnings.warn(
                f"{name} trained on {seen:,} of these {len(self.sample.setup.pool):,} "
                "test words, so they do not count as unseen",
                GuessGymWarning,
                stacklevel=4,
            )
        return seen
