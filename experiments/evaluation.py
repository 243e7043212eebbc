"""Scoring one agent in one environment."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from ..agents.language.model import LanguageModel, Transcript
from ..agents.loading.consent import consenting
from ..agents.loading.game_files import load_game
from ..agents.loading.source import AgentSource, kind_of
from ..agents.players import build_agent, flag_seen_words, load_wrapper
from ..baselines.solver import Solver
from ..envs.arrays import Array, Bools, Ints
from ..envs.core.agent import Agent
from ..envs.core.engine import Engine, Options
from ..envs.core.players import Player, bare, play_out, playing
from ..envs.core.spec import GameSpec
from ..envs.core.wrapped import Wrapped, WrappedGames
from ..envs.errors import GuessGymError, GuessGymWarning, no_optimum, quoted, switch, whole_number
from ..envs.progress import Report
from .checker import check_scores, is_ours
from .ledger import Ledger, Losses, Tallies
from .outcomes import Episodes, Evaluation

__all__ = [
    "Episodes",
    "Evaluation",
    "Match",
    "as_written",
    "evaluate",
    "open_engine",
]

_BATCH = 2048
_SAMPLE_OF_LEVELS = 64
_MOST_CASES = 100_000_000
_TURNS_TO_HALFWAY = 20


def evaluate(
    agent: AgentSource | Player | LanguageModel,
    env_id: str,
    *,
    episodes: int | None = None,
    seed: int = 0,
    allow_pickle: bool = False,
    allow_code: bool = False,
    wrappers: Sequence[Any] = (),
    regret: bool = False,
    deterministic: bool | None = None,
    **env_arguments: Any,
) -> Evaluation:
    """Play `agent` (a name, a path, a `LanguageModel` or anything with `predict`) in `env_id`.

    With no `episodes`, every case is played once: each word of the split, or each pair of secrets
    with each first mover. Agents given the same seed meet the same games. `wrappers` are the
    Gymnasium wrappers that the policy was trained under, innermost first. `regret` judges every
    move against best play, where that is known, and gives `mean_regret`. With
    `deterministic=False` the agent and its opponent play by their chances, where they have any.
    """
    with consenting(allow_code, allow_pickle):
        engine = open_engine(load_game(env_id), env_arguments, deterministic)
        result = Match(agent, engine, episodes, seed, wrappers, regret, deterministic).evaluate()
    return replace(result, played=engine.game.caption(as_written(engine, env_arguments)))


def open_engine(game: GameSpec, arguments: Options, deterministic: bool | None = None) -> Any:
    """A batch of one, for judging a player. Its other side may be the user's own code."""
    kind = game.part("engine")
    side = kind.player_argument
    arguments = kind.for_scoring(arguments)
    if kind_of(arguments.get(side)) in ("code", "model"):
        setup = game.make_engine(1, {k: v for k, v in arguments.items() if k != side}).setup
        arguments[side] = build_agent(arguments[side], game, setup, role=side)
    engine = game.make_engine(1, arguments)
    opponent = playing(engine.opponent, deterministic)
    if opponent is engine.opponent:
        return engine
    return game.make_engine(1, {**arguments, side: opponent})


def as_written(engine: Engine[Any], arguments: Options) -> Options:
    """The arguments of an opened engine, with its other side as the user named it."""
    return {**engine.arguments, **arguments}


