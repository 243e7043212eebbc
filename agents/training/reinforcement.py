"""Reinforcement learning with stable-baselines3, a round at a time."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger

from ...envs.arrays import Array
from ...envs.core.players import Player
from ..models import make_model
from ..policies.metadata import Architecture
from ..vec_env import BatchVecEnv
from .config import Reinforcement
from .environments import Environments
from .phase import Phase, Tick
from .sb3_policies import network_of
from .torch_network import TorchNetwork

_MOST_COPIES = 4
_REPLAY_STEPS = 100_000
_REPLAY_FIELDS = "observations", "next_observations", "actions", "rewards", "dones", "timeouts"
_LEAST_EXPLORATION = 0.02
_EXPLORING_PART = 0.3


class RLPhase(Phase):
    name = "rl"

    def __init__(
        self,
        settings: Reinforcement,
        start: TorchNetwork,
        envs: Environments,
        temperature: float,
        as_opponent: Callable[[Mapping[str, Array]], Player] | None,
    ) -> None:
        """`as_opponent` turns weights into a player, where the policy meets its earlier copies."""
        super().__init__(settings.steps, settings.rounds, settings.envs * settings.rollout)
        self.method = settings.algorithm
        self._settings = settings
        self._envs = envs
        self._as_opponent = as_opponent
        self._copies: list[dict[str, torch.Tensor]] = []
        self._replays = settings.algorithm == "dqn"
        self._model = make_model(
            BatchVecEnv(*envs.batches(settings.envs)),
            settings.algorithm,
            Architecture.of(start.network).model_dump(),
            bfloat16=start.in_bfloat16,
            temperature=1.0 if self._replays else temperature,
            device="cpu",
            **self._algorithm_arguments(),
        )
        self._model.set_logger(Logger(None, []))
        # stable-baselines3's own schedules would start again in every round.
        self._model.lr_schedule = lambda _: settings.learning_rate * self.rate_share(self._middle())
        self._model.exploration_schedule = lambda _: self._exploration()
        module = network_of(self._model.policy)
        assert module is not None
        self.module = module
        self._start: TorchNetwork = start

    def run_round(self, start: int, end: int, seed: int, tick: Tick) -> None:
        model = self._model
        if start == 0:
            for module in model.policy.modules():
                if isinstance(module, TorchNetwork):
                    module.load_state_dict(self._start.state_dict())
        model.set_env(BatchVecEnv(*self._envs.batches(self._settings.envs, self._own_copies())))
        model.set_random_seed(seed)
        model.num_timesteps = start
        if self._replays:
            model.exploration_rate, model._n_calls = self._exploration(), start // model.n_envs

        def on_step(*unused: Any) -> bool:
            tick(model.num_timesteps)
            return True

        model.learn(end - start, ConvertCallback(on_step), None, reset_num_timesteps=False)

    def state(self) -> dict[str, Any]:
        policy = self._model.policy
        state = {
            "policy": policy.state_dict(),
            "optimizer": policy.optimizer.state_dict(),
            "copies": self._copies,
        }
        if self._replays:
            buffer = self._model.replay_buffer
            state |= {name: torch.tensor(getattr(buffer, name)) for name in _REPLAY_FIELDS}
            state["position"] = (buffer.pos, buffer.full)
        return state

    def restore(self, state: dict[str, Any]) -> None:
        policy = self._model.policy
        policy.load_state_dict(state["policy"])
        policy.optimizer.load_state_dict(state["optimizer"])
        self._copies = state["copies"]
        if self._replays:
            buffer = self._model.replay_buffer
            buffer.pos, buffer.full = state["position"]
            for name in _REPLAY_FIELDS:
                setattr(buffer, name, state[name].numpy())

    def _algorithm_arguments(self) -> dict[str, Any]:
        settings = self._settings
        stride = settings.envs * settings.rollout
        # Equal minibatches: a last one of a single step has no spread to normalise by.
        sizes = range(min(settings.batch_size, stride), stride + 1)
        batch_size = next(size for size in sizes if stride % size == 0)
        shared = {"batch_size": batch_size, "gamma": settings.gamma}
        if self._replays:
            return shared | {
                "buffer_size": max(min(self.steps, _REPLAY_STEPS), stride),
                "learning_starts": 0,
                "train_freq": settings.rollout,
                "gradient_steps": settings.epochs * stride // batch_size,
                "target_update_interval": stride,
            }
        return shared | {
            "n_steps": settings.rollout,
            "n_epochs": settings.epochs,
            "gae_lambda": settings.gae_lambda,
            "ent_coef": settings.entropy,
        }

    def _middle(self) -> int:
        """The middle of the rollout that is being learned from."""
        return int(self._model.num_timesteps) - self._settings.envs * self._settings.rollout // 2

    def _exploration(self) -> float:
        progress = int(self._model.num_timesteps) / self.steps
        return max(1 - progress / _EXPLORING_PART, _LEAST_EXPLORATION)

    def _own_copies(self) -> list[Player]:
        """The policy as it began this round and the few before."""
        if self._as_opponent is None:
            return []
        newest = {name: torch.tensor(array) for name, array in self.module.arrays().items()}
        self._copies = [*self._copies, newest][-_MOST_COPIES:]
        copies = ({name: weight.numpy() for name, weight in copy.items()} for copy in self._copies)
        return [self._as_opponent(copy) for copy in copies]
