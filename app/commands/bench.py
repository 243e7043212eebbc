"""guessgym bench"""

from typing import Annotated

import typer

from ...envs.errors import one_of
from ..console import JsonOption, app, notify, print_json, print_table


@app.command("bench")
def benchmark(
    sections: Annotated[
        list[str] | None,
        typer.Argument(
            help="steps, memory, batches, agents, training, start, peers; all by default."
        ),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Small runs, for rough figures.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure speed and memory on this machine, which should be otherwise idle."""
    from ...experiments.benchmark.sections import FULL, QUICK, SECTIONS

    chosen = [one_of("section", name, SECTIONS) for name in sections or SECTIONS]
    records = []
    for section in chosen:
        notify(f"measuring {section}")
        figures = list(SECTIONS[section](QUICK if quick else FULL))
        records += [{"section": section} | figure._asdict() for figure in figures]
        if figures and not as_json:
            rows = [
                (f.name, _rounded(f.value), f"{_rounded(f.ratio)} × {f.versus}") for f in figures
            ]
            print_table(section, ["", figures[0].unit, "ratio"], rows)
    if as_json:
        print_json(records)


def _rounded(value: float) -> str:
    """Three digits, as no timing here is surer than that."""
    return f"{float(f'{value:.3g}'):,.12g}"
