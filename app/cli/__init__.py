"""The commands."""

import os
import signal

import typer

from app.cli.commands import commands
from app.errors import UserError
from app.stderr import say


def main(arguments: list[str] | None = None) -> int:
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # its faults reach the user as UserErrors
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too closes everything
    try:
        return int(commands(arguments, "downstage", standalone_mode=False) or 0)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "downstage"
        say(f"{error.format_message()} See `{command} --help`.")
        return error.exit_code
    except (UserError, OSError) as error:
        say(str(error))
    except MemoryError:
        say("There is not enough memory. Close other programs, or choose a smaller --size.")
    return 1
