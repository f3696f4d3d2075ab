"""What every output offers."""

from typing import Protocol

from app.picture import Picture


class Output(Protocol):
    """Opening one, or sending to it, raises UserError to say what is wrong."""

    def send(self, picture: Picture) -> None:
        """Return as soon as the picture's memory is free again; never wait for a tick."""

    def close(self) -> None: ...
