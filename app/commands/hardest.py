"""guessgym hardest"""

from typing import Annotated

import typer

from ..console import (
    AllowCodeOption,
    JsonOption,
    SampleOption,
    SeedOption,
    SetOption,
    WrapperOption,
    app,
    game_arguments,
    notify,
    print_json,
    print_table,
)


@app.command("hardest")
def rank_words(
    agent: Annotated[
        str, typer.Argument(help="A name, a saved policy, or FILE.py:NAME.")
    ] = "candidates",
    settings: SetOption = None,
    top: Annotated[int, typer.Option(help="How many words to show.")] = 20,
    by_length: Annotated[
        bool, typer.Option("--by-length", help="Show the top words of each length.")
    ] = False,
    seed: SeedOption = 0,
    sample: SampleOption = False,
    allow_code: AllowCodeOption = False,
    wrappers: WrapperOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank a list's words by the mistakes that an agent makes on them in fair Hangman."""
    from ...envs.core.spec import find_game
    from ...experiments.hardest import hardest, played_out

    game = find_game("hangman")
    arguments = game_arguments(settings, game)
    ranked = hardest(
        agent,
        top=top,
        by_length=by_length,
        seed=seed,
        allow_code=allow_code,
        wrappers=wrappers or (),
        deterministic=False if sample else None,
        **arguments,
    )
    title = f"The hardest words for {agent} in {game.caption(played_out(arguments))}"
    columns = ["word", "length", "mistakes"]
    rows = [(word, len(word), mistakes) for word, mistakes in ranked]
    if as_json:
        notify(title)
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        print_table(title, columns, rows)
