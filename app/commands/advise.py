"""guessgym advise"""

import textwrap
from dataclasses import asdict
from typing import Annotated

import typer

from ...envs.errors import GuessGymError
from ..console import (
    GameArgument,
    JsonOption,
    SeedOption,
    SetOption,
    app,
    parse_settings,
    print_json,
    print_table,
    say,
)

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
    as_json: JsonOption = False,
) -> None:
    """Rank the moves in a game that you are playing elsewhere."""
    from ...agents.advice import advise
    from ...baselines.advice import figures

    arguments = parse_settings(settings)
    for name in arguments.keys() & {"game", "position", "agent", "seed"}:
        raise GuessGymError(f"{name} is not an environment argument; see guessgym advise --help")
    arguments |= {k: v for k, v in {"missed": missed, "yes": yes, "no": no}.items() if v}
    advice = advise(game, " ".join(position or ()) or None, agent=agent, seed=seed, **arguments)
    if as_json:
        print_json(asdict(advice))
        return
    if moves := advice.moves[:top]:
        rows = [[move["move"], *figures(move).values()] for move in moves]
        print_table("The best moves", ["move", *figures(moves[0])], rows)
    if advice.exact is not None:
        proven = "" if advice.exact else " The search was cut short, so these are not exact."
        say(f"A value is the expected reward from here on, with best play afterwards.{proven}")
    say(f"{advice.agent} would try “{advice.choice}”." if moves else "Nothing is left to find out.")
    shown, count = advice.fitting[:_MOST_FITTING_SHOWN], len(advice.fitting)
    among = advice.among and f" in {advice.among}"
    fitting = f"Still fitting{among} ({count:,}): {', '.join(shown) or 'nothing on the list'}"
    say(textwrap.fill(fitting + ", …" * (count > len(shown)), 80, subsequent_indent="  "))
