"""Reinforcement learning with stable-baselines3, a round at a time."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger

from ..policies.torch_modules import PolicyModule
from .models import model_around
from .phase import Tick
from .reinforcement import RLPhase
from .sb3_policies import network_of
from .vec_env import BatchVecEnv

_REPLAY_FIELDS = "observations", "next_observations", "actions", "rewards", "dones", "timeouts"
_LOGGED = {"loss": "loss", "policy_loss": "policy_gradient_loss", "value_loss": "value_loss"}


class SB3Phase(RLPhase):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        settings, self._start = self.settings, self.module
        self._replays = settings.algorithm == "dqn"
        scorer = {
            "network": self._start.network,
            "bfloat16": self._start.in_bfloat16,
            "temperature": 1.0 if self._replays else self.temperature,
            "critic_width": settings.critic_width,
        }
        env = BatchVecEnv(*self.envs.batches(settings.envs))
        self._model = model = model_around(scorer, env, settings.algorithm, **self._arguments())
        model.set_logger(Logger(None, []))
        # stable-baselines3's own schedules would start again in every round.
        model.lr_schedule = lambda _: (
            settings.learning_rate * self.rate_share(model.num_timesteps - self.stride // 2)
        )
        model.exploration_schedule = lambda _: self._exploration()
        self.module = network_of(model.policy) or self._start

    def run_round(self, start: int, end: int, seed: int, tick: Tick) -> dict[str, float]:
        model = self._model
        if start == 0:
            for module in model.policy.modules():
                if isinstance(module, PolicyModule):
                    module.load_state_dict(self._start.state_dict())
        model.set_env(BatchVecEnv(*self.next_batches()))
        model.set_random_seed(seed)
        model.num_timesteps, model.ep_info_buffer = start, None
        if self._replays:
            model.exploration_rate, model._n_calls = self._exploration(), start // model.n_envs

        def on_step(*unused: Any) -> bool:
            tick(model.num_timesteps)
            return True

        model.learn(end - start, ConvertCallback(on_step), None, reset_num_timesteps=False)
        logged = {key.removeprefix("train/"): v for key, v in model.logger.name_to_value.items()}
        figures = {ours: logged[theirs] for ours, theirs in _LOGGED.items() if theirs in logged}
        if "entropy_loss" in logged:
            figures["entropy"] = -logged["entropy_loss"]
        if model.ep_info_buffer:
            figures["episode_return"] = np.mean([episode["r"] for episode in model.ep_info_buffer])
        return {name: float(value) for name, value in figures.items()}

    def state(self) -> dict[str, Any]:
        policy = self._model.policy
        state = {
            "policy": policy.state_dict(),
            "optimizer": policy.optimizer.state_dict(),
            "copies": self.copies,
        }
        if self._replays:
            buffer = self._model.replay_buffer
            state |= {name: torch.from_numpy(getattr(buffer, name)) for name in _REPLAY_FIELDS}
            state["position"] = (buffer.pos, buffer.full)
        return state

    def restore(self, state: dict[str, Any]) -> None:
        policy = self._model.policy
        policy.load_state_dict(state["policy"])
        policy.optimizer.load_state_dict(state["optimizer"])
        self.copies = state["copies"]
        if self._replays:
            buffer, kept = self._model.replay_buffer, len(state["actions"])
            buffer.pos, buffer.full = state["position"]
            if buffer.full and kept < buffer.buffer_size:  # More steps have made it larger.
                buffer.pos, buffer.full = kept, False
            for name in _REPLAY_FIELDS:
                getattr(buffer, name)[:kept] = state[name].numpy()

    def _arguments(self) -> dict[str, Any]:
        settings, stride = self.settings, self.stride
        shared = {"batch_size": self.batch_size, "gamma": settings.gamma}
        shared |= {"max_grad_norm": settings.max_grad_norm} if settings.max_grad_norm else {}
        if self._replays:
            own = {
                "buffer_size": max(min(self.steps, settings.buffer_size), stride),
                "learning_starts": 0,
                "train_freq": settings.rollout,
                "gradient_steps": settings.epochs * stride // self.batch_size,
                "target_update_interval": settings.target_update or stride,
            }
            return {**shared, **own, "device": self._start.device}
        return {
            **shared,
            "device": self._start.device,
            "n_steps": settings.rollout,
            "n_epochs": settings.epochs,
            "gae_lambda": settings.gae_lambda,
            "ent_coef": settings.entropy,
            "clip_range": settings.clip_range,
            "vf_coef": settings.value_weight,
        }

    def _exploration(self) -> float:
        progress = int(self._model.num_timesteps) / self.steps
        return max(1 - progress / self.settings.exploration_share, self.settings.final_exploration)
