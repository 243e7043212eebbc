"""guessgym solve guess-who"""

from collections.abc import Callable, Iterator
from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

from ...envs.core.conditions import as_typed
from ...envs.errors import one_of
from ...games import GUESS_WHO
from ..console import (
    JsonOption,
    SetOption,
    notify,
    parse_settings,
    print_json,
    print_table,
    progress,
    say,
    solve,
)

if TYPE_CHECKING:
    from ...envs.guess_who.setup import GuessWhoSetup

Figure = TypeVar("Figure")


@solve.command("guess-who")
def solve_guess_who(assignments: SetOption = None, as_json: JsonOption = False) -> None:
    """The optimal question tree, the game's value, and the baselines' exact win rates.

    --set takes board, rules, name_questions and combine.
    """
    from ...envs.guess_who.setup import GuessWhoSetup, guess_who_setup

    settings = parse_settings(assignments)
    for name in settings:
        one_of("setting", name, [field.name for field in fields(GuessWhoSetup)])
    solution = _solve(guess_who_setup(**settings))
    if as_json:
        print_json({"conditions": _conditions(settings), **solution})
    else:
        _show(solution, _caption(settings))
    for refusal in solution["left_out"]:
        notify(f"note: left out {refusal}; guessgym eval can estimate a win rate")


def _solve(setup: "GuessWhoSetup") -> dict[str, Any]:
    from ...baselines import guess_who

    refusals: dict[str, None] = {}

    def within_limits(figure: Callable[..., Figure], *players: str) -> Figure | None:
        needs = dict(need for name in players for need in GUESS_WHO.needs_of(name).items())
        try:
            return figure(replace(setup, **needs), *players)
        except guess_who.BoardTooHardError as refusal:
            refusals[refusal.args[0]] = None
            return None

    def ceiling(setup: "GuessWhoSetup", opponent: str) -> dict[str, Any]:
        found = guess_who.ceiling(setup, opponent)
        return {**asdict(found), "exact": found.exact}

    value, tree = within_limits(guess_who.game_value), within_limits(guess_who.question_tree)
    if value is None and tree is None:
        raise guess_who.BoardTooHardError(next(iter(refusals)))
    players = list(guess_who.AGENTS)
    opponents = [name for name in players if guess_who.AGENTS[name] is not guess_who.BestResponse]
    win_rates: dict[str, dict[str, float | None]] = {player: {} for player in players}
    ceilings = {}
    within_limits(guess_who.Equilibrium)  # On a new board it learns, and shows its own progress.
    with progress("opponents solved") as report:
        for done, opponent in enumerate(opponents, 1):
            for player in players:
                win_rates[player][opponent] = within_limits(guess_who.win_chance, player, opponent)
            ceilings[opponent] = within_limits(ceiling, opponent)
            report(done, len(opponents))
    return {
        "characters": len(setup.board),
        "rules": setup.rules,
        "name_questions": setup.name_questions,
        "combine": setup.combine,
        "value": value,
        "tree": tree,
        "mean_questions": {name: within_limits(guess_who.mean_questions, name) for name in players},
        "win_rates": win_rates,
        "ceilings": ceilings,
        "left_out": list(refusals),
    }


def _caption(settings: dict[str, Any]) -> str:
    shown = [f"{name}={as_typed(value)}" for name, value in _conditions(settings).items()]
    return f"{GUESS_WHO.name}: {', '.join(shown)}"


def _conditions(settings: dict[str, Any]) -> dict[str, Any]:
    """Without the opponent, since every baseline is one here."""
    conditions = GUESS_WHO.conditions(settings)
    del conditions["opponent"]
    return conditions


def _show(solution: dict[str, Any], caption: str) -> None:
    say(f"{caption}\n")
    if solution["tree"]:
        say("The optimal tree of trait questions\n")
        say("\n".join(_tree_lines(solution["tree"])) + "\n")
    pairs, value = solution["characters"] ** 2, solution["value"]
    names = "with" if solution["name_questions"] else "without"
    joined = f", joining up to {solution['combine']} traits" * (solution["combine"] > 1)
    if value is not None:
        say(f"The game's value, under {solution['rules']} rules {names} name questions{joined}")
        fraction = f"{round(value * pairs)}/{pairs}"
        say(f"Between equilibrium players the first mover wins {fraction} = {_cell(value)}\n")
    ceilings = solution["ceilings"]
    rows = [
        [player, _cell(solution["mean_questions"][player]), *map(_cell, rates.values())]
        for player, rates in solution["win_rates"].items()
    ]
    rows.append(["upper bound", "", *(_cell(c and c["upper_bound"]) for c in ceilings.values())])
    title = "Mean questions alone, and the row's exact win rate against the column"
    print_table(title, ["player", "questions", *ceilings], rows)
    say("The first mover is random. No player wins more than the upper bound.")
    if not solution["name_questions"]:
        say("In the games of binary-search, both players may ask name questions.")


def _cell(figure: float | None) -> str:
    return "-" if figure is None else f"{figure:.6f}"


def _tree_lines(tree: dict[str, Any], lead: str = "", indent: str = "") -> Iterator[str]:
    if "name" in tree:
        yield f"{lead}{tree['name']}"
        return
    yield f"{lead}{tree['question']}?"
    yield from _tree_lines(tree["yes"], f"{indent}+- yes: ", f"{indent}|  ")
    yield from _tree_lines(tree["no"], f"{indent}`- no: ", f"{indent}   ")
