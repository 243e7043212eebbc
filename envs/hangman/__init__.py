"""Hangman, fair and cheating."""
