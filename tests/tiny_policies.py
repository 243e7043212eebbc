"""Small games and untrained policies that the tests of learning share."""

import csv
import itertools

import gymnasium as gym
import numpy as np

from guessgym.agents.policies.archive import SavedPolicy, write_policy
from guessgym.agents.policies.learning import learning_of
from guessgym.agents.policies.metadata import Architecture, Metadata, seen_in
from guessgym.agents.training.config import TrainConfig
from guessgym.envs.core.spec import GAMES

# The vowel gives both consonants away, and the commonest letters of English are of no use.
WORDS = [
    first + vowel + last
    for vowel, consonants in {"a": "bcdf", "o": "gjkp", "u": "vwxz"}.items()
    for first, last in itertools.product(consonants, repeat=2)
]
BRIEF_RL = {"steps": 192, "rounds": 3, "envs": 8, "rollout": 4, "batch_size": 16}
NATIVE_RL = BRIEF_RL | {"algorithm": "native-ppo"}
BRIEF_WARM_START = {"steps": 1280, "rounds": 2, "batch_size": 16}
SMALL = {
    "hangman": {"words": WORDS, "split": "all", "lives": None},
    "adversarial-hangman": {"words": WORDS},
    "guess-who": {},
    "guess-who-boards": {"characters": 12, "traits": 10},
}


def training_config(game="hangman", **changes):
    fields = {"env": SMALL[game], "network": {"width": 16}, "validation": {"words": 0, "games": 64}}
    return TrainConfig(game=game, **fields | changes)


def curve_of(folder):
    return list(csv.DictReader((folder / "curve.csv").read_text().splitlines()))


def batch(game, count=8, **arguments):
    return gym.make_vec(GAMES[game].env_id, count, **SMALL[game] | arguments)


def positions(env, steps=6):
    """Observations from random play."""
    generator = np.random.default_rng(0)
    seen = [env.reset(seed=0)[0]]
    for _ in range(steps):
        masks = env.action_masks()
        seen.append(env.step((generator.random(masks.shape) * masks).argmax(axis=1))[0])
    return np.concatenate(seen)


def random_policy(setup, game, kind=None):
    learning = learning_of(GAMES[game])
    network = Architecture(kind=kind, width=8, rows=512).build(setup, learning)
    generator = np.random.default_rng(0)
    weights = {
        name: generator.normal(0, 0.3, shape).astype(np.float32)
        for name, shape in network.weight_shapes().items()
    }
    metadata = Metadata(
        game=game, network=Architecture.of(network), method="none", **learning.facts(setup)
    )
    return SavedPolicy(metadata, weights, seen_in(setup))


def save_random_policy(path, setup, game):
    write_policy(path, random_policy(setup, game))
    return path
