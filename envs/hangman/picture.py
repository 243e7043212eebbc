"""The picture of a Hangman position: the gallows, the word and the misses."""

import math

from PIL.Image import Image

from ..canvas import FAINT, GREEN, INK, MUTED, RED, Canvas
from .view import HangmanView

_WIDTH, _HEIGHT = 720, 320
_LEFT, _ROOM = 272, 420
_WOOD, _ROPE = "#7a5638", "#b99a68"
_PLACES_A_LINE = 16
_LIMBS = (
    (186, 134, 186, 200),
    (186, 148, 166, 168, 160, 190),
    (186, 148, 206, 168, 212, 190),
    (186, 200, 171, 226, 168, 254),
    (186, 200, 201, 226, 204, 254),
)


def draw_gallows(view: HangmanView) -> Image:
    canvas = Canvas(_WIDTH, _HEIGHT)
    _draw_frame(canvas)
    _draw_figure(canvas, view)
    _draw_word(canvas, view)
    _draw_misses(canvas, view)
    _draw_lives(canvas, view)
    return canvas.finish()


def _draw_frame(canvas: Canvas) -> None:
    canvas.line((186, 40, 186, 86), _ROPE, 4)
    for brace in ((68, 86, 116, 38), (68, 252, 42, 286), (68, 252, 94, 286)):
        canvas.line(brace, _WOOD, 7)
    canvas.line((68, 286, 68, 36, 204, 36), _WOOD, 11)
    canvas.line((28, 288, 232, 288), INK, 7)


def _draw_figure(canvas: Canvas, view: HangmanView) -> None:
    for limb in _LIMBS[: max(view.body_parts - 1, 0)]:
        canvas.line(limb, INK, 5)
    if not view.body_parts:
        canvas.oval((173, 84, 199, 120), None, _ROPE, 4)
        return
    canvas.oval((161, 84, 211, 134), "white", INK, 4.5)
    for x in (177, 195):
        if view.lost:
            canvas.line((x - 3, 101, x + 3, 107), INK, 2)
            canvas.line((x - 3, 107, x + 3, 101), INK, 2)
        else:
            canvas.disc(x, 105, 2.6, INK)
    if view.won:
        canvas.arc((176, 108, 196, 123), 20, 160, INK, 2.2)
    else:
        canvas.arc((177, 116, 195, 130), 210, 330, INK, 2.2)


def _draw_word(canvas: Canvas, view: HangmanView) -> None:
    lines = math.ceil(len(view.shown) / _PLACES_A_LINE)
    across = math.ceil(len(view.shown) / lines)
    pitch = min(52, _ROOM / across)
    for place, letter in enumerate(view.shown):
        line, column = divmod(place, across)
        left = _LEFT + column * pitch
        baseline = 112 + (line - (lines - 1) / 2) * pitch * 1.25
        canvas.line((left + 1, baseline, left + pitch * 0.82, baseline), MUTED, 2.5)
        colour = GREEN if view.won else INK
        if letter == "_":
            letter, colour = view.faint[place] if view.faint else "", RED if view.lost else FAINT
        x, y = left + pitch * 0.42, baseline - pitch * 0.22
        canvas.text(x, y, letter, pitch * 0.76, colour, "ms", bold=True)


def _draw_misses(canvas: Canvas, view: HangmanView) -> None:
    canvas.text(_LEFT, 172, "MISSES", 12, MUTED, "ls", bold=True)
    across = max(13, math.ceil(math.sqrt(len(view.misses) * 7)))
    pitch = min(30, _ROOM / across)
    for index, letter in enumerate(view.misses):
        line, column = divmod(index, across)
        x, y = _LEFT + (column + 0.3) * pitch, 176 + (line + 0.85) * pitch * 0.95
        canvas.text(x, y, letter, pitch * 0.72, RED, "ms")


def _draw_lives(canvas: Canvas, view: HangmanView) -> None:
    label = f"LIVES  {view.lives_left} of {view.lives}"
    canvas.text(_LEFT, 268, label, 12, MUTED, "ls", bold=True)
    pitch = min(22, _ROOM / view.lives)
    for life in range(view.lives):
        colour = GREEN if life < view.lives_left else FAINT
        canvas.disc(_LEFT + (life + 0.34) * pitch, 285, pitch * 0.34, colour)
