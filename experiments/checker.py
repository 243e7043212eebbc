"""Checks that a game keeps the contract on which its scores depend."""

import warnings
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import check_env

from ..agents.loading.consent import consenting
from ..agents.loading.game_files import load_game
from ..envs.arrays import Array, Ints
from ..envs.core.agent import draw_actions
from ..envs.core.engine import Engine, Options
from ..envs.core.spec import GAMES, GameSpec, register_game
from ..envs.errors import GuessGymError

_GAMES = 16
_MOST_TURNS = 10_000
_POSITION_TURNS = 4


def check_game(game: str | GameSpec, *, allow_code: bool = False) -> None:
    """Play a few games, and raise `GuessGymError` at the first broken part of the contract.

    `game` is a name, a `GameSpec`, or with `allow_code` a "FILE.py:NAME".
    """
    names, ids = set(GAMES), set(gym.registry)
    with consenting(allow_code):
        spec = game if isinstance(game, GameSpec) else load_game(game)
    register_game(spec)
    try:
        engine = spec.make_engine(1, {})
        _check_interface(engine)
        check_scores(engine, every_case=True)
        _check_independence(engine)
        _check_positions(engine)
        _check_gymnasium(spec)
    finally:
        if spec.name not in names:
            del GAMES[spec.name]
        if spec.env_id not in ids:
            del gym.registry[spec.env_id]


def check_scores(engine: Engine[Any], every_case: bool) -> None:
    """The parts whose breach would give a wrong score and no error."""
    games = _dealt(engine, _GAMES, 0)
    for _ in range(_MOST_TURNS):
        over, before = games.over, _state(games)
        rewards = games.play(_any_moves(games))
        kept = np.array_equal(before[over], _state(games)[over]) and not rewards[over].any()
        _require(games, kept, "a game that is over must ignore actions, and give no reward")
        if over.all():
            break
    if every_case:
        _check_cases(engine)


def is_ours(game: GameSpec) -> bool:
    """Our own games are checked by the tests, and not at each use."""
    return bool(game.part("engine").__module__.startswith("guessgym."))


def _check_interface(engine: Engine[Any]) -> None:
    games = _dealt(engine, _GAMES, 0)
    _require(games, not games.over.any(), "deal must start games that are not over")
    for _ in range(_MOST_TURNS):
        seen = games.observations()
        inside = all(map(games.setup.observation_space.contains, seen))
        _require(games, inside, "observations must lie in observation_space, in its dtype")
        fitting = np.array_equal(games.masks(), games.setup.allowed(seen))
        _require(games, fitting, "masks must be what the setup's allowed gives")
        if games.over.all():
            break
        rewards = games.play(_any_moves(games))
        _require(games, np.shape(rewards) == (_GAMES,), "play must give a reward for each game")
    _require(
        games, games.over.all(), f"a game must end, by setting terminated, in {_MOST_TURNS:,} moves"
    )


def _check_cases(engine: Engine[Any]) -> None:
    try:
        count = min(engine.case_count(), _GAMES)
    except GuessGymError:
        return
    options = engine.case_options(range(count))
    # Without secrets a game has no names for its cases, and they show in what is dealt.
    deals = [_dealt(engine, count, seed * _GAMES, options) for seed in range(8)]
    told = [each.case_names() if any(each.case_names()) else _course(each) for each in deals]
    same = all(np.array_equal(told[0], other) for other in told)
    _require(engine, same, "deal must honour the options of case_options, whatever the seed")
    distinct = not any(deals[0].case_names()) or len(set(told[0])) > 1 or count == 1
    _require(engine, distinct, "deal must give each case of case_options, and not one for all")


