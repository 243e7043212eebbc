"""The benchmark's sections."""

import importlib.util
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.spec import GAMES, GameSpec
from ...envs.errors import GuessGymWarning
from ...games import HANGMAN
from ..checker import is_ours
from ..evaluation import Match
from .lives import lives_rows
from .positions import deal_and_step_seconds
from .probes import in_new_process
from .stepping import YARDSTICK, single_step_rate, step_rates


class Measurement(NamedTuple):
    name: str
    value: float
    unit: str
    ratio: float
    """The value over that of `versus`, measured in the same way in this run."""
    versus: str


class Sizes(NamedTuple):
    steps: int
    batches: tuple[int, ...]
    episodes: int
    training_steps: int
    full: bool
    device: str = "cpu"
    """For the section ppo."""


FULL = Sizes(1000, (1, 4, 16, 64, 256, 1024, 4096, 16384), 2000, 16384, True)
QUICK = Sizes(30, (1, 64), 30, 256, False)

_BATCH = 1024
_PEER_ROUNDS = 5
_TARGETS = {"hangman-rl": 6.9, "hangman-fast": 6.5}
_SOLVERS = "minimax", "optimal", "equilibrium", "best-response"
_NAMES = {YARDSTICK: YARDSTICK} | {game.env_id: game.name for game in GAMES.values()}


def steps(sizes: Sizes) -> Iterator[Measurement]:
    yield from _stepping(_BATCH, sizes.steps, "")


