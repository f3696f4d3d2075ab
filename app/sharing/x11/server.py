"""A connection to the X server, and the questions that capture asks of it."""

import ctypes
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import xcffib
from xcffib import composite, damage, randr, shm, xfixes, xproto

from app.errors import UserError
from gpu_kernels.backend import Array

GONE = xproto.WindowError, xproto.DrawableError, xproto.MatchError
EXTENSIONS = {composite: (0, 4), damage: (1, 1), randr: (1, 5), xfixes: (4, 0)}
ALL_PLANES, LONGEST_PROPERTY, TRUE_COLOR_DEPTHS = 0xFFFFFFFF, 4096, (24, 32)
IPC_PRIVATE, IPC_RMID = 0, 0
OWN_CLASS = b"downstage"
FRAME_LEVELS = 2  # how deep in its frame a window manager puts a window

_libc = ctypes.CDLL(None)
_libc.shmat.restype = ctypes.POINTER(ctypes.c_uint8)


class Box(NamedTuple):
    """In pixels."""

    x: int
    y: int
    width: int
    height: int

    def holds(self, other: Box) -> bool:
        across = 0 <= other.x - self.x <= self.width - other.width
        return across and 0 <= other.y - self.y <= self.height - other.height


class Server:
    def __init__(self) -> None:
        try:
            self.connection = xcffib.connect()
            for extension, version in EXTENSIONS.items():
                self.connection(extension.key).QueryVersion(*version).reply()
        except xcffib.XcffibException:
            raise UserError(
                "The X server can't be reached, or lacks Composite, Damage, RandR or XFixes. "
                "Start Downstage from this computer's own desktop."
            ) from None
        self.core = self.connection.core
        self.root: int = self.connection.get_setup().roots[self.connection.pref_screen].root
        self._atom = cache(lambda name: self.core.InternAtom(False, len(name), name).reply().atom)
        self._segment, self._memory = 0, np.zeros(0, np.uint8)

    def events(self) -> Iterator[Any]:
        return iter(self.connection.poll_for_event, None)

    def monitors(self) -> list[tuple[int, Box]]:
        """Each one's name, as an atom, and place."""
        found = self.connection(randr.key).GetMonitors(self.root, True).reply().monitors
        in_order = sorted(found, key=lambda one: (not one.primary, one.x, one.y))
        return [(one.name, Box(one.x, one.y, one.width, one.height)) for one in in_order]

    def toplevels(self) -> list[int]:
        """The root's children: frames, menus and, with no window manager, the windows."""
        return list(self.core.QueryTree(self.root).reply().children)

    def clients(self) -> list[int]:
        listed = np.frombuffer(self._property(self.root, "_NET_CLIENT_LIST"), np.uint32)
        return listed.tolist() or self.toplevels()

    def title(self, window: int) -> str:
        unicode = self._property(window, "_NET_WM_NAME").decode(errors="replace")
        return unicode or self._property(window, "WM_NAME").decode("latin-1")

    def is_ours(self, window: int) -> bool:
        return OWN_CLASS in self._property(window, "WM_CLASS").lower().split(b"\0")

    def holds_ours(self, window: int, levels: int = FRAME_LEVELS) -> bool:
        """The window manager's own list may learn of a window after it shows."""
        with suppress(*GONE):
            if self.is_ours(window):
                return True
            children = self.core.QueryTree(window).reply().children if levels else ()
            return any(self.holds_ours(child, levels - 1) for child in children)
        return False

    def is_viewable(self, window: int) -> bool:
        state = self.core.GetWindowAttributes(window).reply().map_state
        return bool(state == xproto.MapState.Viewable)

    def box(self, window: int) -> Box:
        size = self.core.GetGeometry(window).reply()
        corner = self.core.TranslateCoordinates(window, self.root, 0, 0).reply()
        return Box(corner.dst_x, corner.dst_y, size.width, size.height)

    def image(self, drawable: int, box: Box) -> Array:
        """BGRA, valid until the next call."""
        size = 4 * box.width * box.height
        if size > len(self._memory):
            self._share_memory(size)
        request = *box, ALL_PLANES, xproto.ImageFormat.ZPixmap, self._segment, 0
        depth = self.connection(shm.key).GetImage(drawable, *request).reply().depth
        if depth not in TRUE_COLOR_DEPTHS:
            raise UserError(f"A screen of {depth} bits can't be shared. Set it to 24.")
        return self._memory[:size].reshape(box.height, box.width, 4)

    def close(self) -> None:
        self.connection.disconnect()
        self._free_memory()

    def _property(self, window: int, name: str) -> bytes:
        with suppress(*GONE):
            anything = xproto.GetPropertyType.Any, 0, LONGEST_PROPERTY
            found = self.core.GetProperty(False, window, self._atom(name), *anything).reply()
            return bytes(found.value.buf())
        return b""

    def _share_memory(self, size: int) -> None:
        """A picture then costs one copy, where the socket would take three."""
        if self._segment:
            self.connection(shm.key).Detach(self._segment)
        self._free_memory()
        self._segment = self.connection.generate_id()
        if (identifier := _libc.shmget(IPC_PRIVATE, size, 0o600)) < 0:
            raise MemoryError
        self._memory = np.ctypeslib.as_array(_libc.shmat(identifier, None, 0), (size,))
        _libc.shmctl(identifier, IPC_RMID, None)  # Linux frees it with its last user
        try:
            self.connection(shm.key).AttachChecked(self._segment, identifier, False).check()
        except xcffib.XcffibException:
            raise UserError(
                "The X server shares no memory with Downstage. Run both on one computer."
            ) from None

    def _free_memory(self) -> None:
        if len(self._memory):
            _libc.shmdt(ctypes.c_void_p(self._memory.ctypes.data))
        self._memory = np.zeros(0, np.uint8)
