"""Asks stable-baselines3's models and their policies. Nothing here imports that library."""

import inspect
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict

from ..arrays import Array, Floats, Ints
from ..errors import GuessGymError
from .adapters import Chance, PredictAdapter, Seat, Turn, samples
from .wrapped import SB3_PACKAGES, is_sb3


def is_model(player: object) -> bool:
    """A subclass with a `predict` of its own is a player like any other."""
    predict = getattr(player, "predict", None)
    if not inspect.ismethod(predict) or predict.__self__ is not player:
        return False
    return predict.__module__.startswith(SB3_PACKAGES)


def is_recurrent(model: Any) -> bool:
    return is_sb3(_policy_of(model), "RecurrentActorCriticPolicy")


class ModelAdapter(PredictAdapter):
    """An actor-critic has chances. A DQN has none, and always takes its best move."""

    def __init__(self, player: Any, seat: Seat) -> None:
        super().__init__(player, seat)
        self._policy = _policy_of(player)
        self._deterministic = True
        # A model from make_model says what its network was built for, also once it is loaded.
        self._check_rulebook(getattr(self._policy, "trained_setup", seat.setup))
        _check_statistics(player, seat)

    @classmethod
    def chance_in(cls, player: Any, deterministic: bool | None) -> Chance:
        actor_critic = is_sb3(_policy_of(player), "ActorCriticPolicy", "MaskableActorCriticPolicy")
        if actor_critic and samples(player, deterministic):
            return Chance.STATED
        return Chance.HIDDEN if is_recurrent(player) else Chance.NONE

    def chances(self, observations: Array, games: Ints | None) -> Floats:
        turn = self._turn(observations, games)
        masks = {"action_masks": turn.masks} if "action_masks" in self._takes else {}
        return self._chances_of(self._distribution(turn, **masks), turn)

    def _distribution(self, turn: Turn, **keywords: Any) -> Any:
        import torch

        self._policy.set_training_mode(False)
        with torch.no_grad():
            seen, _ = self._policy.obs_to_tensor(turn.seen)
            return self._policy.get_distribution(seen, **keywords)

    def _chances_of(self, distribution: Any, turn: Turn) -> Floats:
        # Torch may keep `probs` from before the masking, so the logits are the ones to trust.
        chances = distribution.distribution.logits.double().softmax(dim=1)
        return self._checked_chances(chances.numpy(force=True), turn.masks)


class RecurrentAdapter(ModelAdapter):
    """sb3-contrib's state is two arrays of (layers, games, width), so games are asked together."""

    def __init__(self, player: Any, seat: Seat) -> None:
        super().__init__(player, seat)
        self._recurrent = True
        self._empty = np.zeros((2, *self._policy.lstm_hidden_state_shape), np.float32)

    def choose(self, observations: Array, games: Ints | None) -> Ints:
        turn = self._turn(observations, games)
        assert games is not None
        actions, state = self._predict(turn, tuple(self._recalled(games)))
        self._keep(games, np.stack(state))
        return actions

    def chances(self, observations: Array, games: Ints | None) -> Floats:
        import torch

        turn = self._turn(observations, games)
        assert games is not None
        device = self._policy.device
        distribution, state = self._distribution(
            turn,
            lstm_states=tuple(torch.as_tensor(self._recalled(games), device=device)),
            episode_starts=torch.as_tensor(turn.starts, device=device).float(),
        )
        self._keep(games, torch.stack(state).numpy(force=True))
        return self._chances_of(distribution, turn)

    def _recalled(self, games: Ints) -> Array:
        states = [self._states[game] for game in games.tolist()]
        return np.concatenate([self._empty if each is None else each for each in states], axis=2)

    def _keep(self, games: Ints, state: Array) -> None:
        for row, game in enumerate(games.tolist()):
            self._states[game] = state[:, :, [row]]


def _policy_of(model: Any) -> Any:
    return model.policy if is_sb3(model, "BaseAlgorithm") else model


def _check_statistics(model: Any, seat: Seat) -> None:
    """Without the statistics that it learned under, a model plays on, and scores wrongly."""
    given = any(is_sb3(wrapper, "VecNormalize") for wrapper in seat.wrappers)
    if is_sb3(model, "BaseAlgorithm") and not given and _was_normalised(model):
        raise GuessGymError(
            f"the {seat.role} was trained under VecNormalize; add that object, or the .pkl that "
            "it saved, to its wrappers (wrappers=[...], or --wrapper FILE.pkl --allow-code)"
        )
    space = model.observation_space
    if isinstance(space, Box) and not space.is_bounded() and not seat.wrappers:
        raise GuessGymError(
            f"the {seat.role} was made for unbounded observations, as NormalizeObservation "
            "gives; give the wrappers that it was trained under"
        )


def _was_normalised(model: Any) -> bool:
    """A saved model has no environment, but it keeps its last observation in both forms."""
    if (normalizer := model.get_vec_normalize_env()) is not None:
        return bool(normalizer.norm_obs)
    if model._last_original_obs is None:
        return False
    on_policy = is_sb3(model, "OnPolicyAlgorithm")
    if model._last_obs is None:
        return on_policy
    parts = _boxes(model.observation_space, model._last_obs)
    if on_policy:  # Whole numbers show that only the rewards were normalised.
        return any((values % 1).any() for _, values in parts)
    # An off-policy model keeps both forms even without VecNormalize.
    return any(((values < box.low) | (values > box.high)).any() for box, values in parts)


def _boxes(space: Any, batch: Any) -> list[tuple[Box, Array]]:
    """The parts of a batch that VecNormalize can change."""
    parts = (
        [(space[key], batch[key]) for key in space] if isinstance(space, Dict) else [(space, batch)]
    )
    return [(part, values) for part, values in parts if isinstance(part, Box)]
