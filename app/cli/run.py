"""`downstage run`."""

import time
from contextlib import suppress
from math import inf
from typing import Any

from app.cli.progress import COMPILING
from app.errors import UserError
from app.pipeline.control import ControlServer
from app.pipeline.session import Session
from app.pipeline.status import Status
from app.sources import is_camera
from app.stderr import say
from app.storage.log import start_log
from app.storage.settings import SettingsStore

POLL_S = 0.2


def run(overrides: dict[str, Any], seconds: float | None) -> None:
    start_log()
    store = SettingsStore(overrides)
    if store.document.problem:
        say(store.document.problem)
    end_s, told, starting = inf, set[str](), True
    with Session(store.settings) as session, ControlServer(session), suppress(KeyboardInterrupt):
        session.go_on_air()
        while time.monotonic() < end_s:
            status = session.status
            if starting:
                starting = _check_start(session, status, overrides)
            if status.camera_problem:
                raise UserError(status.camera_problem)
            if seconds and end_s == inf and status.on_air:
                end_s = time.monotonic() + seconds
            news = _news(status)
            for line in news:
                if line not in told:
                    say(line)
            told = set(news)
            time.sleep(POLL_S)


def _check_start(session: Session, status: Status, overrides: dict[str, Any]) -> bool:
    """A mistyped path ends the command. Once all has loaded, a call outlasts any fault."""
    stage = session.stage
    if status.source_problem and not is_camera(session.settings.source or "camera"):
        raise UserError(status.source_problem)
    if stage and stage.problem and overrides.keys() & {"background", "slides", "page", "notes"}:
        raise UserError(stage.problem)
    return not (stage and status.fps) or stage.loading


def _news(status: Status) -> list[str]:
    lines = [
        status.on_air and f'On air. In the call, pick the camera "{status.camera_name}".',
        status.compiled is not None and COMPILING,
        status.on_air and status.idle and "No call is watching, so the real camera rests.",
    ]
    return [line for line in lines if line] + list(status.problems)
