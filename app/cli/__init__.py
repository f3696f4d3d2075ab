"""The commands. Nothing slow is imported before Ctrl+C is taken care of."""

import os
from collections.abc import Callable

from app.errors import UserError
from app.signals import on_request_to_end
from app.stderr import prepare_streams

INTERRUPTED = 130  # as shells report Ctrl+C


def main(arguments: list[str] | None = None) -> int:
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # its faults reach the user as UserErrors
    complain = prepare_streams()
    interrupted = False

    def interrupt() -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    try:
        on_request_to_end(interrupt)
        return _dispatch(arguments, complain)
    except BaseException:
        if interrupted:  # a library that is loading turns the interrupt into an error of its own
            return INTERRUPTED
        raise


def _dispatch(arguments: list[str] | None, complain: Callable[[str], object]) -> int:
    import typer

    from app.cli.commands import commands

    try:
        # On Windows, Typer would expand %NAME%, * and [1] in users' text and file names.
        status = commands(arguments, "downstage", standalone_mode=False, windows_expand_args=False)
        return int(status or 0)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "downstage"
        complain(f"{error.format_message()} See `{command} --help`.")
        return error.exit_code
    except (UserError, OSError) as error:
        complain(str(error))
    except MemoryError:
        complain("There is not enough memory. Close other programs, or choose a smaller --size.")
    return 1
