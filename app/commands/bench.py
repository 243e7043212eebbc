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
            help="steps, positions, memory, batches, agents, regret, training, ppo, start and "
            "peers by default; also lives and learning, which take minutes."
        ),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Small runs, for rough figures.")] = False,
    device: Annotated[str, typer.Option(help="Where the section ppo trains.")] = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Measure speed and memory on this machine, which should be otherwise idle."""
    from ...experiments.benchmark.sections import FULL, ON_REQUEST, QUICK, SECTIONS

    usual = [name for name in SECTIONS if name not in ON_REQUEST]
    chosen = [one_of("section", name, SECTIONS) for name in sections or usual]
    sizes = (QUICK if quick else FULL)._replace(device=device)
    records = []
    for section in chosen:
        notify(f"measuring {section}")
        figures = list(SECTIONS[section](sizes))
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
