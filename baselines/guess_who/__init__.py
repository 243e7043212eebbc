"""Guess Who players."""
