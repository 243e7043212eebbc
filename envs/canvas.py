"""Smooth drawing on Pillow, which draws shapes with hard edges."""

import importlib.util
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

PAPER = "#fbf9f4"
INK = "#23272f"
MUTED = "#737883"
FAINT = "#c6c3bb"
RED = "#c23b33"
GREEN = "#2b7d57"
BLUE = "#35608f"

_OVERSAMPLING = 3

Box = tuple[float, float, float, float]


@lru_cache(maxsize=64)
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """matplotlib's DejaVu Sans covers Latin, Greek and Cyrillic; finding it imports nothing."""
    spec = importlib.util.find_spec("matplotlib")
    assert spec is not None
    fonts = Path(spec.origin or "").parent / "mpl-data" / "fonts" / "ttf"
    file = fonts / f"DejaVuSans{'-Bold' if bold else ''}.ttf"
    return ImageFont.truetype(str(file), max(size, 1))  # Pillow 10.1 takes no Path.


class Canvas:
    """Coordinates are in units of `scale` pixels."""

    def __init__(self, width: int, height: int, colour: str = PAPER, scale: float = 1) -> None:
        self._unit = scale * _OVERSAMPLING
        size = round(width * scale) * _OVERSAMPLING, round(height * scale) * _OVERSAMPLING
        self._image = Image.new("RGB", size, colour)
        self._draw = ImageDraw.Draw(self._image)

    def line(self, points: Sequence[float], colour: str, width: float) -> None:
        """A line through x, y, x, y and so on, with round ends and corners."""
        self._draw.line(self._scaled(points), colour, self._stroke(width))
        for x, y in zip(points[::2], points[1::2], strict=True):
            self.disc(x, y, width / 2, colour)

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        self.oval((x - radius, y - radius, x + radius, y + radius), colour)

    def oval(self, box: Box, fill: str | None, edge: str | None = None, width: float = 1) -> None:
        self._draw.ellipse(self._scaled(box), fill, edge, self._stroke(width))

    def arc(self, box: Box, start: float, end: float, colour: str, width: float) -> None:
        self._draw.arc(self._scaled(box), start, end, colour, self._stroke(width))

    def segment(self, box: Box, start: float, end: float, colour: str) -> None:
        """The part of an oval cut off by a chord; angles run clockwise from the right."""
        self._draw.chord(self._scaled(box), start, end, colour)

    def panel(
        self, box: Box, radius: float, fill: str | None, edge: str | None = None, width: float = 1
    ) -> None:
        corner = radius * self._unit
        self._draw.rounded_rectangle(self._scaled(box), corner, fill, edge, self._stroke(width))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: str = INK,
        anchor: str = "mm",
        bold: bool = False,
        room: float | None = None,
    ) -> None:
        """Text that is wider than `room` shrinks a little, and is then cut short."""
        text = " ".join(text[:200].split())
        font = _font(round(size * self._unit), bold)
        if room is not None and font.getlength(text) > room * self._unit:
            shrink = max(0.7, room * self._unit / font.getlength(text))
            font = _font(int(size * self._unit * shrink), bold)
            while len(text) > 2 and font.getlength(text) > room * self._unit:
                text = text[:-2] + "…"
        self._draw.text((x * self._unit, y * self._unit), text, colour, font, anchor)

    def finish(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    def _scaled(self, coordinates: Sequence[float]) -> list[float]:
        return [coordinate * self._unit for coordinate in coordinates]

    def _stroke(self, width: float) -> int:
        return max(1, round(width * self._unit))
