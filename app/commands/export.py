"""guessgym export"""

from pathlib import Path
from typing import Annotated

import typer

from ..console import GameArgument, SeedOption, SetOption, app, parse_settings, progress, say


@app.command("export")
def export(
    game: GameArgument,
    agent: Annotated[str, typer.Argument(help="A name, or the path of a saved policy.")],
    out: Annotated[Path, typer.Option(help="A new JSON Lines file.")],
    settings: SetOption = None,
    episodes: Annotated[int, typer.Option(help="How many games.")] = 1000,
    seed: SeedOption = 0,
    form: Annotated[
        str, typer.Option("--format", help="completion (best for TRL), messages or tools.")
    ] = "messages",
) -> None:
    """Write an agent's games as chats, to fine-tune a language model on."""
    from ...experiments.chats import write_chats

    arguments = parse_settings(settings)
    with progress(agent) as report:
        turns = write_chats(agent, game, arguments, episodes, seed, form, out, report)
    say(f"Wrote {turns:,} turns of {episodes:,} games to {out}")
