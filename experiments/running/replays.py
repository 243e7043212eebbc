"""One game of a match, move by move."""

import base64
import io
from typing import Any

from pydantic import BaseModel

from ...agents.playing import play_out
from ...envs.arrays import Array, Ints
from ...envs.guess_who.setup import GuessWhoSetup
from ...envs.hangman.view import HangmanView
from ..evaluation import Match

_MOST_MOVES = 40
_PICTURE_SIZE = (640, 640)


class Move(BaseModel):
    action: str
    answer: bool
    position: str


class Replay(BaseModel):
    moves: list[Move]
    moves_left_out: int
    ending: str
    picture: str
    """The last position, as a PNG in base 64."""


def record_replay(match: Match) -> Replay:
    """The episode two fifths of the way along: in Hangman, a word of a usual length."""
    number = 2 * match.episodes // 5
    games: Any = match.deal(range(number, number + 1))
    positions, actions = [], []

    def watch(live: Ints, seen: Array, chosen: Ints) -> None:
        positions.append(seen[0].copy())
        actions.append(int(chosen[0]))

    play_out(match.agent, games, watch)
    steps = list(zip(actions, [*positions[1:], games.observations()[0]], strict=True))
    view, won = games.view(0), bool(games.won[0])
    if isinstance(games.setup, GuessWhoSetup):
        # An opponent that won on its first move leaves no turn to take.
        steps = steps if len(view.standing) < len(games.setup.board) or view.answers else []
        moves = [_question(games.setup, *step, won, view.solitaire) for step in steps]
        ending = view.verdict
    else:
        moves = [_guess(games.setup, *step) for step in steps]
        mistakes = f"{view.mistakes} mistake{'s' * (view.mistakes != 1)}"
        ending = f"{'Found' if won else 'Missed'} “{view.faint}” with {mistakes}"
    picture, content = games.picture(0), io.BytesIO()
    picture.thumbnail(_PICTURE_SIZE)
    picture.save(content, "PNG")
    return Replay(
        moves=moves[:_MOST_MOVES],
        moves_left_out=len(moves[_MOST_MOVES:]),
        ending=ending,
        picture=base64.b64encode(content.getvalue()).decode(),
    )


def _guess(setup: Any, action: int, after: Array) -> Move:
    shown, letter = HangmanView.of(after, setup).shown, setup.alphabet[action]
    return Move(action=letter, answer=letter in shown, position=shown)


def _question(setup: GuessWhoSetup, action: int, after: Array, won: bool, solitaire: bool) -> Move:
    standing = setup.standing(after)
    answer = setup.answers[action, standing.argmax()] if action < setup.question_count else won
    theirs = "" if solitaire else f", opponent {setup.opponent_standing(after).sum()}"
    position = f"{standing.sum()} left{theirs}"
    return Move(action=setup.action_labels[action], answer=bool(answer), position=position)
