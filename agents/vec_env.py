"""The native batches as a stable-baselines3 VecEnv."""

from .training.vec_env import BatchVecEnv

__all__ = ["BatchVecEnv"]
