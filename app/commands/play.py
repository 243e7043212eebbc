"""guessgym play"""

from contextlib import suppress
from typing import Annotated

import typer

from ...envs.core.spec import GAMES, find_game
from ...envs.errors import GuessGymError, require_extra
from ..console import SampleOption, SetOption, app, parse_settings, say

_DEFAULT_PORT = 8765
_INTERRUPTED = 130


@app.command()
def play(
    game: Annotated[
        str | None,
        typer.Argument(help="A name from guessgym list; optional with --web."),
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
        typer.Option(metavar="AGENT", help="Think of a secret for this agent to guess."),
    ] = None,
    web: Annotated[bool, typer.Option("--web", help="Serve the games to a browser.")] = False,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help=f"For --web: {_DEFAULT_PORT}, or 0 for any free port."),
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Repeat the same game.")] = None,
    sample: SampleOption = False,
) -> None:
    """Play in the terminal or in a browser."""
    arguments = parse_settings(settings)
    chosen = None if game is None else find_game(game)
    playable = ", ".join(name for name, spec in GAMES.items() if spec.play is not None)
    if chosen is not None and chosen.play is None:
        raise GuessGymError(f"{chosen.name} is for agents only; a person can play {playable}")
    modes = {"--watch": watch, "--guesser": guesser, "--web" if web else "--hints": web or hints}
    if len(given := [flag for flag, value in modes.items() if value is not None]) > 1:
        raise GuessGymError(f"{' and '.join(given)} do not go together")
    if web:
        require_extra("web", "flask", "waitress")
        from ..web.lobby import Lobby
        from ..web.server import serve

        lobby = Lobby(chosen, arguments, hints, seed, sample)
        serve(lobby, _DEFAULT_PORT if port is None else port)
        return
    if port is not None:
        raise GuessGymError("--port needs --web")
    if chosen is None:
        raise GuessGymError(f"name a game ({playable}), or give --web")
    from .. import terminal

    form = chosen.part("play")
    terminal.tolerate_any_bytes()
    try:
        with suppress(EOFError):
            if guesser is not None:
                form.guess_secret(chosen, arguments, seed, guesser, sample)
                return
            session = form.session(chosen, arguments, seed, sample)
            agent = next(one for one in (watch, hints, session.default_agent) if one is not None)
            session.actor(agent)
            run = terminal.play if watch is None else terminal.watch
            run(form.narrator(session, watch), agent)
    except KeyboardInterrupt:
        say()
        raise typer.Exit(_INTERRUPTED) from None
