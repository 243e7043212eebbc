"""The `guessgym` program: runs a command, and turns a user's mistake into one line."""

import importlib
import io
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import typer

from ..envs.errors import GuessGymError
from ..envs.progress import shown_by
from . import commands
from .console import app, notify, progress

__all__ = ["main"]

for _module in pkgutil.iter_modules(commands.__path__):  # Importing one adds its command.
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    notify(f"note: {message}")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that cannot show a user's alphabet gets escapes instead of a crash.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(), shown_by(progress):
            warnings.showwarning = _show_warning
            status = app(arguments, prog_name="guessgym", standalone_mode=False)
    except typer.TyperException as error:
        # With no arguments the help is shown, and the error is empty.
        if message := error.format_message():
            notify(f"error: {message}")
        status = 2
    except typer.Abort as error:  # typer raises this for any EOFError, as from a file cut short.
        notify(f"error: a file or the input ended too soon: {error.__cause__!r}")
        status = 1
    except GuessGymError as error:
        notify(f"error: {error}")
        status = 2
    except OSError as error:
        notify(f"error: {error}")
        status = 1
    except (Exception, SystemExit) as error:
        from ..agents.loading.code import describe, users_line

        if not users_line(error):
            raise
        notify(f"error: {describe(error)}")
        status = 1
    sys.exit(status)
