"""`guessgym train`: learn a policy from a config."""

import csv
from pathlib import Path
from typing import Annotated

import typer

from ..console import JsonOption, app, print_json, print_table, progress, say


@app.command()
def train(
    config: Annotated[str, typer.Argument(help="A bundled config's name, or a TOML file.")],
    out: Annotated[Path, typer.Option(help="The folder for the policy, curve and checkpoint.")],
    seed: Annotated[int | None, typer.Option(min=0, help="Replaces the config's seed.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Train a policy. Run again, it goes on from its last checkpoint."""
    from ...agents.policies.archive import read_policy
    from ...agents.training import run
    from ...agents.training.config import load_train_config

    settings = load_train_config(config)
    if seed is not None:
        settings = settings.model_copy(update={"seed": seed})
    with progress("training") as report:
        path = run.train(settings, out, report)
    metadata = read_policy(path).metadata
    if as_json:
        print_json({"policy": str(path), **metadata.model_dump()})
        return
    rows = list(csv.DictReader((out / "curve.csv").read_text(encoding="utf-8").splitlines()))
    columns = [name for name, cell in rows[0].items() if cell]
    print_table(
        "Validation",
        [name.replace("_", " ") for name in columns],
        ([_shown(name, row[name]) for name in columns] for row in rows),
    )
    say(f"Saved {path}: {metadata.method}, at step {metadata.steps:,}.")


def _shown(column: str, cell: str) -> str:
    forms = {"steps": ",.0f", "cpu_seconds": ",.0f", "win_rate": ".1%"}
    return cell if column == "phase" else format(float(cell), forms.get(column, ".3f"))
