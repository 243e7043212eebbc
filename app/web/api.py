"""The requests that the page makes."""

import io
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from flask import Blueprint, Response, abort, request
from pydantic import BaseModel, ConfigDict, ValidationError

from ...envs.core.spec import GAMES
from ...envs.errors import GuessGymError, one_of, quoted
from ...envs.guess_who.portrait import portrait
from ...games import GUESS_WHO
from ..play.hangman import HangmanSession
from ..play.opening import AnySession
from . import states
from .lobby import MOST_GAMES, Lobby
from .states import Json

_PORTRAIT_PIXELS = 240


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Switches(_Body):
    cheat: bool | None = None
    transparent: bool | None = None
    ghost: bool | None = None


class _NewGame(_Switches):
    """All the arguments that a browser may set. `words` and `board` name files, so they are not."""

    game: str
    length: int | None = None
    lives: int | None = None
    adversary: str | None = None
    opponent: str | None = None
    rules: str | None = None


class _Move(_Body):
    action: int | None = None
    text: str | None = None


class _Hint(_Body):
    agent: str


Body = TypeVar("Body", bound=_Body)


def routes(lobby: Lobby) -> Blueprint:
    api = Blueprint("api", __name__)
    lock = threading.Lock()

    def in_turn(view: Callable[..., Any]) -> Callable[..., Any]:
        """Games share agents and solver tables, which are not safe to use from two threads."""

        @wraps(view)
        def locked(**parts: Any) -> Any:
            with lock:
                return view(**parts)

        return locked

    def find(key: str) -> AnySession:
        gone = f"no such game: a server keeps its last {MOST_GAMES} while it runs; start a new one"
        return lobby.find(key) or abort(404, gone)

    @api.get("/api/menu")
    def menu() -> Json:
        return states.menu(lobby)

    @api.post("/api/games")
    @in_turn
    def start() -> tuple[Json, int]:
        choices = _read(_NewGame).model_dump(exclude_none=True)
        key = lobby.start(GAMES[one_of("game", choices.pop("game"), GAMES)], choices)
        return states.state(key, find(key)), 201

    @api.get("/api/games/<key>")
    @in_turn
    def show(key: str) -> Json:
        return states.state(key, find(key))

    @api.post("/api/games/<key>/moves")
    @in_turn
    def move(key: str) -> Json:
        session, body = find(key), _read(_Move)
        if body.action is not None and body.text is None:
            session.move(body.action)
        elif body.text is not None and body.action is None:
            session.move(session.action_for(body.text))
        else:
            raise GuessGymError("a move has either an action or a text")
        return states.state(key, session)

    @api.post("/api/games/<key>/switches")
    @in_turn
    def switch(key: str) -> Json:
        session, body = find(key), _read(_Switches)
        if not isinstance(session, HangmanSession) or session.cheater is None:
            raise GuessGymError("only adversarial-hangman has switches")
        for name, value in body.model_dump(exclude_none=True).items():
            setattr(session.cheater, name, value)
        return states.state(key, session)

    @api.post("/api/games/<key>/hints")
    @in_turn
    def hint(key: str) -> Json:
        session, agent = find(key), _read(_Hint).agent
        action = lobby.hint(session, agent)
        return {"agent": agent, "action": action, "label": session.label(action)}

    @api.get("/portraits/<digest>/<int:character>.png")
    def face(digest: str, character: int) -> Response:
        setup: Any = lobby.samples[GUESS_WHO].engine.setup
        if digest != setup.board.digest or character >= len(setup.board):
            abort(404, "no such character")
        picture = io.BytesIO()
        portrait(setup.board, character, _PORTRAIT_PIXELS).save(picture, "PNG")
        headers = {"Cache-Control": "private, max-age=3600"}
        return Response(picture.getvalue(), mimetype="image/png", headers=headers)

    return api


def _read(kind: type[Body]) -> Body:
    # Another site's form cannot send this type, and its scripts may not without our consent.
    if request.mimetype != "application/json":
        abort(415, "the body must be application/json")
    try:
        return kind.model_validate_json(request.get_data())
    except ValidationError as error:
        fault = error.errors()[0]
        where = quoted(fault["loc"][0]) if fault["loc"] else "the body"
        raise GuessGymError(f"{where}: {fault['msg'].lower()}") from None
