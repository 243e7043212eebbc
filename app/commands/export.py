"""guessgym export"""

from pathlib import Path
from typing import Annotated

import typer

from ...envs.core.spec import find_game
from ..console import (
    GameArgument,
    SampleOption,
    SeedOption,
    SetOption,
    app,
    game_arguments,
    progress,
    say,
)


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
    sample: SampleOption = False,
) -> None:
    """Write an agent's games as chats, to fine-tune a language model on."""
    from ...experiments.chats import write_chats

    arguments = game_arguments(settings, find_game(game))
    deterministic = False if sample else None
    with progress(agent) as report:
        written = write_chats(
            agent, game, arguments, episodes, seed, form, out, report, deterministic
        )
    say(f"{agent} played {written.played}")
    say(f"Wrote {written.turns:,} turns of {written.games:,} games to {out}")
    if left_out := episodes - written.games:
        say(f"Left out {left_out:,} more, whose secret is a slur.")
    if form == "tools":
        say("These rows are long: give TRL SFTConfig(max_length=None), or it will drop them.")
