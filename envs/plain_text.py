"""Keeping users' text inert in a terminal."""


def printable(text: object) -> str:
    """The text with its control characters spelt out."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))
