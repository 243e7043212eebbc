"""Hangman, fair or cheating, as a person plays it."""

from ...play import Play
from .page import HangmanPage
from .session import HangmanSession
from .terminal import HangmanNarrator, guess_word

PLAY = Play(HangmanSession, HangmanNarrator, HangmanPage, guess_word)
