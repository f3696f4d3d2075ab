"""How `downstage ctl` reaches the running app.

The way in is a socket in a folder that only the user can enter or, on Windows, a named pipe,
to which by default only its creator and administrators can write. Nothing listens on a network.
"""

import hashlib
import json
import logging
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import TYPE_CHECKING, Self

from app.errors import UserError
from app.storage.files import make_private, state_folder

if TYPE_CHECKING:
    from app.pipeline.session import Session

PATIENCE_S = 5.0
LONGEST_REQUEST = 4096


def send_command(command: str, argument: str | None = None) -> str:
    """The app's answer. Raises UserError if none is running, or with its reason for refusing."""
    try:
        with Client(_address()) as connection:
            connection.send_bytes(json.dumps([command, argument]).encode())
            if not connection.poll(PATIENCE_S):
                raise UserError("Downstage does not answer. Restart it.")
            refusal, answer = json.loads(connection.recv_bytes())
    except (OSError, EOFError) as error:
        raise UserError("Downstage is not running. Open it, or start `downstage run`.") from error
    if refusal:
        raise UserError(refusal)
    return str(answer)


class ControlServer:
    """Serves a session while entered. Of several instances, the first gets the commands."""

    def __init__(self, session: Session) -> None:
        self._session, self._address = session, _address()
        self._thread: threading.Thread | None = None
        self._closing = False

    def __enter__(self) -> Self:
        if self._knock():
            return self
        try:
            if sys.platform != "win32":
                make_private(state_folder())
                Path(self._address).unlink(missing_ok=True)  # left by a crash
            listener = Listener(self._address, backlog=16)
        except OSError as error:
            logging.getLogger(__name__).warning("`downstage ctl` will not work: %s", error)
            return self
        self._thread = threading.Thread(None, self._serve, "control", (listener,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        if self._thread and self._knock():
            self._thread.join(PATIENCE_S)

    def _knock(self) -> bool:
        with suppress(OSError), Client(self._address):
            return True
        return False

    def _serve(self, listener: Listener) -> None:
        with listener:
            while not self._closing:
                with suppress(OSError, EOFError, ValueError, TypeError), listener.accept() as peer:
                    if peer.poll(1.0):
                        request = json.loads(peer.recv_bytes(LONGEST_REQUEST))
                        peer.send_bytes(json.dumps(self._answer(*request)).encode())

    def _answer(self, command: str, argument: str | None) -> tuple[str, str]:
        """A refusal, or what there is to print."""
        from app.pipeline.actions import act

        try:
            return "", act(self._session, command, argument)
        except UserError as error:
            return str(error), ""


def _address() -> str:
    if sys.platform == "win32":
        # All users' pipes share one folder, so the name stands for the user's own.
        return rf"\\.\pipe\downstage-{hashlib.sha256(bytes(state_folder())).hexdigest()[:16]}"
    return str(state_folder() / "control")
