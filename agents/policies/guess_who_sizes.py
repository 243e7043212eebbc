"""Plays Guess Who from a table, without a look at its own character."""

import numpy as np

from ...envs.arrays import Array
from ...envs.errors import GuessGymError
from ...envs.guess_who.setup import GuessWhoSetup
from .layers import Layers, Tensor
from .network import Network, Outputs

# The table grows with the cube of the board.
_MOST_CHARACTERS = 64
_NEVER = -1e4


class SizeNetwork(Network[GuessWhoSetup]):
    """Looks a question's score up by both players' counts and the size of its smaller side.

    Its questions give nothing away, so an opponent can learn nothing from them, and its worst
    case can be computed exactly.
    """

    kind = "sizes"
    sees_only_counts = True

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        return {}

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        """A row for each pair of counts, and one for each own count, which rare pairs lean on.

        A column for each size of the smaller side, where 0 stands for naming a character.
        """
        characters = self.setup.character_count
        if characters > _MOST_CHARACTERS:
            raise GuessGymError(
                f"a 'sizes' network takes at most {_MOST_CHARACTERS} characters, "
                f"not {characters:,}; use 'counts'"
            )
        return {"size_table": ((characters + 2) * (characters + 1), characters // 2 + 1)}

    def constants(self) -> dict[str, Array]:
        return {"answers": self.setup.answers.astype(np.float32)}

    def forward(self, layers: Layers, observations: Tensor) -> Outputs:
        setup, xp = self.setup, layers.xp
        seen, counts = layers.as_float32(observations), setup.character_count + 1
        standing = setup.standing(seen)
        mine = layers.as_int64(standing.sum(axis=1, keepdims=True))
        theirs = layers.as_int64(setup.opponent_standing(seen).sum(axis=1, keepdims=True))
        rows = xp.hstack([mine, (1 + theirs) * counts + mine])
        by_size = layers.as_float32(layers.look_up(layers.weights["size_table"], rows))

        yes = layers.as_int64(standing @ layers.weights["answers"].T)
        smaller = xp.minimum(yes, mine - yes)
        places = layers.arange(len(seen))[:, None] * by_size.shape[1] + smaller
        scores = layers.take(by_size.reshape(-1), places.reshape(-1)).reshape(smaller.shape)
        scores = scores + _NEVER * layers.as_float32(smaller == 0)
        if setup.official:
            scores = xp.hstack([scores, by_size[:, :1] + _NEVER * (1 - standing)])
        race = layers.one_hot(xp.hstack([mine, theirs]), counts).reshape(len(seen), -1)
        return Outputs(scores, race, summary_suffices=True)
