"""Hangman guessers."""