def batches(sizes: Sizes) -> Iterator[Measurement]:
    for games in sizes.batches:
        # Enough steps for the games to fall out of phase, and no more for a large batch.
        count = min(sizes.steps, max(100, sizes.steps * 256 // games))
        yield from _stepping(games, count, f", batch of {games:,}")


def positions(sizes: Sizes) -> Iterator[Measurement]:
    for game in filter(is_ours, GAMES.values()):
        dealing, stepping = deal_and_step_seconds(game.env_id, _BATCH, min(sizes.steps, 200))
        yield Measurement(game.name, dealing * 1e6, "µs", dealing / stepping, "a step of the batch")


def memory(sizes: Sizes) -> Iterator[Measurement]:
    def peak(env_id: str, **arguments: Any) -> Any:
        return in_new_process("first_steps", env_id, _BATCH, min(sizes.steps, 100), arguments)

    if (yardstick := peak(YARDSTICK)) is None:
        _skip("peak memory cannot be read on this system")
        return
    yield Measurement(YARDSTICK, yardstick, "MB", 1, YARDSTICK)
    for game in GAMES.values():
        words = {"words": "web2"} if "words" in game.part("engine").files else {}
        used = peak(game.env_id, **words)
        yield Measurement(
            ", ".join([game.name, *words.values()]), used, "MB", used / yardstick, YARDSTICK
        )


def start(sizes: Sizes) -> Iterator[Measurement]:
    def seconds(env_id: str, cache: str) -> float:
        variables = {"NUMBA_CACHE_DIR": cache}
        return _time(lambda: in_new_process("first_steps", env_id, 1, 1, {}, variables=variables))

    yardstick = seconds(YARDSTICK, "")
    yield Measurement(YARDSTICK, yardstick, "s", 1, YARDSTICK)
    for game in GAMES.values():
        with tempfile.TemporaryDirectory() as cache:
            for state in ("compiling", "compiled before"):
                taken = seconds(game.env_id, cache)
                yield Measurement(f"{game.name}, {state}", taken, "s", taken / yardstick, YARDSTICK)


def agents(sizes: Sizes) -> Iterator[Measurement]:
    for game in GAMES.values():
        names = game.agent_names()
        rates = [_games_per_second(game, name, sizes.episodes) for name in names]
        for name, rate in zip(names, rates, strict=True):
            yield Measurement(f"{game.name}, {name}", rate, "games/s", rate / rates[0], names[0])


def regret(sizes: Sizes) -> Iterator[Measurement]:
    """Each command in a new process with no saved plans, after a short run that compiles."""

    def cost(command: str, shortest: int) -> Any:
        arguments = [*command.split(), "--set", "split=all", "--set", f"length={shortest},32"]
        with tempfile.TemporaryDirectory() as cache:
            return in_new_process("command_cost", arguments, variables={"GUESSGYM_CACHE": cache})

    commands = "solve hangman", "eval hangman bigram --regret --set lives=none"
    for command in commands:
        cost(command, 15)
    solving, judging = (cost(command, 7 if sizes.full else 13) for command in commands)
    for name, (seconds, peak) in {"solve": solving, "regret of bigram": judging}.items():
        label = f"{name}, {peak:.0f} MB" if peak else name
        yield Measurement(label, seconds, "CPU s", seconds / solving[0], "solve")


def lives(sizes: Sizes) -> Iterator[Measurement]:
    for row in lives_rows(shortest=1 if sizes.full else 13):
        yield Measurement(*row)


def training(sizes: Sizes) -> Iterator[Measurement]:
    if _can_train():
        from .training import training_rates

        for game in GAMES.values():
            yield from _beside_first(game, training_rates(game.env_id, sizes.training_steps))


def ppo(sizes: Sizes) -> Iterator[Measurement]:
    if _can_train():
        from .training import ppo_rates

        for game in GAMES.values():
            yield from _beside_first(game, ppo_rates(game.name, sizes.training_steps, sizes.device))


def learning(sizes: Sizes) -> Iterator[Measurement]:
    """A training that misses its target counts with its whole time."""
    if not _can_train():
        return
    seeds = [{"seed": n} for n in range(3)] if sizes.full else [{"rl.steps": sizes.training_steps}]
    turns = [
        [in_new_process("training_seconds", name, seed, goal) for name, goal in _TARGETS.items()]
        for seed in seeds
    ]
    seconds = np.mean(turns, axis=0)[:, 0].tolist()
    for column, (name, target) in enumerate(_TARGETS.items()):
        scores = ", ".join(f"{turn[column][1]:.2f}" for turn in turns)
        label, versus = f"{name} to {target} mistakes ({scores})", next(iter(_TARGETS))
        yield Measurement(label, seconds[column], "CPU s", seconds[column] / seconds[0], versus)


def peers(sizes: Sizes) -> Iterator[Measurement]:
    installed = importlib.util.find_spec("textarena") is not None
    rounds = []
    for _ in range(_PEER_ROUNDS):  # They take turns, so a busy spell slows both alike.
        peer = in_new_process("textarena_steps", sizes.episodes) if installed else None
        if peer is None:
            _skip("the peer needs textarena and nltk's words corpus")
            return
        rounds.append((peer, single_step_rate(HANGMAN.env_id, sizes.episodes)))
    theirs, single = map(statistics.median, zip(*rounds, strict=True))
    ours = {
        "TextArena Hangman": theirs,
        "hangman, single": single,
        f"hangman, batch of {_BATCH:,}": step_rates([HANGMAN.env_id], _BATCH, sizes.steps)[
            HANGMAN.env_id
        ],
    }
    for name, rate in ours.items():
        yield Measurement(name, rate, "steps/s", rate / theirs, "TextArena Hangman")


SECTIONS: dict[str, Callable[[Sizes], Iterator[Measurement]]] = {
    section.__name__: section
    for section in (
        steps,
        positions,
        memory,
        batches,
        agents,
        regret,
        lives,
        training,
        ppo,
        learning,
        start,
        peers,
    )
}
ON_REQUEST = ("lives", "learning")
"""Sections that take minutes."""


def _stepping(games: int, count: int, suffix: str) -> Iterator[Measurement]:
    rates = step_rates(list(_NAMES), games, count)
    for env_id, rate in rates.items():
        yield Measurement(
            _NAMES[env_id] + suffix, rate, "steps/s", rate / rates[YARDSTICK], YARDSTICK
        )


def _games_per_second(game: GameSpec, agent: str, episodes: int) -> float:
    kind, arguments = game.part("engine"), dict(game.needs_of(agent))
    if agent in _SOLVERS and "words" in kind.files:
        # They play known words, and solve short ones for seconds before their first move.
        arguments |= {"split": "all", "length": (9, 32)}
    elif kind.default_of("split") == "train":
        arguments["split"] = "test"
    engine = game.make_engine(1, arguments)
    warm = Match(agent, engine, episodes=2, seed=1)
    warm.evaluate()
    # One who solves a new level for each game plays few.
    episodes = min(episodes, warm.agent.games_at_once or episodes)
    return episodes / _time(Match(agent, engine, episodes).evaluate)


def _can_train() -> bool:
    if not (installed := importlib.util.find_spec("sb3_contrib") is not None):
        _skip("training needs the train extra")
    return installed


def _beside_first(game: GameSpec, rates: dict[str, float]) -> Iterator[Measurement]:
    versus, yardstick = next(iter(rates.items()))
    for name, rate in rates.items():
        yield Measurement(f"{game.name}, {name}", rate, "steps/s", rate / yardstick, versus)


def _time(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def _skip(reason: str) -> None:
    warnings.warn(f"skipped: {reason}", GuessGymWarning, stacklevel=2)
