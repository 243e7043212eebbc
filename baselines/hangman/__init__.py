"""Hangman guessers, by name."""

from ...envs.hangman.setup import HangmanSetup
from ..agent import Agent
from .bayes import Bayes
from .candidates import Candidates
from .equilibrium import Equilibrium
from .minimax import Minimax
from .ngrams import Bigram, Interpolated, LengthUnigram, Random, Unigram
from .optimal import BestResponse, Optimal

AGENTS: dict[str, type[Agent[HangmanSetup]]] = {
    "random": Random,
    "unigram": Unigram,
    "length-unigram": LengthUnigram,
    "bigram": Bigram,
    "interpolated": Interpolated,
    "candidates": Candidates,
    "bayes": Bayes,
    "minimax": Minimax,
    "optimal": Optimal,
    "best-response": BestResponse,
    "equilibrium": Equilibrium,
}
