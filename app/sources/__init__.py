"""Cameras, recordings and the demo. Each delivers Frames."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from app.errors import UserError
from app.settings import Settings
from app.sources.source import Camera, Source

# The first row that takes the spec wins, and only then is its class imported.
SOURCES: dict[str, Callable[[str, Settings], bool]] = {
    "demo:Demo": lambda spec, _: spec == "demo",
    "realsense.camera:RealSense": lambda spec, _: spec.partition(":")[0] == "realsense",
    "webcam:Webcam": lambda spec, _: spec.startswith(("webcam:", "/dev/")) or spec == "webcam",
    "recording:Recording": lambda spec, _: Path(spec).is_dir(),
    "realsense.file:RealSenseFile": lambda spec, _: Path(spec).suffix.lower() in (".bag", ".db3"),
    "video:Video": lambda spec, _: Path(spec).is_file(),
}


def open_source(spec: str, settings: Settings) -> Source:
    """`spec` is demo, a camera from list_cameras, a recording folder or a file."""
    for location, takes in SOURCES.items():
        if takes(spec, settings):
            source: Source = resolve_name(f"{__name__}.{location}")(spec, settings)
            if settings.calibration and spec != "demo":
                from app.sources.stereo import as_stereo

                return as_stereo(source, settings.calibration)
            return source
    cameras = list_cameras()
    for camera in cameras:
        if spec == "camera" or spec.casefold() == camera.name.casefold():
            return open_source(camera.spec, settings)
    if spec == "camera":
        raise UserError("No camera was found. Plug one in, or run `downstage doctor`.")
    choice = ", ".join(["demo", *(camera.name for camera in cameras)])
    raise UserError(f"There is no file, folder or camera called {spec}. At hand: {choice}.")


def is_camera(spec: str) -> bool:
    """Such a source is worth waiting for."""
    return spec.partition(":")[0] in ("camera", "realsense", "webcam") or spec.startswith("/dev/")


def list_cameras() -> list[Camera]:
    """RealSenses, then the other webcams. It takes about 0.1 s."""
    from app.sources import webcam
    from app.sources.realsense import camera as realsense

    depth_cameras = realsense.cameras()
    # Where the SDK can't see a RealSense, as on macOS, its colour camera still serves.
    return depth_cameras + [
        camera for camera in webcam.cameras() if not (depth_cameras and "RealSense" in camera.name)
    ]
