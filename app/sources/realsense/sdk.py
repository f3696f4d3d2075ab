"""The RealSense SDK, which not every system has, and its errors in users' words."""

import sys
from functools import cache
from typing import Any

from app import cures
from app.errors import UserError


@cache
def sdk() -> Any:
    try:
        import pyrealsense2
    except ModuleNotFoundError:
        raise UserError(
            "The RealSense SDK has no build for this system. Use the camera as a webcam."
        ) from None
    except ImportError as error:
        cure = cures.install("libusb") if sys.platform == "linux" else "Reinstall Downstage."
        raise UserError(f"The RealSense SDK does not load ({error}). {cure}") from None
    pyrealsense2.log_to_console(pyrealsense2.log_severity.none)
    return pyrealsense2


@cache
def context() -> Any:
    return sdk().context()


def context_without_cameras() -> Any:
    """For files, which must open where the system can't list cameras."""
    return sdk().context({"device-mask": int(sdk().product_line.sw_only)})


def explained(error: RuntimeError, name: str) -> UserError:
    reason = " ".join(str(error).split())
    if any(words in reason.lower() for words in ("permission denied", "power state", "access")):
        return UserError(f"You may not use {name}. {cures.allow_realsense()}")
    if any(words in reason.lower() for words in ("busy", "already", "is streaming", "resources")):
        return UserError(cures.busy(name))
    return UserError(f"{name} failed ({reason}). Unplug it and plug it in again.")
