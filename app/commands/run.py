"""guessgym run"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..console import (
    AllowCodeOption,
    JsonOption,
    app,
    notify,
    parse_settings,
    print_json,
    print_table,
    progress,
    say,
)
from .evaluate import BaseUrlOption, RequestOption

if TYPE_CHECKING:
    from ...experiments.reporting.ranking import Standing
    from ...experiments.runner import Run

_MOST_FAILURES_SHOWN = 10
_BAR_WIDTH = 24


@app.command("run")
def run_config(
    config: Annotated[
        str, typer.Argument(help="A bundled config, such as quickstart, or a TOML file's path.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="The run's folder; by default runs/ and the config's name.")
    ] = None,
    jobs: Annotated[int, typer.Option(help="Local processes; -1 is one a core.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the work to this Dask scheduler.")
    ] = None,
    allow_code: AllowCodeOption = False,
    tables: Annotated[bool, typer.Option("--tables", help="Print the full tables too.")] = False,
    model: Annotated[
        list[str] | None,
        typer.Option(help="A language model's name; give several to compare them."),
    ] = None,
    base_url: BaseUrlOption = None,
    request: RequestOption = None,
    concurrency: Annotated[int | None, typer.Option(help="Most requests at once.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run an experiment, or finish one that was interrupted, and write its results and report."""
    from ...experiments.reporting.outputs import REPORT
    from ...experiments.runner import run_experiment
    from ...experiments.running.work import ERRORS

    folder = out or Path("runs", Path(config).stem)
    served = {
        "model": model,
        "base_url": base_url,
        "concurrency": concurrency,
        "request": parse_settings(request) or None,
    }
    notify(f"checking {config}")
    try:
        with progress("cells") as report:
            run = run_experiment(
                config,
                folder,
                jobs=jobs,
                scheduler=scheduler,
                allow_code=allow_code,
                progress=report,
                model={key: value for key, value in served.items() if value is not None},
            )
    except OSError as error:
        raise OSError(f"{error}; the same command goes on from the cells saved so far") from None
    if as_json:
        print_json(run.results)
    else:
        _show(run, tables)
    if not run.played:
        notify(f"{folder} already holds this run, so nothing was played again.")
    elif run.reused:
        notify(f"Went on from the {run.reused:,} cells that {folder} held.")
    if run._curve_seconds:
        cost = f"scored in {run._curve_seconds:,.1f} CPU seconds"
        notify(f"Curves:  {folder / 'curves.csv'}, {cost}")
    notify(f"Results: {folder / 'results.csv'}\nReport:  {folder / REPORT}")
    if run.failures:
        for failure in run.failures[:_MOST_FAILURES_SHOWN]:
            notify(f"failed: {failure}")
        notify(f"error: the run is incomplete; see {folder / ERRORS}, and run it again to retry")
        raise typer.Exit(1)


def _show(run: "Run", tables: bool) -> None:
    from ...experiments.reporting.summary import bar
    from ...experiments.reporting.tables import descriptions

    for chapter in run._chapters:
        name = chapter.name
        say(chapter.played)
        for summary in chapter.summaries:
            chart = (
                [*_name(row), *row.entries[:2], "#" * round(_BAR_WIDTH * bar(summary, row)[0])]
                for row in summary.rows
            )
            columns = ["", "agent", "", "behind", summary.title]
            print_table(f"{name}: {' '.join(summary.notes)}", columns, chart, labels=5)
        for table in chapter.tables if tables else ():
            rows = ([*_name(r), *(f"{e}\n{e.gap}".strip() for e in r.entries)] for r in table.rows)
            print_table(table.title or name, ["", "agent", *table.columns], rows, labels=2)
            say("\n".join([*table.notes, ""]))
        if tables and chapter.points:
            print_table("Players", ["agent", ""], descriptions(chapter.points).items(), labels=2)
    say("Behind: how much worse a player does than the reference, the optimum or the best known.")
    say("± is the longer side of a 95% interval, and ±? has none. A figure with no mark is exact.")
    if not tables:
        say("--tables prints the full tables, without playing again.")


def _name(row: "Standing") -> tuple[object, str]:
    return row.rank or "", f"{row.agent} ({row.role})" if row.role else row.agent
