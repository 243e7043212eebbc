"""guessgym solve hangman, and guessgym solve adversarial-hangman"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...envs.core.spec import GameSpec
from ...envs.errors import GuessGymError
from ...games import ADVERSARIAL_HANGMAN, HANGMAN
from ..console import (
    JsonOption,
    SetOption,
    game_arguments,
    notify,
    print_json,
    print_table,
    solve,
)

if TYPE_CHECKING:
    from ...baselines.hangman.solvers.equilibrium import Solution
    from ...baselines.hangman.solvers.search import Goal
    from ...envs.hangman.words import WordList

Row = dict[str, Any]

_FILE_SETTINGS = "words", "test_words", "encoding", "column", "alphabet"
_SETTINGS = *_FILE_SETTINGS, "split", "split_seed", "test_size", "length"
_FAIR_SETTINGS = *_SETTINGS, "lives", "reward", "word_weights", "hard_words", "hard_rate"
_WORDS_SHOWN = 3


@solve.command("hangman")
def solve_hangman(
    assignments: SetOption = None,
    equilibrium: Annotated[
        bool, typer.Option("--equilibrium", help="Let the host choose its words as it likes.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """The fewest mistakes on a list's words, or the fewest words lost, by word length.

    --set takes the arguments that choose the words, such as words, split and length.

    Without --equilibrium, it also takes lives, reward, word_weights, hard_words and hard_rate.
    Words are played out unless lives is set.
    """
    if equilibrium:
        _show_equilibrium(_engine(HANGMAN, assignments, _SETTINGS), as_json)
    else:
        _show_optimum(_engine(HANGMAN, assignments, _FAIR_SETTINGS), as_json)


def _show_optimum(engine: Any, as_json: bool) -> None:
    from ...baselines.hangman.solvers.lengths import each_length
    from ...baselines.hangman.solvers.search import Goal

    goal, cases = Goal.of(engine.setup), engine.draw.cases
    rows = each_length(cases, lambda words: _optimum_row(engine.draw, words, goal))
    if as_json:
        print_json(rows)
        return
    total: Row = {"length": "all", "words": len(cases), "given_up": []}
    for end in ("lower", "upper"):
        total[end] = len(cases) * sum(row["share"] * row[end] / row["words"] for row in rows)
    if goal.for_wins:
        title, columns = "Fewest words lost", ("lost", "proven", "wins", "given up, for example")
        cells = [(*_size(row), *_cells(row), _wins(row), _examples(row)) for row in [*rows, total]]
        print_table(_titled(title, engine), ("length", "words", *columns), cells, 0)
    else:
        means = [(*_size(row), *_cells(row), _mean(row)) for row in [*rows, total]]
        headings = "length", "words", "mistakes", "proven", "a word"
        print_table(_titled("Fewest mistakes", engine), headings, means, 0)


def _optimum_row(draw: Any, words: "WordList", goal: "Goal") -> Row:
    """Under weights, a total is the weighted mean times the number of words that can be drawn."""
    import numpy as np

    from ...baselines.hangman.solvers.plans import opening_plan
    from ...baselines.hangman.solvers.search import integer_weights
    from ...envs.hangman.slurs import without_slurs

    length = int(words.lengths[0])
    chances = np.ones(len(draw.cases)) if draw.case_weights is None else draw.case_weights
    own = chances[draw.cases.rows_of_length(length)]
    weights = integer_weights(own)
    plan = opening_plan(words, None, weights, goal)
    ends: list[float] = [plan.lower, plan.upper]
    if weights is not None:
        ends = [end / int(weights.sum()) * len(words) for end in ends]
    share = float(own.sum() / chances.sum())
    row = {"length": length, "words": len(words), "share": share, **_bounds(*ends)}
    if goal.for_wins:
        row["given_up"] = without_slurs(words.words[lost] for lost in plan.given_up)
    return row


def _show_equilibrium(engine: Any, as_json: bool) -> None:
    from ...baselines.hangman.solvers.equilibrium import equilibria_of, mean_bounds

    pool = engine.setup.pool
    found = equilibria_of(pool)
    rows = list(map(_equilibrium_row, found))
    if as_json:
        print_json(rows)
        return
    lower, upper = mean_bounds(found)
    rows.append({"length": "all", "words": len(pool), "lower": lower, "upper": upper, "host": {}})
    cells = []
    for row in rows:
        likeliest = ", ".join(list(row["host"])[:_WORDS_SHOWN])
        cells.append((*_size(row), f"{row['lower']:.3f}", f"{row['upper']:.3f}", likeliest))
    columns = "length", "words", "lower", "upper", "the host's likeliest words"
    print_table(_titled("Mean mistakes at the equilibrium", engine), columns, cells, 0)


def _equilibrium_row(solution: "Solution") -> Row:
    from ...envs.hangman.slurs import is_slur

    words, total = solution.words, sum(solution.weights)
    drawn = sorted(zip(words.words, solution.weights, strict=True), key=lambda pair: -pair[1])
    return {
        "length": int(words.lengths[0]),
        "words": len(words),
        "lower": solution.lower,
        "upper": solution.upper,
        "host": {word: weight / total for word, weight in drawn if weight and not is_slur(word)},
    }


@solve.command("adversarial-hangman")
def solve_adversarial_hangman(
    assignments: SetOption = None,
    seconds: Annotated[
        float, typer.Option(min=0, help="Settle for bounds on the guarantee after this long.")
    ] = 60,
    allow_code: Annotated[
        bool, typer.Option("--allow-code", help="Run the Python file that adversary names.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """The fewest mistakes against a cheater, and the guarantee against any, by word length.

    --set takes adversary, and the arguments that choose the words, such as length.
    """
    from ...baselines.hangman.solvers.lengths import each_length
    from ...baselines.hangman.solvers.plans import opening_plan
    from ...envs.hangman.minimax import solve_lengths

    engine = _engine(ADVERSARIAL_HANGMAN, assignments, (*_SETTINGS, "adversary"), allow_code)
    pool = engine.setup.pool
    name = engine.adversary if isinstance(engine.adversary, str) else type(engine.host).__name__
    best: list[Any]
    best = values = solve_lengths(pool, seconds=seconds)
    if engine.adversary != "minimax":
        best = each_length(pool, lambda words: opening_plan(words, engine.host), engine.host)
    rows: list[Row] = [
        {"length": value.length, "words": value.words, **_bounds(value.lower, value.upper)}
        | {"best_response": {"adversary": name, **_bounds(plan.lower, plan.upper)}}
        for value, plan in zip(values, best, strict=True)
    ]
    if as_json:
        print_json(rows)
    else:
        cells = [(*_size(row), *_cells(row), *_cells(row["best_response"])) for row in rows]
        columns = "length", "words", "guarantee against any", "proven", f"against {name}", "proven"
        print_table(_titled("Fewest mistakes", engine), columns, cells, 0)
    if unsolved := sum(not value.exact for value in values):
        notify(
            f"note: time ran out with only bounds for {unsolved} of {len(values)} lengths; "
            "a larger --seconds may narrow them"
        )


def _engine(
    game: GameSpec, assignments: list[str] | None, names: tuple[str, ...], allow_code: bool = False
) -> Any:
    """By default with the whole list, and every word played out."""
    from ...agents.loading.consent import consenting
    from ...experiments.evaluation import open_engine

    settings = game_arguments(assignments, game)
    for name in settings:
        if name not in names:
            raise GuessGymError(f"this solver takes no {name}; it takes {', '.join(names)}")
    arguments = {"split": "all", "lives": None} | game.part("engine").for_scoring(settings)
    with consenting(allow_code):
        return open_engine(game, arguments)


def _titled(title: str, engine: Any) -> str:
    return f"{title} in {engine.game.caption(engine.arguments)}"


def _bounds(lower: float, upper: float) -> Row:
    exact = lower == upper
    return {"lower": lower, "upper": upper, "exact": exact, "value": lower if exact else None}


def _size(row: Row) -> tuple[object, str]:
    return row["length"], f"{row['words']:,}"


def _cells(row: Row) -> tuple[str, str]:
    if row["lower"] == row["upper"]:
        return f"{row['lower']:,.0f}", "exact"
    return f"{row['lower']:,.0f} to {row['upper']:,.0f}", "bounds"


def _mean(row: Row) -> str:
    return " to ".join(f"{end / row['words']:.3f}" for end in sorted({row["lower"], row["upper"]}))


def _wins(row: Row) -> str:
    rates = {1 - row[end] / row["words"] for end in ("lower", "upper")}
    return " to ".join(f"{rate:.2%}" for rate in sorted(rates))


def _examples(row: Row) -> str:
    """From all over the alphabet."""
    words = row["given_up"]
    return ", ".join(words[:: max(len(words) // _WORDS_SHOWN, 1)][:_WORDS_SHOWN])
