"""Scores each question by the two halves into which it splits the standing characters."""

from functools import cached_property

import numpy as np

from ...envs.arrays import Array
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoSetup
from .layers import Layers, one_hot
from .network import Network, Outputs

# Counts below this are told apart exactly; larger ones by their logarithm alone.
_EXACT_COUNTS = 16
_COUNT_FEATURES = _EXACT_COUNTS + 1
# Each position in a batch takes a number for every action and character.
_MOST_CELLS = 2**17


class SplitNetwork(Network[GuessWhoSetup]):
    """One small network judges every action, in the light of a summary of the race.

    The summary includes the player's own character, which foretells the opponent's luck.
    """

    kind = "splits"

    def __init__(self, setup: GuessWhoSetup, *sizes: int) -> None:
        if setup.action_count * len(setup.board) > _MOST_CELLS:
            raise GuessGymError(
                f"a 'splits' network takes at most {_MOST_CELLS:,} actions times characters, not "
                f"{setup.action_count:,} times {len(setup.board):,}; use 'mlp'"
            )
        super().__init__(setup, *sizes)

    @cached_property
    def _answers(self) -> Array:
        """Who answers yes to each action. Naming a character splits that one from the rest."""
        names = np.eye(len(self.setup.board))[: self.setup.action_count - self.setup.question_count]
        return np.vstack([self.setup.answers, names], dtype=np.float32)

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        characters, width = len(self.setup.board), self.width
        hidden = {f"hidden{n}": (width, width) for n in range(1, self.depth)}
        return {
            "input": (3 * characters + 3 * _COUNT_FEATURES, width),
            "summary": (width, width),
            "context": (width, width),
            "split_input": (2 * _COUNT_FEATURES + characters + 1, width),
            "action_input": (self.setup.action_count, width),
            **hidden,
            "out": (width, 1),
        }

    def forward(self, layers: Layers, observations: Array) -> Outputs:
        setup = self.setup
        count, actions = len(observations), setup.action_count
        standing = setup.standing(observations).astype(np.float32)
        theirs = setup.opponent_standing(observations)
        tallies = [
            _count(part.sum(axis=1)) for part in (standing, theirs, setup.asked(observations))
        ]
        race = np.hstack([standing, theirs, setup.own_character(observations), *tallies])
        summary = layers.relu(layers.linear("input", layers.constant(race)))
        summary = layers.relu(layers.linear("summary", summary))

        splits = layers.linear("split_input", layers.constant(self._splits(standing)))
        hidden = (
            splits.reshape(count, actions, -1)
            + layers.linear("context", summary)[:, None]
            + layers.linear("action_input", layers.constant(np.eye(actions)))
        )
        hidden = layers.relu(hidden.reshape(count * actions, -1))
        for n in range(1, self.depth):
            hidden = layers.relu(layers.linear(f"hidden{n}", hidden))
        scores = layers.precise(layers.linear("out", hidden))
        return Outputs(scores.reshape(count, actions), summary)

    def _splits(self, standing: Array) -> Array:
        """A row an action: the sizes of both halves, who is in the smaller, and if it names."""
        total = standing.sum(axis=1, keepdims=True)
        yes = standing @ self._answers.T
        smaller = np.minimum(yes, total - yes)
        members = standing[:, None] * (self._answers == (yes == smaller)[..., None])
        naming = np.arange(len(self._answers)) >= self.setup.question_count
        names = (naming * yes)[..., None]
        features = [_count(smaller), _count(total - smaller), members, names]
        return np.concatenate(features, axis=-1, dtype=np.float32).reshape(yes.size, -1)


def _count(counts: Array) -> Array:
    exact = one_hot(counts.astype(np.int64), _EXACT_COUNTS)
    return np.concatenate([exact, np.log1p(counts, dtype=np.float32)[..., None] / 2], axis=-1)
