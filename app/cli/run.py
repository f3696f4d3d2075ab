"""`downstage run`."""

import time
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any

from app.cli.progress import COMPILING
from app.errors import UserError
from app.pipeline.control import ControlServer
from app.pipeline.session import Session
from app.pipeline.status import Status
from app.recording.microphone import find_microphone
from app.sources import is_camera
from app.stderr import say
from app.storage.log import start_log
from app.storage.settings import SettingsStore

POLL_S = 0.2
STAGED = {"background", "slides", "page", "notes", "logo", "away_picture"}
MICROPHONE_WAKES_S = 3.0  # at the latest


def run(overrides: dict[str, Any], seconds: float | None, record: Path | None) -> None:
    start_log()
    store = SettingsStore(overrides)
    if store.document.problem:
        say(store.document.problem)
    if record and store.settings.microphone != "none":
        find_microphone(store.settings.microphone)  # or a whole talk could be recorded mute
    session = Session(store.settings)
    if record:
        session.start_recording(record)
        session.pause_recording(True)  # until there is something to see and hear
        session.meter(True)
    with session, ControlServer(session), suppress(KeyboardInterrupt):
        if store.settings.device != "none":
            session.go_on_air()
        _follow(session, overrides, seconds or inf, waiting=record is not None)
    if session.recorder.problem:
        raise UserError(session.recorder.problem)
    if session.recorder.saved:
        say(f"Saved {session.recorder.saved}.")


def _follow(session: Session, overrides: dict[str, Any], seconds: float, waiting: bool) -> None:
    """`waiting`: a recording begins once all has loaded."""
    end_s, told, starting = inf, set[str](), True
    while time.monotonic() < end_s:
        status = session.status
        if starting:
            starting = _check_start(session, status, overrides)
        if status.camera_problem:
            raise UserError(status.camera_problem)
        if session.recorder.problem and session.settings.device == "none":
            return
        if waiting and (status.source_problem or not starting):
            waiting = False
            _begin_recording(session)
            continue
        if end_s == inf and not waiting and (status.on_air or session.settings.device == "none"):
            end_s = time.monotonic() + seconds
        news = _news(status)
        for line in news:
            if line not in told:
                say(line)
        told = set(news)
        time.sleep(POLL_S)


def _begin_recording(session: Session) -> None:
    deadline_s, listening = time.monotonic() + MICROPHONE_WAKES_S, session.listening
    while session.settings.microphone != "none" and time.monotonic() < deadline_s:
        if listening.hearing or listening.problem:
            break
        time.sleep(POLL_S / 10)
    if session.recorder.take:
        session.pause_recording(False)
    session.meter(False)


def _check_start(session: Session, status: Status, overrides: dict[str, Any]) -> bool:
    """A mistyped name ends the command. Once all has loaded, a call outlasts any fault."""
    stage = session.stage
    if status.source_problem and not is_camera(session.settings.source or "camera"):
        raise UserError(status.source_problem)
    if stage and stage.problem and overrides.keys() & STAGED:
        raise UserError(stage.problem)
    if session.sharing.problem and session.settings.share == overrides.get("share"):
        raise UserError(session.sharing.problem)
    awaited = bool(session.settings.share and not (session.props.shared or session.sharing.problem))
    return not (stage and (status.fps or status.away)) or stage.loading or awaited


def _news(status: Status) -> list[str]:
    lines = [
        status.on_air and f'On air. In the call, pick the camera "{status.camera_name}".',
        status.compiled is not None and COMPILING,
        status.on_air and status.idle and "No call is watching, so the real camera rests.",
        status.away and "The call sees the away card.",
        status.shared and f'Sharing "{status.shared}".',
        status.recording and not status.paused and f"Recording into {status.recording}.",
    ]
    return [line for line in lines if isinstance(line, str) and line] + list(status.problems)
