"""The commands."""

import os
import signal

import typer

from app.cli.commands import commands
from app.cli.console import say
from app.errors import UserError


def main(arguments: list[str] | None = None) -> int:
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # its faults reach the user as UserErrors
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too closes everything
    try:
        return int(commands(arguments, "downstage", standalone_mode=False) or 0)
    except typer.TyperException as error:
        say(f"{error.format_message()} See `downstage --help`.")
        return error.exit_code
    except (UserError, OSError) as error:
        say(str(error))
        return 1
