"""The best questions when the opponent's finish is a matter of chance that I cannot influence."""

from typing import NamedTuple

import numpy as np

from ....envs.arrays import Array, Floats, Ints
from ....envs.compiled import kernel
from ....envs.guess_who.setup import GuessWhoSetup
from ..strategy import best_actions
from .classes import Outcomes, classes_of

# Worths are rounded to this many binary places, so that rounding errors break no ties.
_SCALE = float(1 << 32)


class Forecasts(NamedTuple):
    """`[forecast, k]`, for my turns from the present one, k = 0, to k = the number of characters.

    `alive` is the chance that I get turn k; `warned`, that the opponent is by then seen to be sure,
    so that I know to guess; `gifts`, that it then loses by a wrong name.
    Row i of the batch has forecast `rows[i]`.
    """

    alive: Floats
    warned: Floats
    gifts: Floats
    rows: Ints


@kernel
def _look_ahead(
    graph: tuple[Ints, Ints, Ints],
    official: bool,
    futures: Forecasts,
    outcomes: Outcomes,
    order: Ints,
    counts: Ints,
    asking: Ints,
) -> None:
    """Fill `asking[row, question]`. `order` groups the rows by forecast, largest set first."""
    sizes, starts, parts = graph
    alive, warned, gifts, forecasts = futures
    yes, no, useful, sets = outcomes
    # How many of a class's characters I find in time, if I hold it at the turn in hand.
    found = np.empty(len(sizes))
    forecast = -1
    for row in order:
        if forecasts[row] != forecast:
            forecast, top = forecasts[row], 0
            last = max(counts[row] - 1, 1)
            while last > 1 and alive[forecast, last - 1] == 0:
                last -= 1
            for turn in range(last, 0, -1):
                while top + 1 < len(sizes) and sizes[top + 1] <= counts[row] - turn:
                    top += 1
                naming = alive[forecast, turn] * official
                # Largest first, so that the parts still have the next turn's values.
                for held in range(top, 0, -1):
                    best = 0.0
                    if turn < last:
                        for split in range(starts[held], starts[held + 1]):
                            best = max(best, found[parts[0, split]] + found[parts[1, split]])
                    best += warned[forecast, turn] + sizes[held] * gifts[forecast, turn]
                    found[held] = max(best, naming)
                found[0] = naming if official else alive[forecast, turn - 1]
        mine, gift = sets[row], counts[row] * gifts[forecast, 0]
        for question in range(asking.shape[1]):
            one, two = min(yes[mine, question], top), min(no[mine, question], top)
            worth = (found[one] + found[two] + gift) * _SCALE + 0.5
            asking[row, question] = int(worth) if useful[mine, question] else -1


def worths(setup: GuessWhoSetup, standing: Array, forecasts: Forecasts) -> tuple[Ints, Floats]:
    """Of each question and of a name, if I learn no more about the opponent, in `_SCALE`ths."""
    classes = classes_of(setup)
    counts = standing.sum(axis=1, dtype=np.int64)
    asking = np.empty((len(standing), setup.question_count), np.int64)
    order = np.argsort(forecasts.rows * (len(setup.board) + 1) - counts)
    graph = classes.sizes, classes.starts, classes.parts
    _look_ahead(graph, setup.official, forecasts, classes.outcomes(standing), order, counts, asking)
    return asking, np.rint(forecasts.alive[forecasts.rows, 0] * _SCALE) * setup.official


def plan(setup: GuessWhoSetup, standing: Array, forecasts: Forecasts) -> tuple[Ints, Floats]:
    """Each row's best action, and its chance of winning."""
    asking, naming = worths(setup, standing, forecasts)
    chances = np.maximum(asking.max(axis=1), naming) / _SCALE / standing.sum(axis=1).clip(1)
    return best_actions(setup, standing, asking, naming), chances
