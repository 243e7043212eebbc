"""RLlib's PPO learns Hangman with action masks, on this machine alone.

Needs `pip install "ray[rllib]" torch`.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

# These keep Ray off the network. It takes loopback as its address and reports no usage. With no
# cluster file in the home folder, it would still ask the clouds' metadata servers where it runs.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
home = tempfile.TemporaryDirectory()
os.environ["HOME"] = os.environ["USERPROFILE"] = home.name
Path(home.name, "ray_bootstrap_config.yaml").write_text("{}")

import gymnasium as gym
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune import register_env

import guessgym
from guessgym.envs.wrappers import DictObservation, OneHotObservation

ID = "guessgym/Hangman-v0"


def wrap(env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
    return DictObservation(OneHotObservation(env), form="rllib")


class Player:
    """What `evaluate` needs."""

    def __init__(self, module: Any) -> None:
        self.module = module

    def predict(self, observation: Any) -> tuple[Any, None]:
        batch = {"obs": {key: torch.tensor(values) for key, values in observation.items()}}
        return self.module.forward_inference(batch)["action_dist_inputs"].argmax(-1).numpy(), None


# With the accelerators given, Ray asks nobody about them either.
ray.init("local", num_cpus=1, num_gpus=0, resources={"TPU": 0}, include_dashboard=False)
register_env("hangman", lambda _: wrap(gym.make(ID, lives=None)))
module = RLModuleSpec(ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [64]})
algorithm = (
    PPOConfig()
    .environment("hangman")
    .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
    .rl_module(rl_module_spec=module)
    .training(gamma=0.0, lr=0.003, train_batch_size_per_learner=1024, num_epochs=2)
    .debugging(seed=0)
    .build_algo()
)
for _ in range(6):
    algorithm.train()

result = guessgym.evaluate(
    Player(algorithm.get_module()), ID, wrappers=[wrap], split="test", lives=None
)
print(f"RLlib: {result.mean_mistakes:.2f} mistakes")
result = guessgym.evaluate("random", ID, split="test", lives=None)
print(f"random: {result.mean_mistakes:.2f} mistakes")
algorithm.stop()
ray.shutdown()
