"""Each command's options and help. Its work is imported only when it runs, so --help is quick."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from app.cli.options import flag, method_settings, with_settings
from app.errors import UserError
from app.settings import Settings
from segmentation.methods import METHODS

ALL = set(Settings.model_fields) - {"camera_areas"}
LIVE = ALL - {"theme", "compact"}
OFFLINE = LIVE - {"source", "device", "share", "region", "microphone"}


class DeckOrCommand(TyperGroup):
    """`downstage talk.pdf` stands for `downstage --slides talk.pdf`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, rest, _ = self.make_parser(ctx).parse_args(list(args))
        if rest and rest[0] not in self.commands and _is_deck(deck := Path(rest[0])):
            options = [word for word in args[: -len(rest)] if word != "--"]
            args = [*options, f"--slides={deck.absolute()}", *rest[1:]]
        return super().parse_args(ctx, args)


def _is_deck(path: Path) -> bool:
    """Any other word is a mistyped command."""
    return bool(path.suffix) or path.is_dir()


commands = typer.Typer(
    cls=DeckOrCommand,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _positive(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds < 1e9:
        raise typer.BadParameter("give a number above 0.")
    return seconds


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"Downstage {version('downstage')}")
        raise typer.Exit


SourceArgument = Annotated[
    str, typer.Argument(metavar="SOURCE", description=Settings.model_fields["source"].description)
]
ClipSeconds = Annotated[
    float | None,
    typer.Option(
        metavar="N",
        callback=_positive,
        description="Stop this far into the source. By default at its end; 5 for a camera or "
        "the demo.",
    ),
]
Seconds = Annotated[
    float | None,
    typer.Option(
        metavar="N", callback=_positive, description="Stop after this long, not at Ctrl+C."
    ),
]


@commands.callback(invoke_without_command=True, subcommand_metavar="[DECK | COMMAND]")
@with_settings(ALL)
def window(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, description="Show the version and exit."
        ),
    ] = False,
    *,
    overrides: dict[str, Any],
) -> int | None:
    """Puts you in front of slides or a background, and offers the result as a webcam.

    With no command it opens the window, and in it the slides DECK. With no camera it plays a demo.
    """
    if context.invoked_subcommand:
        if overrides:
            raise UserError(f"Put {flag(min(overrides))} after `{context.invoked_subcommand}`.")
        return None
    from app.doctor.software import window_fault

    if fault := window_fault():
        raise UserError(fault)
    from app.ui.main import open_window

    return open_window(overrides)


@commands.command()
@with_settings(LIVE)
def run(
    seconds: Seconds = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE.mp4", description="Record the talk into a new file."),
    ] = None,
    *,
    overrides: dict[str, Any],
) -> None:
    """Stream to the virtual camera with no window.

    It starts from the window's saved settings.
    """
    from app.cli.run import run

    run(overrides, seconds, record)


@commands.command()
@with_settings(OFFLINE)
def render(
    source: SourceArgument,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE|DIR",
            description="The result: an .mp4, .mkv, .mov or .webm, or a folder of PNGs.",
        ),
    ] = None,
    alpha: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE|DIR",
            description="The cut-out: a .mov or .webm of the speaker with alpha, or a folder of "
            "8-bit PNG mattes at the source's size.",
        ),
    ] = None,
    seconds: ClipSeconds = None,
    *,
    overrides: dict[str, Any],
) -> None:
    """Process every frame of a source into a video or PNGs.

    It starts from the default settings, not from the window's.
    """
    from app.cli.render import render

    render(Settings(source=source, **overrides), output, alpha, seconds)


@commands.command()
@with_settings(OFFLINE)
def bench(
    source: SourceArgument,
    as_json: Annotated[bool, typer.Option("--json", description="Print one JSON object.")] = False,
    seconds: ClipSeconds = None,
    *,
    overrides: dict[str, Any],
) -> None:
    """Time each frame, from decoded input to finished picture.

    It starts from the default settings, not from the window's.
    """
    from app.cli.bench import bench

    bench(Settings(source=source, **overrides), as_json, seconds)


@commands.command()
@with_settings(
    {"margin", "reach_m", "softness", "depth", "model", "models", "backend", "network_device"}
)
def evaluate(
    recordings: Annotated[
        list[Path],
        typer.Argument(metavar="RECORDING...", description="Recording folders with truth/."),
    ],
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[:PARAMETER=N,...]",
            description="A method to score. May be repeated. Default: all.",
        ),
    ] = None,
    scan: Annotated[
        bool, typer.Option("--scan", description="Take each recording's room/ as the room scan.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", description="Print one JSON object.")] = False,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE.png", description="Save a contact sheet of error maps."),
    ] = None,
    *,
    overrides: dict[str, Any],
) -> None:
    """Score methods on recordings that have truth.

    It starts from the default settings, not from the window's.
    """
    methods = {spec: method_settings(spec, overrides) for spec in method or METHODS}
    from app.cli.evaluate import evaluate

    evaluate(recordings, methods, scan, as_json, sheet)


@commands.command()
@with_settings({"source", "calibration", "exposure_ms", "white_balance_k", "mains", "size", "fps"})
def record(
    folder: Annotated[Path, typer.Argument(metavar="DIR", description="A new or empty folder.")],
    seconds: Seconds = None,
    *,
    overrides: dict[str, Any],
) -> None:
    """Save a camera as a recording.

    It takes the first camera unless --source names another. --size and --fps pick the camera's
    mode: 720p at 30 unless they ask for more.
    """
    from app.cli.record import record

    record(Settings(**overrides), folder, seconds)


@commands.command()
def ctl(
    action: Annotated[str, typer.Argument(metavar="ACTION", description="See above.")],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[ARGUMENT]", description="What the action takes.")
    ] = None,
) -> None:
    """Drive the running app.

    \b
    next, previous, page N, blank, notes
    layout NAME, preset NAME, hide, show, away, back
    start, stop
    share screen|screen:N|window:TITLE|none, region X,Y,W,H|all
    record [FILE.mp4|start|pause|resume|stop], microphone NAME|none
    laser X,Y|none, pen X,Y..., highlighter X,Y..., undo, erase
    """
    from app.pipeline.control import send_command

    argument = " ".join(words or ()) or None
    if action == "record" and argument and Path(argument).suffix:
        argument = str(Path(argument).absolute())  # the app has a working folder of its own
    if answer := send_command(action, argument):
        print(answer)


@commands.command()
def shortcut(
    remove: Annotated[bool, typer.Option("--remove", description="Take it out again.")] = False,
) -> None:
    """Put Downstage into the Start menu, or the applications menu."""
    from app.shortcut import add_shortcut, remove_shortcut

    print(f"Removed {remove_shortcut()}." if remove else f"Added {add_shortcut()}.")


@commands.command()
@with_settings({"models"})
def doctor(*, overrides: dict[str, Any]) -> int:
    """Find what is missing, and say how to fix it.

    It checks the cameras, the virtual camera, Qt's libraries, the GPU and the weights. It
    changes nothing, and exits with 1 if it finds a fault.
    """
    from app.cli.doctor import doctor

    return doctor(overrides.get("models"))
