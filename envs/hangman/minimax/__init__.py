"""Hangman against a perfect cheater, solved: values, best guesses and worst answers."""

from .lengths import LengthValue, solve_lengths
from .solver import best_guess, forced_mistakes, worst_answer

__all__ = ["LengthValue", "best_guess", "forced_mistakes", "solve_lengths", "worst_answer"]
