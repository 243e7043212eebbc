"""The picture of a Guess Who position: the board, with the cards ruled out turned down."""

import math

from PIL.Image import Image

from ..canvas import BLUE, FAINT, GREEN, INK, MUTED, RED, Canvas
from ..errors import printable
from .portrait import portrait
from .view import GuessWhoView

_WIDTH, _HEIGHT = 832, 512
_MARGIN, _BOARD_WIDTH = 16, 612
_SIDE, _SIDE_ROOM = 648, 168
_ANSWER_LINES = 12
# A card with its gap, in faces.
_CARD_WIDTH, _CARD_HEIGHT = 1.16, 1.37

_Face = tuple[int, float, float, float]


def draw_board(view: GuessWhoView) -> Image:
    board = view.setup.board
    canvas = Canvas(_WIDTH, _HEIGHT)
    columns = max(range(1, len(board) + 1), key=lambda count: _face_size(len(board), count))
    size = _face_size(len(board), columns)
    standing = set(view.standing)
    faces: list[_Face] = []
    for character, name in enumerate(board.names):
        row, column = divmod(character, columns)
        x = _MARGIN + (column * _CARD_WIDTH + 0.05) * size
        y = _MARGIN + (row * _CARD_HEIGHT + 0.05) * size
        if character in standing:
            edge = GREEN if character == view.sought else FAINT
            _draw_card(canvas, printable(name), x, y, size, edge)
            faces.append((character, x, y, size))
        else:
            _draw_turned_down(canvas, printable(name), x, y, size)
    faces += _draw_side(canvas, view)
    picture = canvas.finish()
    for character, x, y, side in faces:
        picture.paste(portrait(board, character, round(side)), (round(x), round(y)))
    return picture


def _face_size(cards: int, columns: int) -> float:
    height = (_HEIGHT - 2 * _MARGIN) / math.ceil(cards / columns) / _CARD_HEIGHT
    return min(_BOARD_WIDTH / columns / _CARD_WIDTH, height, 140)


def _draw_card(canvas: Canvas, name: str, x: float, y: float, size: float, edge: str) -> None:
    rim = size * 0.045
    box = x - rim, y - rim, x + size + rim, y + size * 1.24
    canvas.panel(box, 1.5 * rim, "white", edge, 1 if edge == FAINT else 0.6 * rim)
    canvas.text(x + size / 2, y + size * 1.16, name, size * 0.145, INK, "ms", True, size)


def _draw_turned_down(canvas: Canvas, name: str, x: float, y: float, size: float) -> None:
    """A card lying flat, of which only the foreshortened back shows."""
    rim = size * 0.045
    canvas.panel((x - rim, y - rim, x + size + rim, y + size * 1.24), 1.5 * rim, "#f0ede5")
    canvas.panel((x - rim, y + size * 0.94, x + size + rim, y + size * 1.24), 1.5 * rim, "#93a7bf")
    canvas.text(x + size / 2, y + size * 1.14, name, size * 0.135, "white", "ms", room=size)


def _draw_side(canvas: Canvas, view: GuessWhoView) -> list[_Face]:
    def write(
        y: float, text: str, colour: str, size: float = 12, bold: bool = True, indent: int = 0
    ) -> None:
        canvas.text(
            _SIDE + indent, y, printable(text), size, colour, "ls", bold, _SIDE_ROOM - indent
        )

    board = view.setup.board
    faces: list[_Face] = []
    top = 30
    if not view.solitaire:
        write(top, "YOU ARE", MUTED)
        _draw_card(canvas, printable(board.names[view.own_character]), _SIDE + 4, 44, 80, FAINT)
        faces.append((view.own_character, _SIDE + 4, 44, 80))
        write(172, "OPPONENT HAS", MUTED)
        write(192, f"{view.opponent_left} of {len(board)} standing", BLUE, 14, False)
        top = 224
    write(top, "ANSWERS", MUTED)
    answers, line = view.answers, 0
    for shown, (label, yes) in enumerate(answers):
        first, *others = label.replace("_", " ").split(" or ", view.setup.combine - 1)
        y, colour, left = top + 21 + 19 * line, GREEN if yes else RED, len(answers) - shown
        line += 1 + len(others)
        if line + (left > 1) > _ANSWER_LINES:
            write(y, f"and {left} more", MUTED, 14, False)
            break
        write(y, f"{'✓' if yes else '✗'} {first}", colour, 14, False)
        for below, other in enumerate(others, 1):
            write(y + 19 * below, f"or {other}", colour, 14, False, indent=16)
    write(_HEIGHT - 24, view.verdict, GREEN if view.won else RED, 14)
    return faces
