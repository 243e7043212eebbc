"""guessgym hardest"""

from typing import Annotated

import typer

from ..console import (
    AllowCodeOption,
    JsonOption,
    SeedOption,
    SetOption,
    app,
    parse_arguments,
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
    allow_code: AllowCodeOption = False,
    as_json: JsonOption = False,
) -> None:
    """Rank a list's words by the mistakes that an agent makes on them in fair Hangman."""
    from ...experiments.hardest import hardest

    arguments = parse_arguments(settings, hardest)
    ranked = hardest(
        agent, top=top, by_length=by_length, seed=seed, allow_code=allow_code, **arguments
    )
    columns = ["word", "length", "mistakes"]
    rows = [(word, len(word), mistakes) for word, mistakes in ranked]
    if as_json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        print_table(f"The hardest words for {agent}", columns, rows)
