"""The `guessgym` program: runs a command, and turns a user's mistake into one line."""

import importlib
import io
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import typer

from ..envs.errors import GuessGymError
from . import commands
from .console import app, notify

# Importing one adds its command, and the help lists them in this order.
_COMMAND_MODULES = (
    "list_games",
    "evaluate",
    "run",
    "train",
    "hardest",
    "play",
    "inspect_data",
    "bench",
    "solve_hangman",
    "solve_guess_who",
)
for _module in _COMMAND_MODULES:
    importlib.import_module(f"{commands.__name__}.{_module}")


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    notify(f"note: {message}")


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that cannot show a user's alphabet gets escapes instead of a crash.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            status = app(arguments, prog_name="guessgym", standalone_mode=False)
    except typer.TyperException as error:
        # With no arguments the help is shown, and the error is empty.
        if message := error.format_message():
            notify(f"error: {message}")
        status = 2
    except typer.Abort:
        status = 1
    except GuessGymError as error:
        notify(f"error: {error}")
        status = 2
    except OSError as error:
        notify(f"error: {error}")
        status = 1
    sys.exit(status)