class Match:
    """An agent and the games that it is to play, checked and ready."""

    def __init__(
        self,
        agent: AgentSource | Player | LanguageModel | None,
        engine: Engine[Any],
        episodes: int | None = None,
        seed: int = 0,
        wrappers: Sequence[Any] = (),
        regret: bool = False,
        deterministic: bool | None = None,
    ) -> None:
        if not is_ours(engine.game):
            check_scores(engine, every_case=episodes is None)
        self.engine = engine
        """The games are batches like this one, which is itself never dealt."""
        self.exhaustive = episodes is None
        self.episodes = _episode_count(engine, episodes)
        self.weights = engine.case_weights() if self.exhaustive else None
        self.solver: Any = engine.game.solver_for(engine) if switch("regret", regret) else None
        self.losses: Losses | None = None
        """Set before playing, it collects where the regret arises."""
        self.seed = whole_number("seed", seed, 0)
        # Scrambled, so that neighbouring seeds share no games.
        sequence = np.random.SeedSequence(self.seed)
        self._first_seed = int(sequence.generate_state(1, np.uint64)[0])
        name = "this policy"
        if isinstance(agent, str | os.PathLike):
            name = os.fspath(agent)
            agent = build_agent(agent, engine.game, engine.setup, seed, engine.other_side())
        _check_agent(agent, wrappers, regret)
        self.agent = _seated(agent, wrappers, deterministic)
        self.transcripts: list[Transcript] = []
        self.seen_test_words = flag_seen_words(agent, engine.setup, name)

    def evaluate(self, report: Report | None = None) -> Evaluation:
        result = self.joined(self.batches(report))
        if result.masked_moves:
            moves = int(result.tallies.moves.sum())
            warnings.warn(masked_notice(result.masked_moves, moves), GuessGymWarning, stacklevel=3)
        return result

    def joined(self, batches: Iterable[Evaluation]) -> Evaluation:
        parts = list(batches)
        cases = [case for part in parts for case in part.per_episode.cases]
        columns = zip(*((*part.per_episode[1:], *part.tallies) for part in parts), strict=True)
        won, scores, returns, *tallies = map(np.concatenate, columns)
        return self._result(Episodes(cases, won, scores, returns), Tallies(*tallies))

    def batches(self, report: Report | None = None) -> Iterator[Evaluation]:
        """The episodes in order, a batch at a time, so that memory need not grow with them."""
        for numbers in self.spans():
            yield self.play(numbers, report)
            if report:
                report(numbers.stop, self.episodes)

    def spans(self, numbers: range | None = None) -> Iterator[range]:
        numbers = range(self.episodes) if numbers is None else numbers
        size = self._batch_size
        return (numbers[start : start + size] for start in range(0, len(numbers), size))

    @cached_property
    def _batch_size(self) -> int:
        size: int = self.solver.batch_size if self.solver else _BATCH
        if isinstance(self.agent, Wrapped | LanguageModel):  # Each game holds much more then.
            size = min(size, _BATCH)
        if self.exhaustive:
            return size
        # One who solves each game's level holds only so many, and drawn games may share none.
        sides = bare(self.agent), bare(self.engine.opponent), self.solver
        limits = [side.games_at_once for side in sides if isinstance(side, Agent | Solver)]
        most = min([size, *filter(None, limits)])
        return most if most < size and self._levels_met() > most else size

    def _levels_met(self) -> int:
        """In a sample of games, which shows whether there are only a few."""
        games = self.engine.batch(_SAMPLE_OF_LEVELS)
        everyone = np.arange(games.count)
        games.streams.seed(0, everyone)
        games.deal(everyone)
        scoring = self.engine.game.part("scoring")(self.engine)
        return len({scoring.level(case) or case for case in games.case_names()})

    def play(self, numbers: range, report: Report | None = None) -> Evaluation:
        engine = self.deal(numbers)
        weights = np.ones(len(numbers))
        if self.weights is not None:
            weights = self.weights[numbers.start : numbers.stop]
        ledger = Ledger(engine, weights, self.solver, self.losses)
        turns = count(1)

        def watch(games: Ints, seen: Array, actions: Ints) -> None:
            ledger(games, seen, actions)
            if report:
                report(numbers.start + _games_worth(engine.over, next(turns)), self.episodes)

        if isinstance(self.agent, LanguageModel):
            returns, transcripts = self.agent.play(engine, watch)
            self.transcripts += transcripts
        else:
            returns = play_out(self.agent, engine, watch)
        episodes = Episodes(ledger.cases, engine.won, engine.scores(), returns)
        return self._result(episodes, ledger.closed())

    def deal(self, numbers: range) -> Engine[Any]:
        """These episodes at their start. Each depends only on the seed and its own number."""
        everyone = np.arange(len(numbers))
        if isinstance(self.agent, Wrapped):
            engine: Engine[Any] = WrappedGames(self.engine, len(numbers), self.agent.wrappers)
        else:
            engine = self.engine.batch(len(numbers))
        options = self.engine.case_options(numbers) if self.exhaustive else None
        engine.streams.seed(self._first_seed + numbers.start, everyone)
        engine.deal(everyone, options)
        return engine

    def _result(self, episodes: Episodes, tallies: Tallies) -> Evaluation:
        facts = self.engine.game.score, self.exhaustive, self.seen_test_words
        return Evaluation(episodes, *facts, self.transcripts, tallies)


def _check_agent(agent: object, wrappers: object, regret: bool) -> None:
    if not isinstance(wrappers, list | tuple):
        raise GuessGymError(f"wrappers must be a list, not {quoted(wrappers)}")
    if isinstance(agent, LanguageModel):
        if regret and agent.text_options.get("whole_words"):
            raise no_optimum("where whole words may be guessed", "set whole_words=False")
        if wrappers:
            raise GuessGymError("a language model reads text, so it takes no wrappers")
    elif callable(agent) and not hasattr(agent, "predict"):
        raise GuessGymError(
            "the agent needs a predict method; a function from prompt to reply "
            "plays as LanguageModel(function)"
        )


def _seated(agent: Any, wrappers: Sequence[Any], deterministic: bool | None) -> Any:
    """The agent together with how it is to be played."""
    if isinstance(agent, LanguageModel):
        return agent
    player = playing(agent, deterministic)
    return Wrapped(player, list(map(load_wrapper, wrappers))) if wrappers else player


def _episode_count(engine: Engine[Any], episodes: int | None) -> int:
    if episodes is not None:
        return whole_number("episodes", episodes, 1)
    if (cases := engine.case_count()) > _MOST_CASES:
        raise GuessGymError(
            f"playing every case once would take {cases:,} games, and the limit is "
            f"{_MOST_CASES:,}; give episodes (--episodes) to draw some of them"
        )
    return cases


def _games_worth(over: Bools, turn: int) -> int:
    """The work done on a batch. Games in play count in part, as none ends in the first turns."""
    ended = int(over.sum())
    return ended + (len(over) - ended) * turn // (turn + _TURNS_TO_HALFWAY)


def masked_notice(masked: int, moves: int) -> str:
    return (
        f"{masked:,} of {moves:,} moves were masked, such as a repeated guess, and each wasted a "
        "turn; a player that takes action_masks can avoid them"
    )
