"""One game of a match, move by move."""

from pydantic import BaseModel

from ...baselines.scoring import ReplayStep, Scoring
from ...envs.arrays import Array, Ints
from ...envs.core.players import play_out
from ..evaluation import Match
from ..ledger import picture_of

_MOST_MOVES = 40


class Replay(BaseModel):
    moves: list[ReplayStep]
    moves_left_out: int
    ending: str
    picture: str
    """The last position, as a PNG in base 64; empty where the game has no picture."""


def record_replay(match: Match, scoring: Scoring) -> Replay:
    """The episode two fifths of the way along, which in a word list is of a usual length."""
    number = 2 * match.episodes // 5
    engine = match.deal(range(number, number + 1))
    positions, actions = [], []

    def watch(live: Ints, seen: Array, chosen: Ints) -> None:
        positions.append(seen[0].copy())
        actions.append(int(chosen[0]))

    play_out(match.agent, engine, watch)
    steps = list(zip(actions, [*positions[1:], engine.observations()[0]], strict=True))
    moves, ending = scoring.replay(engine, steps)
    return Replay(
        moves=moves[:_MOST_MOVES],
        moves_left_out=len(moves[_MOST_MOVES:]),
        ending=ending,
        picture=picture_of(engine, 0),
    )
