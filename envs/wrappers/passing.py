"""Spends a turn and learns nothing. No action does that at the start of a game."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from ..arrays import Floats, Ints
from ..guess_who.games import GuessWhoGames
from ..guess_who.table import AGENT, Table
from ..hangman import observation
from ..hangman.games import HangmanGames


@contextmanager
def passing(games: HangmanGames | GuessWhoGames) -> Iterator[None]:
    """A step taken in here ignores its action; all else about the turn is as the rules have it."""
    if isinstance(games, HangmanGames):
        overrides, name = vars(games), "play"
        overrides[name] = partial(_miss, games)
    else:
        overrides, name = vars(games.table), "move"
        overrides[name] = partial(_opponent_only, games.table)
    try:
        yield
    finally:
        del overrides[name]


def _miss(games: HangmanGames, letters: Ints) -> Floats:
    """Guess against words with no letters, and keep no record of which letter it was."""
    state = observation.guessed(games._sheets), games._masks, games._words
    saved = [part.copy() for part in state]
    games._words[:] = observation.PAST_END
    rewards = HangmanGames.play(games, letters)
    for part, before in zip(state, saved, strict=True):
        part[:] = before
    return rewards


def _opponent_only(table: Table, seat: int, games: Ints, actions: Ints) -> None:
    if seat != AGENT:
        Table.move(table, seat, games, actions)
