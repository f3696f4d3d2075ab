"""The commands. Nothing slow is imported before Ctrl+C is taken care of."""

import os

from app.errors import UserError
from app.signals import on_request_to_end
from app.stderr import say

INTERRUPTED = 130  # as shells report Ctrl+C


def main(arguments: list[str] | None = None) -> int:
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # its faults reach the user as UserErrors
    interrupted = False

    def interrupt() -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    try:
        on_request_to_end(interrupt)
        return _dispatch(arguments)
    except BaseException:
        if interrupted:  # a library that is loading turns the interrupt into an error of its own
            return INTERRUPTED
        raise


def _dispatch(arguments: list[str] | None) -> int:
    import typer

    from app.cli.commands import commands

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
