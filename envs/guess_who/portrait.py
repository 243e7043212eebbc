"""A character's face, drawn from whichever of its traits have familiar names.

The other traits do not show. Clothes and backdrop take their colour from the name.
"""

import re
import zlib
from functools import lru_cache

from PIL.Image import Image

from ..canvas import INK, Canvas
from .board import Board

_HAIR = {
    "#2a2730": ("black hair",),
    "#cf6a2a": ("ginger hair", "red hair", "redhead"),
    "#dcae3c": ("blonde hair", "blond hair", "blonde", "blond"),
    "#6f4a2f": ("brown hair", "brunette"),
    "#e9e9ee": ("white hair", "grey hair", "gray hair"),
}
_PLAIN_HAIR = "#857468"
_BACKDROPS = ("#cfe0ee", "#d5e6d3", "#f0d9c0", "#e0d5ea", "#cde5e2", "#ecd3d3")
_CLOTHES = ("#35608f", "#2b7d57", "#a8473f", "#6a4f94", "#b57d24", "#3f7f8c", "#56606e")
_LIPS = "#b5483f"


class _Looks:
    """Answers "has it any of these?" whatever the spelling: `hair_color=red` is "red hair"."""

    def __init__(self, board: Board, character: int) -> None:
        pairs = zip(board.traits, board.has[character], strict=True)
        self._traits = {_key(trait) for trait, has in pairs if has}

    def __call__(self, *names: str) -> bool:
        return any(_key(name) in self._traits for name in names)


def _key(trait: str) -> frozenset[str]:
    filler = {"color", "colour", "size", "is", "ha", "gender", "sex"}
    return frozenset(word.rstrip("s") for word in re.findall("[a-z]+", trait.lower())) - filler


@lru_cache(maxsize=2048)
def portrait(board: Board, character: int, size: int) -> Image:
    """A square picture, `size` pixels a side. It is shared, so copy it before drawing on it."""
    looks = _Looks(board, character)
    style = zlib.crc32(board.names[character].encode(errors="replace"))
    hair = next((colour for colour, names in _HAIR.items() if looks(*names)), _PLAIN_HAIR)
    dark = looks("brown skin", "dark skin", "black skin")
    skin, shade = ("#a9744f", "#85573a") if dark else ("#f2c9a5", "#d59f78")
    clothes = _CLOTHES[style // 8 % len(_CLOTHES)]
    canvas = Canvas(100, 100, _BACKDROPS[style % len(_BACKDROPS)], scale=size / 100)

    if looks("long hair"):
        canvas.panel((20, 20, 80, 88), 22, hair)
    elif looks("female"):
        canvas.panel((21, 19, 79, 68), 21, hair)
    canvas.oval((14, 83, 86, 125), clothes)
    canvas.panel((42, 70, 58, 90), 7, shade)
    for x in (26, 74):
        canvas.disc(x, 53, 5, skin)
        if looks("earrings"):
            canvas.disc(x, 61, 3.2, "#f0b429")
    canvas.oval((26, 20, 74, 80), skin)
    _draw_hair(canvas, looks, hair, skin)
    _draw_lower_face(canvas, looks, hair, skin, shade)
    _draw_eyes(canvas, looks)
    if looks("hat"):
        canvas.panel((30, 8, 70, 34), 9, clothes)
        canvas.panel((30, 25, 70, 31), 0, INK)
        canvas.line((19, 33, 81, 33), clothes, 5)
    return canvas.finish()


def _draw_hair(canvas: Canvas, looks: _Looks, hair: str, skin: str) -> None:
    if looks("bald"):
        for x in (27, 73):
            canvas.oval((x - 4, 35, x + 4, 50), hair)
    elif looks("curly hair"):
        for x, y in ((27, 41), (29, 31), (36, 24), (45, 21)):
            for side in (x, 100 - x):
                canvas.disc(side, y, 7.5 if y < 40 else 5.5, hair)
    else:
        canvas.segment((24, 16, 76, 68), 198, 342, hair)
        for x in (28, 72):
            canvas.oval((x - 4, 29, x + 4, 48), hair)
        if looks("hair partition", "parting"):
            canvas.line((44, 20, 42, 35), skin, 2.2)
            canvas.segment((36, 30, 48, 41), 180, 360, skin)


def _draw_lower_face(canvas: Canvas, looks: _Looks, hair: str, skin: str, shade: str) -> None:
    if looks("beard"):
        canvas.segment((26, 30, 74, 86), 4, 176, hair)
        canvas.oval((36, 54, 64, 75), skin)
    if looks("red cheeks", "flushed", "rosy cheeks"):
        for x in (35, 65):
            canvas.disc(x, 57, 4.6, "#ea8a7e")
    half = 11 if looks("big mouth") else 6.5
    thickness = 3.6 if looks("big mouth") else 2
    if looks("sad"):
        canvas.arc((50 - half, 67, 50 + half, 79), 200, 340, _LIPS, thickness)
    else:
        canvas.arc((50 - half, 60, 50 + half, 72.5), 15, 165, _LIPS, thickness)
    if looks("moustache", "mustache"):
        canvas.segment((37, 59.5, 51, 71), 175, 345, hair)
        canvas.segment((49, 59.5, 63, 71), 195, 365, hair)
    nose = 6 if looks("big nose", "large nose") else 3.2
    canvas.oval((50 - nose, 59.5 - 1.8 * nose, 50 + nose, 60), shade)


def _draw_eyes(canvas: Canvas, looks: _Looks) -> None:
    for x in (40, 60):
        canvas.oval((x - 4.6, 42.5, x + 4.6, 50), "white")
        canvas.disc(x, 46.3, 3, "#2f86d6" if looks("blue eyes") else "#4a3222")
        canvas.disc(x, 46.3, 1.2, INK)
        if looks("glasses"):
            canvas.oval((x - 8.5, 38.5, x + 8.5, 54), None, INK, 1.8)
    if looks("glasses"):
        for start, end in ((26, 32), (48.5, 51.5), (68, 74)):
            canvas.line((start, 45, end, 45), INK, 1.8)
