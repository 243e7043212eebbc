"""stable-baselines3 models with our networks, for users' own training scripts."""

from .training.models import export_policy, make_model

__all__ = ["export_policy", "make_model"]
