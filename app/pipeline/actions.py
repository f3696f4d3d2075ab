"""What each word of `downstage ctl` does to a session."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from app.errors import UserError
from app.stage.ink import Point, Stroke, Tool
from app.stage.props import inked_page
from app.storage.presets import Presets

if TYPE_CHECKING:
    from app.pipeline.session import Session
    from app.stage.slides import Slides

NO_SLIDES = "No slides are open. Open a deck first."


def act(session: Session, action: str, argument: str | None) -> str:
    """Returns what there is to print."""
    if action in PLAIN and argument is None:
        return PLAIN[action](session) or ""
    if action in WITH_ARGUMENT and argument:
        return WITH_ARGUMENT[action][1](session, argument) or ""
    forms = [*PLAIN, *(f"{name} {form}" for name, (form, _) in WITH_ARGUMENT.items())]
    meant = [form for form in forms if form.split()[0] == action]
    raise UserError(f"Say {' or '.join(meant)}." if meant else f"Say one of: {', '.join(forms)}.")


def _change(session: Session, name: str, value: Any) -> None:
    try:
        session.change(**{name: value})
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UserError(f"The {name} can't be {value}: {reason}.") from None


def _slides(session: Session) -> Slides:
    if session.settings.slides is None:
        raise UserError(NO_SLIDES)
    if session.slides is None:
        raise UserError("The slides have not opened yet. Try again when they show.")
    return session.slides


def _turn(session: Session, clicks: int) -> None:
    if session.settings.slides is None:
        raise UserError(NO_SLIDES)
    session.turn_page(clicks)


def _page(session: Session, number: str) -> None:
    count = _slides(session).count
    if not (number.isdecimal() and 1 <= int(number) <= count):
        raise UserError(f"There is no page {number}. Choose 1 to {count}.")
    session.change(page=int(number))


def _notes(session: Session) -> str:
    if session.settings.shares_screen:
        raise UserError("Notes are not shown while a screen is shared. Share a window instead.")
    return _slides(session).notes(session.settings.page).text


def _record(session: Session, what: str) -> str | None:
    if what in ("pause", "resume"):
        session.pause_recording(what == "pause")
    elif what == "stop":
        session.stop_recording()
    else:
        return str(session.start_recording(None if what == "start" else Path(what)))
    return None


def _points(text: str) -> tuple[Point, ...]:
    try:
        pairs = (pair.split(",") for pair in text.split())
        points = tuple((float(x), float(y)) for x, y in pairs)
    except ValueError:
        points = ()
    if not (points and all(0 <= share <= 1 for point in points for share in point)):
        raise UserError("Give each point as X,Y, from 0 to 1 across and down, such as 0.5,0.25.")
    return points


def _draw(session: Session, tool: Tool, points: str) -> None:
    session.props.ink.begin(inked_page(session.settings), Stroke(tool, _points(points)))


def _point(session: Session, point: str) -> None:
    session.props.laser = None if point == "none" else _points(point)[0]


PLAIN: dict[str, Callable[[Session], str | None]] = {
    "next": lambda session: _turn(session, 1),
    "previous": lambda session: _turn(session, -1),
    "blank": lambda session: session.change(blank=not session.settings.blank),
    "notes": _notes,
    "hide": lambda session: session.change(hidden=True),
    "show": lambda session: session.change(hidden=False),
    "away": lambda session: session.change(away=True),
    "back": lambda session: session.change(away=False),
    "start": lambda session: session.go_on_air(),
    "stop": lambda session: session.go_off_air(),
    "record": lambda session: _record(session, "stop" if session.recorder.take else "start"),
    "undo": lambda session: session.props.ink.undo(inked_page(session.settings)),
    "erase": lambda session: session.props.ink.erase(inked_page(session.settings)),
}
WITH_ARGUMENT: dict[str, tuple[str, Callable[[Session, str], str | None]]] = {
    "page": ("N", _page),
    "layout": ("NAME", lambda session, name: _change(session, "layout", name)),
    "preset": ("NAME", lambda session, name: session.change(**Presets().look(name))),
    "share": ("WHAT|none", lambda session, what: _change(session, "share", what)),
    "region": ("X,Y,W,H|all", lambda session, part: _change(session, "region", part)),
    "record": ("FILE.mp4|start|pause|resume|stop", _record),
    "microphone": ("NAME|none", lambda session, name: _change(session, "microphone", name)),
    "laser": ("X,Y|none", _point),
    "pen": ("X,Y...", lambda session, points: _draw(session, "pen", points)),
    "highlighter": ("X,Y...", lambda session, points: _draw(session, "highlighter", points)),
}
