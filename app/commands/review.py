"""guessgym review"""

from dataclasses import asdict
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from ..console import (
    AllowCodeOption,
    EpisodesOption,
    GameArgument,
    JsonOption,
    SeedOption,
    SetOption,
    WrapperOption,
    app,
    parse_arguments,
    print_json,
    print_table,
    say,
)

if TYPE_CHECKING:
    from ...experiments.review import Review


@app.command("review")
def review_agent(
    game: GameArgument,
    agent: Annotated[str, typer.Argument(help="A name, a saved policy, or FILE.py:NAME.")],
    settings: SetOption = None,
    episodes: EpisodesOption = None,
    seed: SeedOption = 0,
    allow_code: AllowCodeOption = False,
    wrappers: WrapperOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show which moves cost an agent, and what an opponent who knows it can force."""
    from ...experiments.review import review

    arguments = parse_arguments(settings, review) | {"wrappers": wrappers or ()}
    found = review(agent, game, episodes=episodes, seed=seed, allow_code=allow_code, **arguments)
    if as_json:
        print_json(asdict(found))
        return
    rows = _headlines(found)
    print_table(f"{agent} in {game}, over {found.episodes:,} games", ["", "", ""], rows, 3)
    rows = [(str(turn), f"{lost:.3f}") for turn, lost in found.by_turn.items() if abs(lost) >= 5e-4]
    if rows:
        print_table("Each turn's part of the regret", ["turn", "regret"], rows, 0)
    if found.grouped_by:
        rows = [
            (g["group"], f"{g['share']:.1%}", f"{g['mean_regret']:.3f}") for g in found.by_group
        ]
        columns = found.grouped_by, "of the games", "mean regret"
        print_table(f"Regret by {found.grouped_by}", columns, rows, 0)
    say("The costliest positions" if found.worst_moves else "No move cost anything.")
    for number, move in enumerate(found.worst_moves, 1):
        cost = f"{move.regret:.3f}" if move.exact else f"about {move.regret:.3f}"
        met = f"turn {move.turn}, met {move.times:,} time{'s' * (move.times > 1)}"
        say(f"\n{number}. Played {move.played}, best {move.best}, cost {cost} ({met})")
        say(indent(move.position, "    "))


def _headlines(found: "Review") -> list[tuple[str, ...]]:
    shown = ("{:.1%}" if found.measure == "win_rate" else "{:.3f}").format
    note = "reward lost against best play"
    if found.inexact_share:
        note += f"; not exact on {found.inexact_share:.1%} of the moves"
    rows: list[tuple[str, ...]] = [
        (found.measure.replace("_", " "), shown(found.result), ""),
        ("mean regret", f"{found.mean_regret:.3f}", note),
    ]
    if found.worst_case is not None:
        note = "its result against an opponent who knows how it plays"
        note += "" if found.worst_case_exact else "; may be worse"
        rows.append(("worst case", shown(found.worst_case), note))
    if found.game_value and found.exploitability is not None:
        value = " to ".join(dict.fromkeys(map(shown, found.game_value)))
        note = f"how far that is from the best possible worst case, {value}"
        rows.append(("exploitability", shown(found.exploitability), note))
    return rows
