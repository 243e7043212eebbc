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
    SampleOption,
    SeedOption,
    SetOption,
    WrapperOption,
    app,
    game_arguments,
    print_json,
    print_table,
    say,
)

if TYPE_CHECKING:
    from ...baselines.cards import Choice
    from ...experiments.ledger import Blunder
    from ...experiments.review import Review

# A turn whose part of the regret would print as 0.000 is left out.
_LEAST_SHOWN = 0.0005


@app.command("review")
def review_agent(
    game: GameArgument,
    agent: Annotated[str, typer.Argument(help="A name, a saved policy, or FILE.py:NAME.")],
    settings: SetOption = None,
    episodes: EpisodesOption = None,
    seed: SeedOption = 0,
    allow_code: AllowCodeOption = False,
    wrappers: WrapperOption = None,
    sample: SampleOption = False,
    as_json: JsonOption = False,
) -> None:
    """Show which moves cost an agent, and what an opponent who knows it can force."""
    from ...agents.loading.consent import consenting
    from ...agents.loading.game_files import load_game
    from ...experiments.review import review

    with consenting(allow_code):
        arguments = game_arguments(settings, load_game(game))
    found = review(
        agent,
        game,
        episodes=episodes,
        seed=seed,
        allow_code=allow_code,
        wrappers=wrappers or (),
        deterministic=False if sample else None,
        **arguments,
    )
    if as_json:
        print_json(asdict(found))
        return
    player = f"{agent}, sampled," if sample else agent
    title = f"{player} over {found.episodes:,} games of {found.played}"
    print_table(title, ["", "", ""], _headlines(found), labels=3)
    _print_regret(found)
    say("The costliest positions" if found.worst_moves else "No move cost anything.")
    for number, blunder in enumerate(found.worst_moves, 1):
        say(f"\n{number}. {blunder.details()}")
        say(indent("\n".join(_card_lines(blunder)), "   "))


def _headlines(found: "Review") -> list[tuple[str, ...]]:
    shown = ("{:.1%}" if found.measure == "win_rate" else "{:.3f}").format

    def with_margin(figure: float, margin: float | None) -> str:
        return f"{shown(figure)} ±{shown(margin).removesuffix('%')}" if margin else shown(figure)

    luck = "" if found.result_margin == 0 else "chance has a part; --episodes plays more games"
    note = "reward lost against best play"
    if found.inexact_share:
        note += f"; not exact on {found.inexact_share:.1%} of the moves"
    rows: list[tuple[str, ...]] = [
        (found.measure.replace("_", " "), with_margin(found.result, found.result_margin), luck),
        ("mean regret", f"{found.mean_regret:.3f}", note),
    ]
    if found.worst_case is not None:
        figure = with_margin(found.worst_case, found.worst_case_margin)
        note = "its result against an opponent who knows how it plays"
        if found.worst_case_margin:
            note = "its result against the hardest opponent found, with a 95% interval"
        rows.append(
            ("worst case", figure, note if found.worst_case_exact else f"{note}; may be worse")
        )
    if found.game_value and found.exploitability is not None:
        value = " to ".join(dict.fromkeys(map(shown, found.game_value)))
        note = f"how far that is from the best possible worst case, {value}"
        rows.append(("exploitability", shown(found.exploitability), note))
    return rows


def _print_regret(found: "Review") -> None:
    turns = {turn: lost for turn, lost in found.by_turn.items() if abs(lost) >= _LEAST_SHOWN}
    if turns:
        by_turn = ((turn, f"{lost:.3f}") for turn, lost in turns.items())
        print_table("Each turn's part of the regret", ["turn", "regret"], by_turn, labels=0)
    if found.grouped_by:
        by_group = (
            (part["group"], f"{part['share']:.1%}", f"{part['mean_regret']:.3f}")
            for part in found.by_group
        )
        columns = found.grouped_by, "of the games", "mean regret"
        print_table(f"Regret by {found.grouped_by}", columns, by_group, labels=0)


def _card_lines(blunder: "Blunder") -> list[str]:
    card = blunder.shown()
    choices = *_choice_lines("Played", card.played), *_choice_lines("Best", card.best)
    return [line for line in (card.board, card.facts, *choices, card.why, card.stake) if line]


def _choice_lines(role: str, choice: "Choice") -> list[str]:
    return [f"{role:<6}  {choice.move}", *(f"          {effect}" for effect in choice.effects)]
