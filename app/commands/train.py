"""`guessgym train`: learn a policy from a config."""

import csv
from pathlib import Path
from typing import Annotated

import typer

from ..console import JsonOption, app, parse_settings, print_json, print_table, progress, say


@app.command()
def train(
    config: Annotated[str, typer.Argument(help="A bundled config's name, or a TOML file.")],
    out: Annotated[Path, typer.Option(help="The folder for the policy, curve and checkpoint.")],
    seed: Annotated[int | None, typer.Option(min=0, help="Replaces the config's seed.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any config key, as in rl.steps=9000."),
    ] = None,
    allow_code: Annotated[
        bool, typer.Option("--allow-code", help="Run the Python files that the config names.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Train a policy. Run again, or with more steps, it goes on from its last checkpoint."""
    from ...agents.loading.consent import consenting
    from ...agents.policies.archive import read_policy
    from ...agents.training import run
    from ...agents.training.config import load_train_config
    from ...envs.core.spec import find_game

    seeded = {} if seed is None else {"seed": seed}
    with consenting(allow_code):
        settings = load_train_config(config, parse_settings(changes) | seeded)
        with progress("training") as report:
            path = run.run_training(settings, out, report)
    metadata = read_policy(path).metadata
    if as_json:
        print_json({"policy": str(path), **metadata.model_dump()})
        return
    rows = list(csv.DictReader((out / "curve.csv").read_text(encoding="utf-8").splitlines()))
    columns = [name for name, cell in rows[0].items() if cell]  # The start has no losses.
    played = metadata.validated_on or find_game(settings.game).caption(settings.env)
    print_table(
        f"Validation in {played}",
        [name.replace("_", " ") for name in columns],
        ([_shown(name, row[name]) for name in columns] for row in rows),
    )
    when = f"at step {metadata.steps:,}" if metadata.steps else "the start, which no round beat"
    say(f"Saved {path}: {metadata.method}, {when}.")
    if metadata.chosen_against:
        say(f"The best round was chosen against {', '.join(metadata.chosen_against)}.")
    if metadata.sampled:
        say("The policy samples its moves, as it did in validation.")


def _shown(column: str, cell: str) -> str:
    forms = {"steps": ",.0f", "cpu_seconds": ",.0f", "win_rate": ".1%"}
    return cell if column == "phase" else format(float(cell), forms.get(column, ".3f"))
