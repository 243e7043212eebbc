"""Turns an agent's name or path into an agent, and tells which words it has met."""

import os
import pickle
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium as gym

from ...baselines.agent import Agent
from ...envs import wrappers
from ...envs.core.engine import Engine, Options, Setup
from ...envs.core.players import bare, keywords_of
from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError, GuessGymWarning, one_of, quoted, unknown, whole_number
from ...envs.readers.text import read_bytes
from ...envs.storage import looks_like_a_path
from .code import is_code, load_code, require_consent, run_code
from .sb3_zip import is_zip, load_sb3_zip

AgentSource = str | os.PathLike[str]


def make_agent(
    name: AgentSource,
    env: Any,
    seed: int | None = None,
    *,
    allow_pickle: bool = False,
    allow_code: bool = False,
) -> Any:
    """The agent with this name, or the policy saved at this path, for a single or vector `env`.

    `seed` drives the random agents. A stable-baselines3 .zip runs code as it loads, so it
    needs `allow_pickle=True`. `allow_code=True` allows that, and "FILE.py:NAME" too.
    """
    engine = engines_of(env)[0]
    consent = {"allow_pickle": allow_pickle, "allow_code": allow_code}
    agent = build_agent(name, engine.game, engine.setup, seed, engine.other_side(), **consent)
    flag_seen_words(agent, engine.setup, os.fspath(name))
    return agent


def build_agent(
    name: AgentSource,
    game: GameSpec,
    setup: Any,
    seed: int | None = None,
    other_side: Options | None = None,
    role: Any = "agent",
    allow_pickle: bool = False,
    allow_code: bool = False,
) -> Any:
    """A class or function gets the setup, and whichever of `seed` and `other_side` it names."""
    if not isinstance(name, str | os.PathLike):
        raise GuessGymError(f"an agent is given by its name or path, not {quoted(name)}")
    offered = dict(other_side or {})
    if seed is not None:
        offered["seed"] = whole_number("seed", seed, 0)
    if is_code(name):
        require_consent(allow_code, f"runs the Python file {quoted(name)}")
        return run_code(str(name), setup, options={}, **{"seed": 0} | offered)
    if factory := game.baselines().get(name if isinstance(name, str) else ""):
        if role == "opponent" and not can_oppose(game, str(name)):
            raise GuessGymError(f"{name} answers a given opponent, so it cannot be one")
        return factory(setup, **{key: offered[key] for key in keywords_of(factory, offered)})
    if Path(name).suffix == ".py":
        raise GuessGymError(f"name the class or function too, as in {name}:NAME")
    if name not in game.policies and not looks_like_a_path(name):
        raise unknown(f"{game.name} {role}", str(name), game.agent_names())
    if (allow_pickle or allow_code) and is_zip(name):
        return load_sb3_zip(name)
    from ..policies.policy import load_policy

    return load_policy(name, setup, game.name, allow_code)


def load_wrapper(source: Any, allow_code: bool) -> Any:
    """One of ours by name, "FILE.py:NAME", or the .pkl that a VecNormalize saved."""
    if not isinstance(source, str | os.PathLike):
        return source
    if not looks_like_a_path(source):
        names = [n for n in wrappers.__all__ if n.endswith("Observation") and "Vector" not in n]
        return getattr(wrappers, one_of("wrapper", source, names))
    require_consent(allow_code, f"loads the wrapper {quoted(source)}, which runs code")
    if is_code(source):
        return load_code(str(source))
    try:
        return pickle.loads(read_bytes(source))
    except (pickle.UnpicklingError, EOFError):
        raise GuessGymError(f"{source} is not a file that VecNormalize saved") from None


def can_oppose(game: GameSpec, name: str) -> bool:
    """An agent that is made for a given opponent cannot be one."""
    factory = game.baselines().get(name)
    return not (factory and keywords_of(factory, ["opponent"]))


def engines_of(env: Any) -> list[Any]:
    """One under an environment and its wrappers, and one a game in someone else's vector."""
    if isinstance(env, Engine):
        return [env]
    inner = getattr(env, "unwrapped", env)
    try:
        return [inner.engine] if hasattr(inner, "engine") else list(inner.get_attr("engine"))
    except AttributeError:
        named = env.spec.id if isinstance(env, gym.Env) and env.spec else env
        raise GuessGymError(f"{quoted(named)} is not a guessgym environment") from None


def flag_seen_words(agent: Any, setup: Setup, name: str) -> int:
    """Warn of the test words in play that it has met, and count them; 0 where nobody can tell."""
    tested = setup.word_lists().tested
    if seen := count_seen(bare(agent), tested) if tested else 0:
        warnings.warn(
            f"{name} trained on {seen:,} of these {len(tested):,} "
            "test words, so they do not count as unseen",
            GuessGymWarning,
            stacklevel=3,
        )
    return seen


def count_seen(agent: Any, words: Sequence[str]) -> int:
    if hasattr(agent, "count_seen"):
        return int(agent.count_seen(words))
    lists = [agent.setup.word_lists().known] if isinstance(agent, Agent) else []
    try:  # A stable-baselines3 model holds the environment that it learned in.
        env = agent.get_env()
        setups = set(env.get_attr("setup")) if env.has_attr("setup") else set()
        lists += [setup.word_lists().played for setup in setups]
    except (AttributeError, EOFError, OSError):  # No model, no environment, or closed workers.
        pass
    return len(set(words) & set().union(*lists))
