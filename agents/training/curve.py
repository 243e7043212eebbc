"""The learning curve: a row for each validation, as CSV, as a picture and for TensorBoard."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from ...envs.storage import write_atomically

Row = dict[str, Any]

# Every curve has had these, empty where a game has no such figure.
_COLUMNS = "phase steps cpu_seconds mean_reward win_rate mean_mistakes mean_questions"
_COLOURS = {"warm-start": "#0072B2", "rl": "#D55E00"}


def write_table(path: Path, rows: list[Row]) -> None:
    text = io.StringIO()
    columns = dict.fromkeys([*_COLUMNS.split(), *(name for row in rows for name in row)])
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({k: round(v, 4) if isinstance(v, float) else v for k, v in row.items()})
    write_atomically(path, text.getvalue())


@contextmanager
def events(folder: Path, first_step: int) -> Iterator[Callable[[Row], None]]:
    """Gives what logs a row. TensorBoard hides any that an interrupted run left from that step."""
    from torch.utils import tensorboard

    def log(row: Row) -> None:
        for name in row.keys() - {"phase", "steps", "cpu_seconds"}:
            group = "validation" if name.startswith(("mean_", "win_")) else row["phase"]
            writer.add_scalar(f"{group}/{name}", row[name], row["steps"])
        writer.flush()

    writer: Any
    with cast(Any, tensorboard).SummaryWriter(folder, purge_step=first_step) as writer:
        yield log


def headline(row: Row) -> str:
    """The column that says most about this game."""
    scores = (name for name in row if name.startswith("mean_") and name != "mean_reward")
    return next(scores, "win_rate")


def write_picture(path: Path, rows: list[Row], game: str) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    column = headline(rows[0])
    figure = Figure(figsize=(6.4, 3.6), dpi=120)
    figure.subplots_adjust(left=0.11, right=0.97, bottom=0.14, top=0.9)
    axes = figure.subplots()
    for phase, colour in _COLOURS.items():
        indices = [index for index, row in enumerate(rows) if row["phase"] == phase]
        if indices:
            # A phase's line starts from the validation before it.
            shown = rows[indices[0] - 1 : indices[-1] + 1]
            steps, values = ([row[name] for row in shown] for name in ("steps", column))
            axes.plot(steps, values, color=colour, marker="o", markersize=3, label=phase)
    axes.set(title=game, xlabel="steps", ylabel=f"{column.replace('_', ' ')} in validation")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    content = io.BytesIO()
    figure.savefig(content, format="png")
    write_atomically(path, content.getvalue())
