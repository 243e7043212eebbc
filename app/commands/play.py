"""guessgym play"""

from contextlib import suppress
from typing import Annotated

import typer

from ...envs.core.spec import GAMES, GameSpec, find_game
from ...envs.errors import GuessGymError, require_extra
from ...games import GUESS_WHO
from ..console import SetOption, app, parse_settings, say

_DEFAULT_PORT = 8765
_INTERRUPTED = 130


@app.command()
def play(
    game: Annotated[
        str | None,
        typer.Argument(help="hangman, adversarial-hangman or guess-who; optional with --web."),
    ] = None,
    settings: SetOption = None,
    hints: Annotated[
        str | None, typer.Option(metavar="AGENT", help="The agent that gives hints.")
    ] = None,
    watch: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Watch this agent play.")
    ] = None,
    guesser: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Think of a word or character for this agent to guess."),
    ] = None,
    web: Annotated[bool, typer.Option("--web", help="Serve all three games to a browser.")] = False,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help=f"For --web: {_DEFAULT_PORT}, or 0 for any free port."),
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Repeat the same game.")] = None,
) -> None:
    """Play in the terminal or in a browser."""
    arguments = parse_settings(settings)
    chosen = None if game is None else find_game(game)
    modes = {"--watch": watch, "--guesser": guesser, "--web" if web else "--hints": web or hints}
    if len(given := [flag for flag, value in modes.items() if value is not None]) > 1:
        raise GuessGymError(f"{' and '.join(given)} do not go together")
    if web:
        require_extra("web", "flask", "waitress")
        from ..web.lobby import Lobby
        from ..web.server import serve

        serve(Lobby(chosen, arguments, hints, seed), _DEFAULT_PORT if port is None else port)
        return
    if port is not None:
        raise GuessGymError("--port needs --web")
    if chosen is None:
        raise GuessGymError(f"name a game ({', '.join(GAMES)}), or give --web")
    try:
        with suppress(EOFError):
            _in_terminal(chosen, arguments, seed, hints, watch, guesser)
    except KeyboardInterrupt:
        say()
        raise typer.Exit(_INTERRUPTED) from None


def _in_terminal(
    game: GameSpec,
    settings: dict[str, object],
    seed: int | None,
    hints: str | None,
    watch: str | None,
    guesser: str | None,
) -> None:
    from ..play.opening import open_session
    from ..terminal import answering, guessing, prompt

    prompt.tolerate_any_bytes()
    if guesser is not None and game is GUESS_WHO:
        if settings.get("opponent") is not None:
            raise GuessGymError("with --guesser only the agent asks, so there is no opponent")
        settings["opponent"] = None
    session = open_session(game, settings, seed)
    if guesser is not None:
        answering.answer(session, guesser)
    elif watch is not None:
        guessing.watch(session, watch)
    else:
        if hints is not None:
            session.seat(hints)
        guessing.play(session, hints or session.default_agent)
