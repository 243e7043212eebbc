"""The package's version, here so that every layer can read it."""

__version__ = "0.4.0"
