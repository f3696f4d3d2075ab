"""Lists an X server's screens and windows."""

from contextlib import ExitStack, closing, suppress
from time import sleep

from app.errors import UserError
from app.sharing.desktop import THUMBNAIL_SIZE, Surface, framed
from app.sharing.x11.grabbers import REDRAW_S, ScreenGrabber, WindowGrabber, X11Grabber
from app.sharing.x11.server import GONE, Server
from app.stage.geometry import WHOLE
from gpu_kernels.backend import Array


class X11Desktop:
    def __init__(self) -> None:
        self._server = Server()

    def surfaces(self) -> list[Surface]:
        server = self._server
        numbers = range(1, len(server.monitors()) + 1)
        found = [Surface(f"screen:{number}", f"Screen {number}") for number in numbers]
        for window in server.clients():
            with suppress(*GONE):
                title = server.title(window)
                if title and server.is_viewable(window) and not server.is_ours(window):
                    found.append(Surface(f"window:{window:#x}", title))
        return found

    def thumbnails(self, surfaces: list[Surface]) -> list[Array | None]:
        grabbers, pictures = {}, {}
        with ExitStack() as opened:
            for surface in surfaces:
                with suppress(*GONE):
                    grabbers[surface] = opened.enter_context(closing(self.open(surface)))
            sleep(REDRAW_S)
            for surface, grabber in grabbers.items():
                with suppress(UserError, *GONE):
                    if (bgra := grabber.snapshot()) is not None:
                        pictures[surface] = framed(bgra, WHOLE, THUMBNAIL_SIZE)
        return [pictures.get(surface) for surface in surfaces]

    def open(self, surface: Surface) -> X11Grabber:
        number = int(surface.share.partition(":")[2], 0)
        if surface.is_window:
            return WindowGrabber(self._server, number)
        return ScreenGrabber(self._server, self._server.monitors()[number - 1][0])

    def close(self) -> None:
        self._server.close()
