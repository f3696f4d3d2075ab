"""Linux's virtual camera driver, v4l2loopback: what pyvirtualcam leaves undone."""

import os
import struct
from contextlib import suppress
from pathlib import Path
from time import monotonic

from app.cures import JOIN_VIDEO_GROUP
from app.errors import UserError

DEVICES = Path("/sys/devices/virtual/video4linux")
MODULE = Path("/sys/module/v4l2loopback")
LABEL = "Downstage"

# From videodev2.h.
QUERYCAP, STREAMON = 0x80685600, 0x40045612
CAPABILITY = struct.Struct("84xI16x")
CAN_CAPTURE, CAN_OUTPUT, OUTPUT_BUFFERS = 1, 2, 2

OWN_DESCRIPTORS = 2  # pyvirtualcam's and the claim's
PROBE_S = 0.4  # a program that only lists cameras lets go of the device sooner than this


def devices() -> dict[str, str]:
    """Each device's name by its path, the one set up for Downstage first."""
    names = {
        f"/dev/{entry.parent.name}": (entry.parent / "name").read_text(errors="replace").strip()
        for entry in DEVICES.glob("video*/max_openers")
    }
    return dict(sorted(names.items(), key=lambda item: (item[1] != LABEL, item[0])))


def capabilities(descriptor: int) -> int:
    import fcntl

    (flags,) = CAPABILITY.unpack(fcntl.ioctl(descriptor, QUERYCAP, bytes(CAPABILITY.size)))
    return int(flags) & (CAN_CAPTURE | CAN_OUTPUT)


def claim(device: str | None) -> "Claim | None":
    """The named device, or the first free one. None if there is no driver."""
    known = devices()
    if device and known and os.path.realpath(device) not in known:
        raise UserError(f"{device} is not a virtual camera. Choose {' or '.join(known)}.")
    refusals = []
    for path in [os.path.realpath(device)] if device and known else known:
        try:
            return Claim(path, known[path])
        except UserError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    return None


class Claim:
    """Sole use of a device. The kernel gives it up when the process ends, however it ends."""

    def __init__(self, path: str, name: str) -> None:
        self.path, self.name = path, name
        self._held_since: float | None = None
        self._descriptor = self._lock()
        if not capabilities(self._descriptor):  # stuck since another program last used it
            self._register_as_writer()
            self.close()
            self._descriptor = self._lock()
        if not capabilities(self._descriptor) & CAN_OUTPUT:
            self.close()
            raise UserError(
                f"Another program, such as OBS, is using the virtual camera {name} ({path}). "
                "Stop its virtual camera and turn the call's video off, then try again."
            )

    def start(self, size: tuple[int, int]) -> None:
        """Call this once pyvirtualcam has set the format."""
        self._register_as_writer()
        held = (DEVICES / Path(self.path).name / "format").read_text().partition("@")[0]
        if held and held != f"YU12:{size[0]}x{size[1]}":
            raise UserError(
                f"A call still holds the virtual camera at {held.partition(':')[2]}. "
                "Turn the call's video off for a moment, or choose that size."
            )

    def watched(self) -> bool:
        """The driver counts its open files, whoever holds them, on every version."""
        try:
            held = int((MODULE / "refcnt").read_text()) > OWN_DESCRIPTORS
        except FileNotFoundError:  # built into the kernel
            return True
        self._held_since = (self._held_since or monotonic()) if held else None
        return self._held_since is not None and monotonic() - self._held_since >= PROBE_S

    def close(self) -> None:
        os.close(self._descriptor)

    def _lock(self) -> int:
        import fcntl

        try:
            descriptor = os.open(self.path, os.O_WRONLY)
        except PermissionError:
            raise UserError(f"You may not use {self.path}. {JOIN_VIDEO_GROUP}") from None
        except OSError as error:
            raise UserError(f"Can't open {self.path}: {error.strerror}.") from None
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            raise UserError(
                f"Another Downstage is sending to the virtual camera {self.name} ({self.path}). "
                "Stop that one first."
            ) from None
        return descriptor

    def _register_as_writer(self) -> None:
        """0.12 offers the device again only when a descriptor that did this is closed."""
        import fcntl

        with suppress(OSError):  # later versions refuse, and need no such help
            fcntl.ioctl(self._descriptor, STREAMON, struct.pack("i", OUTPUT_BUFFERS))
