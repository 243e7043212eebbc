"""Serves the page to this machine alone."""

import logging
import mimetypes
import secrets
import signal
import socket
from contextlib import suppress

import waitress
from flask import Flask, Response, abort, render_template, request
from werkzeug.exceptions import HTTPException

from ...envs.errors import GuessGymError
from ...envs.progress import shown_by
from ..console import progress, say
from ..play import Json
from .api import routes
from .lobby import Lobby

HOST = "127.0.0.1"
_MOST_BODY_BYTES = 4096
# Most only wait, for hints and slow hosts.
_THREADS = 32

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(lobby: Lobby) -> Flask:
    # Windows can be set up to call .js plain text, and browsers refuse to run that.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    # Checking the Host header stops a site from reaching us by pointing its own name here.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=_MOST_BODY_BYTES)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.register_blueprint(routes(lobby))
    # A page that sees this change knows that its letters and cards may be another server's.
    headers = _HEADERS | {"Guessgym-Run": secrets.token_urlsafe(8)}

    @app.get("/")
    def page() -> str:
        views = {
            game: (page.folder / "templates" / "view.html").read_text(encoding="utf-8")
            for game, page in lobby.pages.items()
        }
        return render_template("index.html", views=views, menus=lobby.menu()["games"])

    @app.before_request
    def refuse_other_sites() -> None:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "requests from other sites are refused")

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in headers.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(GuessGymError)
    def mistake(error: GuessGymError) -> tuple[Json, int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[Json, int, list[tuple[str, str]]]:
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
        return {"error": error.description}, error.code or 400, headers

    return app


def serve(lobby: Lobby, port: int) -> None:
    """Runs until Ctrl-C."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise GuessGymError(
            f"cannot listen on port {port} ({error.strerror}); try another --port, or 0 for any"
        ) from None
    # A board's portraits arrive all at once, and a queue of them is nothing to warn of.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(
        # Each request has a thread of its own, where a long search would show nothing.
        shown_by(progress)(create_app(lobby).wsgi_app),
        sockets=[listener],
        threads=_THREADS,
        channel_request_lookahead=1,  # So that a request can tell when its browser has gone.
        max_request_body_size=256 * _MOST_BODY_BYTES,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the workers are stopped.
    with listener, suppress(KeyboardInterrupt):
        say(f"Play at http://{HOST}:{listener.getsockname()[1]}/ (Ctrl-C stops the server)")
        server.run()
