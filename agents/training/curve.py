"""The learning curve: a row for each validation, as CSV, as a picture and for TensorBoard."""

import csv
import io
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, cast

from ...envs.storage import write_atomically

Row = dict[str, Any]

_COLOURS = {"warm-start": "#0072B2", "rl": "#D55E00"}
# Drawing takes as long as a round of a quick training.
_SECONDS_BETWEEN_PICTURES = 30


class Log:
    """Shows a curve in its folder while `rows` grows."""

    def __init__(self, folder: Path, rows: list[Row], game: str) -> None:
        from torch.utils import tensorboard

        self._folder, self._rows, self._game = folder, rows, game
        self._drawn = time.monotonic()
        # TensorBoard hides the events that an interrupted training left from this step on.
        writer = cast(Any, tensorboard).SummaryWriter
        self._writer = writer(folder / "tensorboard", purge_step=rows[-1]["steps"])

    def __enter__(self) -> Self:
        self.add_event()
        return self

    def __exit__(self, *error: object) -> None:
        self._writer.close()

    def add_event(self) -> None:
        """The last row, for TensorBoard."""
        row = self._rows[-1]
        for name in row.keys() - {"phase", "steps", "cpu_seconds"}:
            group = "validation" if name.startswith(("mean_", "win_")) else row["phase"]
            self._writer.add_scalar(f"{group}/{name}", row[name], row["steps"])
        self._writer.flush()

    def refresh_files(self) -> None:
        with suppress(PermissionError):  # Windows cannot replace a file that is open.
            write_table(self._folder / "curve.csv", self._rows)
            if time.monotonic() > self._drawn + _SECONDS_BETWEEN_PICTURES:
                write_picture(self._folder / "curve.png", self._rows, self._game)
                self._drawn = time.monotonic()


def write_table(path: Path, rows: list[Row]) -> None:
    text = io.StringIO()
    columns = dict.fromkeys(name for row in rows for name in row)
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({k: round(v, 4) if isinstance(v, float) else v for k, v in row.items()})
    write_atomically(path, text.getvalue())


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
