"""Moved to agents/players.py."""

from ..players import build_agent, can_oppose, engines_of, flag_seen_words, load_wrapper

__all__ = ["build_agent", "can_oppose", "engines_of", "flag_seen_words", "load_wrapper"]
