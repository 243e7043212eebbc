"""Scores each question by the two halves into which it splits the standing characters."""

import numpy as np

from ...envs.arrays import Array
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoSetup
from .layers import Layers, Tensor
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

    def constants(self) -> dict[str, Array]:
        """Who answers yes to each action. Naming a character splits that one from the rest."""
        names = np.eye(len(self.setup.board))[: self.setup.action_count - self.setup.question_count]
        return {"answers": np.vstack([self.setup.answers, names], dtype=np.float32)}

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

    def forward(self, layers: Layers, observations: Tensor) -> Outputs:
        setup, seen = self.setup, layers.as_float32(observations)
        count, actions = len(seen), layers.arange(len(layers.weights["answers"]))
        standing, theirs = setup.standing(seen), setup.opponent_standing(seen)
        parts = standing, theirs, setup.asked(seen)
        tallies = [_count(layers, part.sum(axis=1)) for part in parts]
        race = layers.join(standing, theirs, setup.own_character(seen), *tallies)
        summary = layers.relu(layers.linear("input", race))
        summary = layers.relu(layers.linear("summary", summary))

        splits = layers.linear("split_input", self._splits(layers, standing))
        hidden = (
            splits.reshape(count, len(actions), -1)
            + layers.linear("context", summary)[:, None]
            + layers.linear("action_input", layers.one_hot(actions, len(actions)))
        )
        hidden = layers.relu(hidden.reshape(count * len(actions), -1))
        for n in range(1, self.depth):
            hidden = layers.relu(layers.linear(f"hidden{n}", hidden))
        return Outputs(layers.as_float32(layers.linear("out", hidden)).reshape(count, -1), summary)

    def _splits(self, layers: Layers, standing: Tensor) -> Tensor:
        """A row an action: the sizes of both halves, who is in the smaller, and if it names."""
        answers = layers.weights["answers"]
        total, yes = standing.sum(axis=1, keepdims=True), standing @ answers.T
        smaller = layers.xp.minimum(yes, total - yes)
        # Arithmetic, as torch compares slowly: the answers, or their opposites where no is rarer.
        members = standing[:, None] * abs(answers - layers.as_float32(yes != smaller)[..., None])
        names = (yes * (layers.arange(len(answers)) >= self.setup.question_count))[..., None]
        halves = _count(layers, smaller), _count(layers, total - smaller)
        features = layers.join(*halves, members, names)
        return features.reshape(-1, features.shape[-1])


def _count(layers: Layers, counts: Tensor) -> Tensor:
    exact = layers.one_hot(layers.as_int64(counts), _EXACT_COUNTS)
    return layers.join(exact, layers.xp.log1p(counts)[..., None] / 2)
