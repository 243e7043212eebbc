"""stable-baselines3 models with our networks, for users' own training scripts."""

import os
from pathlib import Path
from typing import Any

from ...envs.core.spec import find_game
from ...envs.errors import GuessGymError, one_of, require_extra
from ..config_files import validated
from ..loading.consent import consenting
from ..players import engines_of
from ..policies.archive import SavedPolicy, write_policy
from ..policies.learning import learning_of, require_one_rulebook
from ..policies.metadata import Architecture, Metadata, seen_in

ALGORITHMS = ("maskable-ppo", "ppo", "dqn")


def make_model(
    env: Any,
    algorithm: str = "maskable-ppo",
    network: dict[str, Any] | None = None,
    *,
    bfloat16: bool = False,
    temperature: float = 1.0,
    allow_code: bool = False,
    **arguments: Any,
) -> Any:
    """A model for `env`. `network` holds a config's kind, width and depth.

    A kind "FILE.py:NAME" needs `allow_code`. Other arguments go to the algorithm's constructor.
    """
    one_of("algorithm", algorithm, ALGORITHMS)
    require_extra("train", "stable_baselines3", "sb3_contrib")
    engine, *others = engines_of(env)
    require_one_rulebook(each.setup for each in (engine, *others))
    architecture = validated(Architecture, network or {}, "network")
    with consenting(allow_code):
        built = architecture.build(engine.setup, learning_of(engine.game))
    scorer = {"network": built, "bfloat16": bfloat16, "temperature": temperature}
    model = model_around(scorer, env, algorithm, **arguments)
    model.game = engine.game.name  # It is saved with the model, as its environment is not.
    return model


def model_around(scorer: dict[str, Any], env: Any, algorithm: str, **arguments: Any) -> Any:
    from sb3_contrib import MaskablePPO
    from stable_baselines3 import DQN, PPO

    from .sb3_policies import MaskablePPOPolicy, PPOPolicy, QPolicy

    classes: list[Any] = [(MaskablePPO, MaskablePPOPolicy), (PPO, PPOPolicy), (DQN, QPolicy)]
    model_class, policy_class = classes[ALGORITHMS.index(algorithm)]
    keywords = (arguments.pop("policy_kwargs", None) or {}) | {"features_extractor_kwargs": scorer}
    return model_class(policy_class, env, policy_kwargs=keywords, **arguments)


def export_policy(model: Any, path: str | os.PathLike[str]) -> Path:
    """Save a model from `make_model` as a policy file, which plays without torch."""
    require_extra("train", "stable_baselines3", "sb3_contrib")
    from .sb3_policies import network_of, temperature_of

    module = network_of(model.policy) if hasattr(model, "policy") else None
    if module is None:
        raise GuessGymError("only a model that make_model built can be exported")
    network = module.network
    engines = [] if model.get_env() is None else engines_of(model.get_env())
    # Models that release 0.1 saved name no game.
    guessed = "hangman" if hasattr(network.setup, "alphabet") else "guess-who"
    game = find_game(getattr(model, "game", guessed))
    setups = {network.setup, *(engine.setup for engine in engines)}
    require_one_rulebook(setups)
    metadata = Metadata(
        game=game.name,
        network=Architecture.of(network),
        code=getattr(network, "code", {}),
        method=f"{type(model).__name__}, exported from a script",
        sampling_temperature=temperature_of(model.policy),
        seed=model.seed,
        steps=model.num_timesteps,
        **learning_of(game).facts(network.setup),
    )
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_policy(Path(path), SavedPolicy(metadata, module.arrays(), seen_in(*setups)))
    return Path(path)
