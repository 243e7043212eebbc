"""One game of a match, move by move."""

import base64
import io
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from ...baselines.scoring import ReplayStep, Scoring
from ...envs.arrays import Array, Ints
from ...envs.core.engine import Engine
from ...envs.core.players import play_out
from ...envs.errors import GuessGymError
from ..evaluation import Match

_MOST_MOVES = 40
_MOST_DEALS_TRIED = 20
_PICTURE_SIZE = (640, 640)


class Replay(BaseModel):
    moves: list[ReplayStep]
    moves_left_out: int
    ending: str
    picture: str
    """The last position, as a PNG in base 64, where the moves do not say it in text."""


def record_replay(match: Match, scoring: Scoring) -> Replay | None:
    """The episode two fifths of the way along, which in a word list is of a usual length.

    A deal that may not be shown gives way to the next, so all players still have the same one.
    """
    numbers = range(2 * match.episodes // 5, match.episodes)[:_MOST_DEALS_TRIED]
    for number in numbers:
        engine = match.deal(range(number, number + 1))
        if _may_show(engine, scoring):
            replay = _played(match, engine, scoring)
            # A host that cheats may end on another word.
            return replay if _may_show(engine, scoring) else None
    return None


def _may_show(engine: Engine[Any], scoring: Scoring) -> bool:
    return scoring.may_show(engine.case_names()[0], engine.observations()[0])


def _played(match: Match, engine: Engine[Any], scoring: Scoring) -> Replay:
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
        picture="" if any(move.position for move in moves) else _picture_of(engine),
    )


def _picture_of(engine: Engine[Any]) -> str:
    content = io.BytesIO()
    with suppress(GuessGymError):
        picture = engine.picture(0)
        picture.thumbnail(_PICTURE_SIZE)
        picture.save(content, "PNG")
    return base64.b64encode(content.getvalue()).decode()
