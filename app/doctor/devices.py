"""Checks of the real cameras and the virtual one."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from cv2_enumerate_cameras import enumerate_cameras

from app import cures, v4l2
from app.doctor.finding import Finding, Level
from app.errors import UserError
from app.outputs import loopback
from app.sources import list_cameras, webcam
from app.sources.realsense import camera as realsense

UDEV_FOLDERS = [Path(top, "udev/rules.d") for top in ("/etc", "/lib", "/usr/lib")]
USB_DEVICES = Path("/sys/bus/usb/devices")
KERNEL_MODULES = Path("/lib/modules")


def check_cameras() -> Iterator[Finding]:
    cameras = list_cameras()
    if not cameras:
        yield Finding("note", "No camera is plugged in, so the window plays the demo.")
    for camera in cameras:
        yield Finding("fault" if camera.problem else "ok", camera.name, camera.problem)


def check_realsense() -> Iterator[Finding]:
    products = (path.read_text(errors="replace") for path in USB_DEVICES.glob("*/product"))
    plugged_in = any("RealSense" in product for product in products)
    try:
        realsense.devices()
        yield Finding("ok", "The SDK loads.")
    except UserError as error:
        yield Finding("fault" if plugged_in else "note", str(error))
    if sys.platform == "linux" and not any(any(f.glob("*realsense*")) for f in UDEV_FOLDERS):
        level: Level = "fault" if plugged_in and os.geteuid() else "note"
        yield Finding(level, "Its udev rules are not installed.", cures.allow_realsense())


def check_virtual_camera() -> Iterator[Finding]:
    if sys.platform != "linux":
        found = {camera.name for camera in enumerate_cameras()} & set(webcam.VIRTUAL_CAMERAS)
        missing = Finding("fault", "OBS's camera is missing.", cures.set_up_virtual_camera())
        yield Finding("ok", " and ".join(sorted(found))) if found else missing
    elif devices := loopback.devices():
        yield from (_check_loopback(path, name) for path, name in devices.items())
        if all(map(loopback.is_fed_by_another, devices)):
            cure = "Stop that program, or set up a device named Downstage beside its own."
            yield Finding("fault", "Another program sends to every virtual camera.", cure)
    elif any((KERNEL_MODULES / os.uname().release).glob("**/v4l2loopback.ko*")):
        cure = f"Run {cures.LOAD_LOOPBACK}. With Secure Boot, enrol the module's key first."
        yield Finding("fault", "The virtual camera's driver is not loaded.", cure)
    else:
        cure = cures.set_up_virtual_camera()
        yield Finding("fault", "The virtual camera's driver is not installed.", cure)


def _check_loopback(path: str, name: str) -> Finding:
    try:
        with Path(path).open("r+b", 0) as device:
            offers = v4l2.capabilities(device.fileno()) & (v4l2.CAN_CAPTURE | v4l2.CAN_OUTPUT)
    except PermissionError:
        return Finding("fault", f"You may not use {name} ({path}).", cures.JOIN_VIDEO_GROUP)
    except OSError as error:
        return Finding("fault", f"Can't open {name} ({path}): {error.strerror}.")
    if offers == v4l2.CAN_CAPTURE | v4l2.CAN_OUTPUT:
        return Finding(
            "fault",
            f"{name} ({path}) lacks exclusive_caps, so browsers do not list it.",
            f"Run {cures.command('sudo modprobe -r v4l2loopback')}, then {cures.LOAD_LOOPBACK}.",
        )
    return Finding("ok", f"{name} ({path})" + ", in use now" * (offers == v4l2.CAN_CAPTURE))


def virtual_camera_fault() -> str:
    """Why no call could see Downstage, and the cure; nothing if one could."""
    faults = (finding for finding in check_virtual_camera() if finding.level == "fault")
    return next((f"{fault.text} {fault.cure}".strip() for fault in faults), "")
