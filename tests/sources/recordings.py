"""Small recordings and videos for tests."""

import json

import av
import cv2
import numpy as np

CAMERA = {"fps": 10, "depth_units": 0.001, "fx": 50, "fy": 51, "cx": 31.5, "cy": 23.5}


def write_recording(folder, numbers=range(3), size=(64, 48), streams=("color", "depth"), **camera):
    """Frame n is the colour (n, 100, 200), 1000 + n steps away."""
    for stream in streams:
        (folder / stream).mkdir(parents=True)
        for number in numbers:
            depth = np.full(size[::-1], 1000 + number, np.uint16)
            bgr = np.full((*size[::-1], 3), (200, 100, number), np.uint8)
            pixels = depth if stream == "depth" else bgr
            (folder / stream / f"{number:06}.png").write_bytes(cv2.imencode(".png", pixels)[1])
    (folder / "camera.json").write_text(json.dumps(CAMERA | camera))
    return folder


def write_video(path, pictures, fps=10, degrees=0, sound=None, mirrored=False):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"crf": "4"})
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        if degrees or mirrored:
            stream.set_display_rotation(degrees, hflip=mirrored)
        if sound is not None:
            audio = container.add_stream("aac", 44_100, layout="mono")
            samples = av.AudioFrame.from_ndarray(np.float32(sound)[None], "flt", "mono")
            samples.rate, samples.pts = 44_100, 0
            container.mux(audio.encode(samples) + audio.encode())
        for rgb in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())
    return path