def _check_independence(engine: Engine[Any]) -> None:
    """A game depends on its own seed alone, and not on its batch or on earlier games."""
    batch, used = _dealt(engine, _GAMES, 0), _dealt(engine, _GAMES, _GAMES)
    course, even = _course(batch), np.arange(0, _GAMES, 2)
    same = np.array_equal(course, _course(_dealt(engine, _GAMES, 0)))
    _require(engine, same, "all chance must come from streams, so that a seed gives one game")
    alone = np.array_equal(course[-1:], _course(_dealt(engine, 1, _GAMES - 1)))
    _require(engine, alone, "a game must draw from its own stream alone, whatever its batch")
    _course(used)
    before, seen = _state(used), used.observations()
    copy = seen.copy()
    used.streams.seed(0, even)
    used.deal(even)
    _require(engine, np.array_equal(seen, copy), "observations must give a new array")
    untouched = np.array_equal(before[even + 1], _state(used)[even + 1])
    _require(engine, untouched, "deal must leave the other games of the batch as they are")
    afresh = np.array_equal(course[even], _course(used)[even])
    _require(engine, afresh, "deal must start a game afresh, with nothing left of the last")


def _check_positions(engine: Engine[Any]) -> None:
    """Where the engine can start at a position, try those of a few turns of random play."""
    if type(engine).deal_positions is Engine.deal_positions:
        return
    games = _dealt(engine, _GAMES, 0)
    for _ in range(_POSITION_TURNS):
        live = np.flatnonzero(~games.over)
        if not len(live):
            break
        _check_starts(engine, games.observations()[np.resize(live, _GAMES)])
        games.play(_any_moves(games))


def _check_starts(engine: Engine[Any], positions: Array) -> None:
    def require(holds: object, rule: str) -> None:
        _require(engine, holds, f"deal_positions must {rule}")

    everyone, even = np.arange(_GAMES), np.arange(0, _GAMES, 2)
    batch = _placed(_dealt(engine, _GAMES, 0), everyone, _GAMES, positions)
    require(np.array_equal(batch.observations(), positions), "show the positions given")
    require(np.array_equal(batch.masks(), batch.setup.allowed(positions)), "set the masks")
    course = _course(batch)

    used = _dealt(engine, _GAMES, 2 * _GAMES)
    _course(used)
    before = _state(used)
    _placed(used, even, _GAMES, positions[even])
    require(not used.over[even].any(), "start games that are not over")
    untouched = np.array_equal(before[even + 1], _state(used)[even + 1])
    require(untouched, "leave the other games of the batch as they are")
    afresh = np.array_equal(course[even], _course(used)[even])
    require(afresh, "draw what is hidden from each game's stream, and keep nothing of its last")


def _placed(engine: Engine[Any], games: Ints, seed: int, positions: Array) -> Engine[Any]:
    engine.streams.seed(seed, games)
    engine.deal_positions(games, positions.copy())
    return engine


def _check_gymnasium(game: GameSpec) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            check_env(gym.make(game.env_id).unwrapped, skip_render_check=True)
    except AssertionError as error:
        raise GuessGymError(f"{game.name} fails Gymnasium's check_env: {error}") from error


def _dealt(engine: Engine[Any], count: int, seed: int, options: Options | None = None) -> Any:
    games = engine.batch(count)
    games.streams.seed(seed, np.arange(count))
    games.deal(np.arange(count), options)
    return games


def _any_moves(games: Engine[Any], draws: Array | None = None) -> Ints:
    draws = games.streams.uniform(np.arange(games.count)) if draws is None else draws
    return draw_actions(games.setup.allowed(games.observations()), draws)


def _course(games: Engine[Any]) -> Array:
    """The start and the end of each game, with the same draws for its moves."""
    start, draws = _state(games), np.random.default_rng(0).random(_MOST_TURNS)
    for draw in draws:
        if games.over.all():
            break
        games.play(_any_moves(games, np.full(games.count, draw)))
    return np.hstack([start, _state(games)])


def _state(games: Engine[Any]) -> Array:
    ends = games.scores(), games.won, games.terminated, games.truncated
    return np.column_stack([games.observations(), *ends])


def _require(engine: Engine[Any], holds: object, rule: str) -> None:
    if not holds:
        raise GuessGymError(f"{engine.game.name} breaks the contract of a game: {rule}")
