"""A screen or a window, read only when the X server reports that it was drawn on."""

from abc import ABC, abstractmethod
from contextlib import suppress
from time import monotonic

import xcffib
from xcffib import composite, damage, xfixes, xproto

from app.errors import UserError
from app.sharing.desktop import CLOSED, OutOfSightError
from app.sharing.x11.cursor import Cursor
from app.sharing.x11.server import GONE, Box, Server
from app.stage.still import PLAIN
from gpu_kernels.backend import Array

# A window's new backing starts as a copy of the screen, until its program has drawn it again.
REDRAW_S = 0.3
# A compositor goes on showing a window where it was, while it moves it or fades it out.
LINGER_S = 0.6
RESHAPED = xproto.ConfigureNotifyEvent, xproto.MapNotifyEvent, xproto.UnmapNotifyEvent


class X11Grabber(ABC):
    def __init__(self, server: Server, window: int) -> None:
        self._server, self._window, self._cursor = server, window, Cursor(server)
        self._damages, self._damage = server.connection(damage.key), server.connection.generate_id()
        self._damages.CreateChecked(self._damage, window, damage.ReportLevel.BoundingBox).check()
        self._picture: Array | None = None
        self._origin, self._stale, self._has_cursor = (0, 0), True, False

    @abstractmethod
    def snapshot(self) -> Array | None:
        """Without the cursor. None: ask again."""

    @abstractmethod
    def _hear(self, event: object) -> None:
        """Note whether the picture has gone stale."""

    def grab(self) -> Array | None:
        try:
            moved = self._cursor.follow(self._window)  # its answer brings the events in
            self._take_events()
            if not (self._stale or moved):
                return None
            self._cursor.lift()
            if renewed := self._stale:
                self._damages.Subtract(self._damage, 0, 0)
                self._stale, self._picture = False, None
                self._picture = self.snapshot()
        except (*GONE, xcffib.ConnectionException):
            raise UserError(CLOSED) from None
        if self._picture is None:
            self._stale = True
            return None
        had_cursor = self._has_cursor
        self._has_cursor = self._cursor.draw(self._picture, self._origin)
        return self._picture if renewed or had_cursor or self._has_cursor else None

    def close(self) -> None:
        with suppress(xcffib.XcffibException):  # it goes with its window
            self._damages.DestroyChecked(self._damage).check()

    def _take_events(self) -> None:
        for event in self._server.events():
            if isinstance(event, xfixes.CursorNotifyEvent):
                self._cursor.reshape()
            self._hear(event)


class WindowGrabber(X11Grabber):
    """Composite gives the window a backing of its own, which nothing above it draws on."""

    def __init__(self, server: Server, window: int) -> None:
        super().__init__(server, window)
        self._composite = server.connection(composite.key)
        self._composite.RedirectWindowChecked(window, composite.Redirect.Automatic).check()
        mask = [xproto.EventMask.StructureNotify]
        server.core.ChangeWindowAttributesChecked(window, xproto.CW.EventMask, mask).check()
        self._size: tuple[int, int] | None = None
        self._trusted_s = 0.0

    def grab(self) -> Array | None:
        if self._size is None:
            with suppress(*GONE):
                self._note_size(self._server.box(self._window)[2:])
        return super().grab()

    def snapshot(self) -> Array | None:
        server = self._server
        if not server.is_viewable(self._window):
            self._size, self._stale = None, True
            raise OutOfSightError("The shared window is minimised. Bring it back to show it.")
        pixmap = server.connection.generate_id()
        try:
            self._composite.NameWindowPixmapChecked(self._window, pixmap).check()
        except xproto.MatchError:  # it has just been put away
            return None
        try:
            whole, inner = (server.core.GetGeometry(one).reply() for one in (pixmap, self._window))
            edge = inner.border_width
            box = Box(edge, edge, whole.width - 2 * edge, whole.height - 2 * edge)
            if self._size:
                self._note_size(box[2:])
            return server.image(pixmap, box) if monotonic() >= self._trusted_s else None
        finally:
            server.core.FreePixmap(pixmap)

    def close(self) -> None:
        with suppress(xcffib.XcffibException):
            automatic = composite.Redirect.Automatic
            self._composite.UnredirectWindowChecked(self._window, automatic).check()
        super().close()

    def _hear(self, event: object) -> None:
        self._stale |= isinstance(event, (*RESHAPED, xproto.DestroyNotifyEvent, damage.NotifyEvent))
        if isinstance(event, xproto.MapNotifyEvent):
            self._trusted_s = monotonic() + REDRAW_S

    def _note_size(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._size, self._trusted_s = size, monotonic() + REDRAW_S


class ScreenGrabber(X11Grabber):
    """Downstage's own windows are painted over: they hold notes, and views of the room."""

    def __init__(self, server: Server, monitor: int) -> None:
        super().__init__(server, server.root)
        mask = [xproto.EventMask.SubstructureNotify]
        server.core.ChangeWindowAttributes(server.root, xproto.CW.EventMask, mask)
        self._monitor, self._rearranged = monitor, True
        self._frames = set(filter(server.holds_ours, server.toplevels()))
        self._ours: set[Box] = set()
        self._left_s: dict[Box, float] = {}  # where they have been, and until when

    def grab(self) -> Array | None:
        if lapsed := [box for box, left_s in self._left_s.items() if monotonic() > left_s]:
            self._left_s = {box: s for box, s in self._left_s.items() if box not in lapsed}
            self._stale = True
        return super().grab()

    def snapshot(self) -> Array | None:
        if (screen := dict(self._server.monitors()).get(self._monitor)) is None:
            raise UserError(CLOSED)
        self._find_ours()
        bgra, self._origin = self._server.image(self._server.root, screen), screen[:2]
        self._take_events()  # of all that happened before the picture was taken
        self._find_ours()
        for x, y, width, height in self._ours | self._left_s.keys():
            x, y = x - screen.x, y - screen.y
            part = bgra[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
            part.view("u4")[:] = int.from_bytes(PLAIN)
        return bgra

    def _hear(self, event: object) -> None:
        if isinstance(event, xproto.MapNotifyEvent):
            self._frames.discard(event.window)
            self._frames.update(filter(self._server.holds_ours, [event.window]))
        if isinstance(event, RESHAPED):
            self._rearranged = self._stale = True
        elif isinstance(event, damage.NotifyEvent):  # the preview moves, but is painted over
            drawn = Box(event.area.x, event.area.y, event.area.width, event.area.height)
            self._stale |= not any(box.holds(drawn) for box in self._ours)

    def _find_ours(self) -> None:
        if not self._rearranged:
            return
        server, ours = self._server, set()
        for window in self._frames:
            with suppress(*GONE):
                if server.is_viewable(window):
                    ours.add(server.box(window))
        self._left_s |= dict.fromkeys(self._ours - ours, monotonic() + LINGER_S)
        self._ours, self._rearranged = ours, False
