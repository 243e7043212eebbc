"""Turns an agent's name or path into an agent, and tells which words it has met."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium as gym

from ..baselines.agent import Agent
from ..envs import wrappers
from ..envs.core.engine import Engine, Options, Setup
from ..envs.core.players import bare, keywords_of, playing
from ..envs.core.spec import GameSpec
from ..envs.errors import GuessGymError, GuessGymWarning, one_of, quoted, unknown, whole_number
from ..envs.storage import looks_like_a_path
from .loading.code import load_code, run_code
from .loading.consent import consenting
from .loading.pickles import load_pickled_wrapper
from .loading.sb3_zip import load_sb3_zip
from .loading.source import AgentSource, Source, kind_of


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
    with consenting(allow_code, allow_pickle):
        agent = build_agent(name, engine.game, engine.setup, seed, engine.other_side())
    flag_seen_words(agent, engine.setup, os.fspath(name))
    return agent


def build_agent(
    written: AgentSource | Source,
    game: GameSpec,
    setup: Any,
    seed: int | None = None,
    other_side: Options | None = None,
    role: str = "agent",
    options: Options | None = None,
    deterministic: bool | None = None,
) -> Any:
    """The one way from a name, a path or code to a player, in any role.

    A class or function gets the setup, and whichever of `seed` and `other_side` it names. The
    user's own gets the `options` too. `deterministic` is as for `playing`.
    """
    offered = dict(other_side or {})
    if seed is not None:
        offered["seed"] = whole_number("seed", seed, 0)
    player = _made(Source.of(written), game, setup, offered, role, options)
    return playing(player, deterministic)


def _made(
    source: Source, game: GameSpec, setup: Any, offered: Options, role: str, options: Options | None
) -> Any:
    if factory := game.baselines().get(name := str(source)):
        if role == "opponent" and not can_oppose(game, name):
            raise GuessGymError(f"{name} answers a given opponent, so it cannot be one")
        return factory(setup, **{key: offered[key] for key in keywords_of(factory, offered)})
    if source.kind == "code":
        return run_code(source, setup, options=options, **{"seed": 0, **offered})
    if source.kind == "model":
        return load_sb3_zip(source.path)
    if name.endswith(".py"):
        raise GuessGymError(f"name the class or function too, as in {name}:NAME")
    if source.kind == "name" and name not in game.policies and not looks_like_a_path(name):
        raise unknown(f"{game.name} {role}", name, game.agent_names())
    from .policies.policy import load_policy

    return load_policy(
        name if source.kind == "name" else Path(name), setup, game.name, offered.get("seed")
    )


def load_wrapper(written: Any) -> Any:
    """One of ours by name, "FILE.py:NAME", or the .pkl that a VecNormalize saved."""
    if kind_of(written) is None:
        return written
    source = Source.of(written)
    if source.kind == "name":
        names = [n for n in wrappers.__all__ if n.endswith("Observation") and "Vector" not in n]
        if source.path in names or not looks_like_a_path(source.path):
            return getattr(wrappers, one_of("wrapper", source.path, names))
    if source.kind == "code":
        return load_code(source)
    return load_pickled_wrapper(source.path)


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
