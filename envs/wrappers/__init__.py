"""Wrappers for other libraries' observations, and for language models."""

from .infos import EvenInfo
from .observations import (
    DictObservation,
    OneHotObservation,
    VectorDictObservation,
    VectorOneHotObservation,
)
from .text import TextGame, VectorTextGame
from .tools import tool_environment

__all__ = [
    "DictObservation",
    "EvenInfo",
    "OneHotObservation",
    "TextGame",
    "VectorDictObservation",
    "VectorOneHotObservation",
    "VectorTextGame",
    "tool_environment",
]
