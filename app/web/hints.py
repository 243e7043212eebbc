"""Agents think in other processes, where a slow one delays no game and can be stopped."""

import atexit
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from multiprocessing.pool import Pool
from typing import Any

from ...agents.advice import with_values
from ...baselines.advice import figures
from ...envs.arrays import Array
from ...envs.core.spec import GAMES
from ...envs.errors import GuessGymError
from ..play import Json, Session

SECONDS_WAITED = 15.0
# A first hint may compile or solve for longer than anyone waits, so it goes on for a later one.
SECONDS_ALLOWED = 120.0
MOST_AT_ONCE = 4
_MOST_FITTING_SENT = 8

_LOCK = threading.RLock()
_JOBS: dict[Hashable, "_Job"] = {}
"""The one that was asked for longest ago comes first."""


class _Job:
    """A task, and the process that does it. A finished job hands its process to the next."""

    def __init__(self, key: Hashable, pool: Pool | None, function: Any, arguments: Any) -> None:
        self.pool = pool or multiprocessing.get_context("spawn").Pool(1, _begin_work)
        self.ended, self.stopped = threading.Event(), False
        self.timer = threading.Timer(SECONDS_ALLOWED, _stop, [key])
        self.timer.daemon = True
        self.timer.start()
        self.result = self.pool.apply_async(function, arguments, {}, self.end, self.end)

    def end(self, outcome: object = None) -> None:
        self.timer.cancel()
        self.ended.set()


def _begin_work() -> None:
    """A worker leaves Ctrl-C to the server, and ends with it even if that is killed."""
    server: Any = multiprocessing.parent_process()

    def watch() -> None:
        server.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _stop(key: Hashable) -> None:
    with _LOCK:
        if job := _JOBS.pop(key, None):
            job.stopped = not job.ended.is_set()
            job.pool.terminate()
            job.end()


@atexit.register
def _stop_all() -> None:
    for key in list(_JOBS):
        _stop(key)


def _result(key: Hashable, function: Callable[..., Any], *arguments: Any) -> Any:
    """Raises TimeoutError where it takes too long. The same key waits for the same job."""
    with _LOCK:
        if key not in _JOBS:
            done = next((old for old, job in _JOBS.items() if job.result.ready()), None)
            if done is None and len(_JOBS) >= MOST_AT_ONCE:
                _stop(next(iter(_JOBS)))  # The likeliest to have been abandoned.
            _JOBS[key] = _Job(key, _JOBS.pop(done).pool if done else None, function, arguments)
        job = _JOBS[key] = _JOBS.pop(key)
    if not job.ended.wait(SECONDS_WAITED):
        raise TimeoutError(f"found no move in {SECONDS_WAITED:g} seconds")
    if job.stopped:
        raise TimeoutError("was stopped before it found a move")
    return job.result.get()


def hint(session: Session[Any], agent: str) -> Any:
    with session.lock:
        session.require_unfinished()
        recipe, observations = _recipe(session), session.engine.observations()
    return _result((recipe, agent, observations.tobytes()), _hint, recipe, agent, observations)


def refuses(session: Session[Any], agent: str) -> bool:
    """Whether the agent cannot play this list or board under these rules."""
    recipe = _recipe(session)
    try:
        _result((recipe, agent), _seat, recipe, agent)
    except GuessGymError:
        return True
    return False


def _recipe(session: Session[Any]) -> bytes:
    arguments = {**session.engine.arguments, **session.switches}
    return pickle.dumps((session.game.name, arguments, session.sampling))


@lru_cache(maxsize=8)
def _session(recipe: bytes) -> Any:
    """A worker's copy. It is never dealt, so it holds no secret."""
    game, arguments, sample = pickle.loads(recipe)
    return GAMES[game].part("play").session(GAMES[game], arguments, None, sample)


def _seat(recipe: bytes, agent: str) -> None:
    _session(recipe).actor(agent)


def _hint(recipe: bytes, agent: str, observations: Array) -> Json:
    session = _session(recipe)
    action, advice = session.choice(agent, observations), session.rank(observations[0])
    valued = with_values(advice, session.engine, observations[0], session.actor(agent).player)
    advice = valued if valued.exact else advice  # A hint has no room to say that it is not.
    return {
        "label": session.label(action),
        "parts": session.parts(action),
        "moves": [[m["action"], session.label(m["action"]), figures(m)] for m in advice.moves],
        "fitting": advice.fitting[:_MOST_FITTING_SENT],
        "fitting_count": advice.fitting_count,
    }
