"""The requests that the page makes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from flask import Blueprint, Response, abort, request, send_from_directory
from pydantic import BaseModel, ConfigDict, ValidationError

from ...envs.errors import GuessGymError, quoted
from ...envs.progress import Display, Report, shown_by
from ..console import progress
from ..play import Json, Session
from .lobby import MOST_GAMES, Lobby


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _NewGame(_Body):
    game: str
    choices: dict[str, bool | int | str | None] = {}
    switches: dict[str, bool] = {}


class _Switches(_Body):
    switches: dict[str, bool]


class _MoveRequest(_Body):
    action: int | list[int] | None = None
    text: str | None = None


class _Hint(_Body):
    agent: str


Body = TypeVar("Body", bound=_Body)


def routes(lobby: Lobby) -> Blueprint:
    api = Blueprint("api", __name__)

    def find(key: str) -> Session[Any]:
        gone = f"no such game: a server keeps its last {MOST_GAMES} while it runs; start a new one"
        return lobby.find(key) or abort(404, gone)

    @api.get("/api/menu")
    def menu() -> Json:
        return lobby.menu()

    @api.post("/api/games")
    def start() -> tuple[Json, int]:
        body = _read(_NewGame)
        abandoned = request.environ.get("waitress.client_disconnected", lambda: False)
        with shown_by(_progress_until(abandoned)):
            key = lobby.start(body.game, body.choices, body.switches)
        return lobby.state(key, find(key)), 201

    @api.get("/api/games/<key>")
    def show(key: str) -> Json:
        with (session := find(key)).lock:
            return lobby.state(key, session)

    @api.post("/api/games/<key>/moves")
    def move(key: str) -> Json:
        session, body = find(key), _read(_MoveRequest)
        if (body.action is None) == (body.text is None):
            raise GuessGymError("a move has either an action or a text")
        with session.lock:
            action = session.action_for(body.text or "") if body.action is None else body.action
            session.move(session.joined(action) if isinstance(action, list) else action)
            return lobby.state(key, session)

    @api.post("/api/games/<key>/switches")
    def switch(key: str) -> Json:
        with (session := find(key)).lock:
            session.switch(_read(_Switches).switches)
            return lobby.state(key, session)

    @api.post("/api/games/<key>/hints")
    def hint(key: str) -> Json:
        return lobby.hint(find(key), _read(_Hint).agent)

    @api.get("/api/games/<key>/refusals")
    def refusals(key: str) -> Json:
        return lobby.refusals(find(key))

    @api.get("/games/<game>/<name>")
    def asset(game: str, name: str) -> Response:
        return send_from_directory((lobby.pages.get(game) or abort(404)).folder / "static", name)

    @api.get("/games/<game>/pictures/<name>")
    def picture(game: str, name: str) -> Response:
        png = (lobby.pages.get(game) or abort(404)).picture(name) or abort(404)
        return Response(
            png, mimetype="image/png", headers={"Cache-Control": "private, max-age=3600"}
        )

    return api


def _progress_until(abandoned: Callable[[], bool]) -> Display:
    """Shows a search in the terminal, and ends it at its next report once nobody waits for it."""

    @contextmanager
    def display(label: str) -> Iterator[Report]:
        begun = False
        with progress(label) as show:

            def report(done: int, total: int) -> None:
                nonlocal begun
                # The first report comes from a timer, and not from the search.
                if begun and abandoned():
                    raise GuessGymError("the new game was cancelled")
                begun = True
                show(done, total)

            yield report

    return display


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
