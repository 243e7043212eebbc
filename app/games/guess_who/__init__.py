"""Guess Who as a person plays it."""

from ...play import Play
from .page import GuessWhoPage
from .session import GuessWhoSession
from .terminal import GuessWhoNarrator, guess_character

PLAY = Play(GuessWhoSession, GuessWhoNarrator, GuessWhoPage, guess_character)
