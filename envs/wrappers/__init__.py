"""Wrappers for other libraries' observations, and for language models."""

from .observations import (
    DictObservation,
    OneHotObservation,
    VectorDictObservation,
    VectorOneHotObservation,
)
from .text import TextGame

__all__ = [
    "DictObservation",
    "OneHotObservation",
    "TextGame",
    "VectorDictObservation",
    "VectorOneHotObservation",
]
