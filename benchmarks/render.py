"""Is `render` bound by decoding and encoding? `python benchmarks/render.py RECORDING`."""

import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from app.cli.bench import Bench
from app.cli.render import render
from app.outputs.video import video_file
from app.picture import Picture
from app.settings import Settings
from app.sources import open_source
from app.sources.clip import Clip


def main(spec: str) -> None:
    settings, took_s = Settings(source=spec), {}
    bench = Bench(settings, None)
    pictures = [Picture(picture.i420.copy()) for picture in bench.pictures()]
    took_s["processing alone"] = bench.report()["mean_ms"] * len(pictures) / 1000
    with TemporaryDirectory() as folder, closing(open_source(spec, settings)) as source:
        start_s = perf_counter()
        for _ in Clip(source, None).frames():
            pass
        took_s["decoding alone"], start_s = perf_counter() - start_s, perf_counter()
        with video_file(Path(folder, "a.mp4"), pictures[0].size, source.fps, False, None) as write:
            for number, picture in enumerate(pictures):
                write(picture.i420, number / source.fps)
        took_s["H.264 alone"] = perf_counter() - start_s
        for name, output, alpha in (
            ("render to MP4", Path(folder, "b.mp4"), None),
            ("render to PNGs", Path(folder, "pictures"), None),
            ("render mattes", None, Path(folder, "mattes")),
        ):
            start_s = perf_counter()
            render(settings, output, alpha, None)
            took_s[name] = perf_counter() - start_s
    for name, total_s in took_s.items():
        print(f"{name:<18}{1000 * total_s / len(pictures):7.2f} ms a frame")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "demo")
