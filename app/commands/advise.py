"""guessgym advise"""

import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ...envs.core.spec import find_game
from ..console import (
    GameArgument,
    JsonOption,
    SampleOption,
    SeedOption,
    SetOption,
    app,
    game_arguments,
    print_json,
    print_table,
    say,
)

if TYPE_CHECKING:
    from ...baselines.advice import Advice

Texts = list[str] | None
_MOST_FITTING_SHOWN = 40


@app.command("advise")
def give_advice(
    game: GameArgument,
    position: Annotated[Texts, typer.Argument(help="The word so far, as in _a__a_.")] = None,
    missed: Annotated[Texts, typer.Option(help="Letters that it lacks, as in e,t.")] = None,
    yes: Annotated[Texts, typer.Option(help="Questions answered yes, as in hat,beard.")] = None,
    no: Annotated[Texts, typer.Option(help="Questions answered no.")] = None,
    agent: Annotated[str | None, typer.Option(help="Whose move to show.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many moves the table shows.")] = 10,
    settings: SetOption = None,
    seed: SeedOption = 0,
    sample: SampleOption = False,
    as_json: JsonOption = False,
) -> None:
    """Rank the moves in a game that you are playing elsewhere."""
    from ...agents.advice import advise

    arguments = game_arguments(settings, find_game(game))
    answers = {"missed": missed, "yes": yes, "no": no}
    arguments |= {name: given for name, given in answers.items() if given}
    advice = advise(
        game,
        " ".join(position or ()) or None,
        agent=agent,
        seed=seed,
        deterministic=False if sample else None,
        **arguments,
    )
    if as_json:
        print_json(asdict(advice))
    else:
        _show_moves(advice, top)
        _show_fitting(advice)


def _show_moves(advice: "Advice", top: int) -> None:
    from ...baselines.advice import figures

    moves = advice.moves[:top]
    if not moves:
        say(f"Nothing is left to find out in {advice.played}")
        return
    rows = [[move["move"], *figures(move).values()] for move in moves]
    print_table(f"The best moves in {advice.played}", ["move", *figures(moves[0])], rows)
    if advice.exact is not None:
        proven = "" if advice.exact else " The search was cut short, so these are not exact."
        say(f"A value is the expected reward from here on, with best play afterwards.{proven}")
    say(f"{advice.agent} would try “{advice.choice}”.")


def _show_fitting(advice: "Advice") -> None:
    shown = advice.fitting[:_MOST_FITTING_SHOWN]
    if len(advice.fitting) > len(shown):
        shown.append("…")
    elif advice.withheld:
        shown.append(f"{advice.withheld:,} withheld as offensive")
    among = advice.among and f" in {advice.among}"
    listed = ", ".join(shown) or "nothing on the list"
    line = f"Still fitting{among} ({advice.fitting_count:,}): {listed}"
    say(textwrap.fill(line, 80, subsequent_indent="  "))
