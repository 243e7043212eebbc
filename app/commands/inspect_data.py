"""`guessgym inspect`: shows how a word list or a board was read."""

import warnings
from typing import Annotated, Any

import typer

from ...envs.errors import GuessGymWarning, a_few
from ...envs.guess_who.board_sources import BoardReading, read_board
from ...envs.hangman.word_sources import WordReading, read_words
from ..console import JsonOption, app, print_json, print_table, say

inspect = typer.Typer(help="Show how a word list or a board is read.", no_args_is_help=True)
app.add_typer(inspect, name="inspect")

AllOption = Annotated[bool, typer.Option("--all", help="List everything, not only the first few.")]

EncodingOption = Annotated[
    str | None, typer.Option(help="How the file is saved, such as cp1250; UTF-8 by default.")
]

_A_FEW = 30


@inspect.command()
def words(
    source: Annotated[str, typer.Argument(help="A file, a bundled list's name, or nltk:NAME.")],
    encoding: EncodingOption = None,
    column: Annotated[
        str | None, typer.Option(help="The column of words: its heading, or its number from 1.")
    ] = None,
    everything: AllOption = False,
    as_json: JsonOption = False,
) -> None:
    """Show a list's words and alphabet, and what was skipped."""
    with warnings.catch_warnings(action="ignore", category=GuessGymWarning):
        chosen = int(column) if column and column.isdecimal() else column
        reading = read_words(source, encoding, chosen)
    listed = sorted(reading.words.words)
    if as_json:
        content = {"alphabet": reading.words.alphabet, "words": listed, "skipped": reading.skipped}
        print_json(_common(reading) | {"digest": reading.words.digest} | content)
        return
    most = len(listed) + len(reading.skipped) if everything else _A_FEW
    _say_common(source, reading)
    say(f"Alphabet ({len(reading.words.alphabet)}): {' '.join(reading.words.alphabet)}")
    say(f"Lengths: {reading.words.lengths[0]} to {reading.words.lengths[-1]}")
    say(f"Words ({len(listed):,}): {a_few(listed, most)}")
    say(f"Skipped ({len(reading.skipped):,}): {a_few(reading.skipped, most) or 'nothing'}")


@inspect.command()
def board(
    source: Annotated[str, typer.Argument(help="A file, classic, or random:characters=N,...")],
    encoding: EncodingOption = None,
    everything: AllOption = False,
    as_json: JsonOption = False,
) -> None:
    """Show a board's characters, its questions, and who answers yes to each."""
    with warnings.catch_warnings(action="ignore", category=GuessGymWarning):
        reading = read_board(source, encoding)
    names = reading.board.names
    holders = {
        trait: [name for name, yes in zip(names, answers, strict=True) if yes]
        for trait, answers in zip(reading.board.traits, reading.board.has.T, strict=True)
    }
    if as_json:
        content = {"characters": names, "questions": holders}
        print_json(_common(reading) | {"digest": reading.board.digest} | content)
        return
    most = len(names) if everything else _A_FEW
    _say_common(source, reading)
    say(f"Characters ({len(names):,}): {a_few(names, most)}")
    rows = [(trait, a_few(who, most), len(who)) for trait, who in holders.items()]
    print_table(f"Questions ({len(rows):,})", ("question", "yes for", "count"), rows, labels=2)


def _common(reading: WordReading | BoardReading) -> dict[str, Any]:
    return {"form": reading.form, "above": reading.above, "notices": reading.notices}


def _say_common(source: str, reading: WordReading | BoardReading) -> None:
    say(f"{source}: {reading.form}")
    if reading.above:
        say(f"Above the data: {a_few(reading.above, _A_FEW)}")
    for notice in reading.notices:
        say(f"Note: {notice}")
