"""Linux's virtual camera driver, v4l2loopback.

It is written to directly: pyvirtualcam hides a failing write, and on 0.12 jams the device.
"""

import mmap
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic

from app import v4l2
from app.cures import JOIN_VIDEO_GROUP
from app.errors import UserError
from app.picture import Picture

DEVICES = Path("/sys/devices/virtual/video4linux")
MODULE = Path("/sys/module/v4l2loopback")
LABEL = "Downstage"

I420 = "YU12"
TIMEOUT, TIMEOUT_IMAGE_IO = 0x0098F902, 0x0098F903  # the driver's own controls
TIMEOUT_MS = 2000  # longer than the output thread ever rests
PROBE_S = 0.4  # a program that only lists cameras lets go of the device sooner than this


def devices() -> dict[str, str]:
    """Each device's name by its path, the one set up for Downstage first."""
    names = {
        f"/dev/{entry.parent.name}": (entry.parent / "name").read_text(errors="replace").strip()
        for entry in DEVICES.glob("video*/max_openers")
    }
    return dict(sorted(names.items(), key=lambda item: (item[1] != LABEL, item[0])))


def is_fed_by_another(path: str) -> bool:
    """As a laptop's own camera may be. Downstage cannot send to such a device, and may film it."""
    import fcntl

    with suppress(OSError), Path(path).open("rb", 0) as device:
        if not v4l2.capabilities(device.fileno()) & v4l2.CAN_OUTPUT:
            fcntl.flock(device, fcntl.LOCK_SH | fcntl.LOCK_NB)  # a Downstage would hold it
            return devices().get(path) != LABEL
    return False


def claim(device: str | None) -> Claim | None:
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
        either_way = v4l2.CAN_CAPTURE | v4l2.CAN_OUTPUT
        if not v4l2.capabilities(self._descriptor) & either_way:  # jammed by its last writer
            self._register_as_writer()
            os.close(self._descriptor)
            self._descriptor = self._lock()
        if not v4l2.capabilities(self._descriptor) & v4l2.CAN_OUTPUT:
            os.close(self._descriptor)
            raise UserError(
                f"Another program, such as OBS, is using the virtual camera {name} ({path}). "
                "Stop its virtual camera and turn the call's video off, then try again."
            )

    def start(self, size: tuple[int, int]) -> None:
        try:
            width, height, code = v4l2.set_output_format(self._descriptor, size, I420)
        except OSError as error:
            raise self._failed(error) from None
        if (width, height, code) != (*size, I420):
            raise UserError(
                f"A call still holds the virtual camera at {width}x{height}. "
                "Turn the call's video off for a moment, or choose that size."
            )
        self._register_as_writer()
        self.send(blank := Picture.plain(size))
        with suppress(OSError):  # a call is worth more than this precaution
            self._show_if_killed(blank)

    def send(self, picture: Picture) -> None:
        try:
            os.write(self._descriptor, picture.i420.data)
        except OSError as error:
            raise self._failed(error) from None

    def watched(self) -> bool:
        """The driver counts its open files, whoever holds them, on every version."""
        try:
            held = int((MODULE / "refcnt").read_text()) > 1  # the claim's own
        except FileNotFoundError:  # built into the kernel
            return True
        self._held_since = (self._held_since or monotonic()) if held else None
        return self._held_since is not None and monotonic() - self._held_since >= PROBE_S

    def close(self) -> None:
        with suppress(OSError):  # the last picture was sent on purpose, and may stay
            v4l2.set_control(self._descriptor, TIMEOUT, 0)
        os.close(self._descriptor)

    def _show_if_killed(self, picture: Picture) -> None:
        """Have the driver show it when pictures stop. Its own picture for that is bright green."""
        v4l2.set_control(self._descriptor, TIMEOUT, TIMEOUT_MS)
        # This is for whoever opens the device next. On 0.12 it acts only when its value changes.
        for value in 0, 1:
            v4l2.set_control(self._descriptor, TIMEOUT_IMAGE_IO, value)
        with ExitStack() as opened:
            device = opened.enter_context(Path(self.path).open("r+b", 0)).fileno()
            offset = v4l2.request_output_buffer(device)
            memory = opened.enter_context(mmap.mmap(device, picture.i420.size, offset=offset))
            memory.write(picture.i420.data)

    def _failed(self, error: OSError) -> UserError:
        return UserError(
            f"The virtual camera {self.name} ({self.path}) takes no pictures ({error.strerror}). "
            "Stop any other program that sends to it, turn the call's video off, and start again."
        )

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
        with suppress(OSError):  # 0.15 refuses, and needs no such help
            v4l2.start_output(self._descriptor)
