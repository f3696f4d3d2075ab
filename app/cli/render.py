"""`downstage render`."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path

import cv2

from app.cli.offline import Job, networks_for
from app.cli.progress import with_progress
from app.errors import UserError
from app.outputs.files import NUMBERED_PNGS, Write, png_folder
from app.outputs.video import video_file
from app.picture import Picture
from app.settings import Settings
from app.sources import open_source
from app.sources.clip import Clip
from app.sources.source import Source
from app.stderr import say
from app.storage.windows import check_name
from gpu_kernels.backend import Array
from segmentation.matte import Matte

STREAMS = "color", "depth", "right", "truth"  # a recording's folders of pictures

# Copies what one output needs out of memory that the processor will use again.
Take = Callable[[Picture, Matte], Array]


def render(
    settings: Settings, output: Path | None, alpha: Path | None, seconds: float | None
) -> None:
    _check_targets([path for path in (output, alpha) if path], settings)
    with ExitStack() as stack:
        source = stack.enter_context(closing(open_source(str(settings.source), settings)))
        job = stack.enter_context(closing(Job(settings, source.size)))
        if (slides := job.processor.stage.slides) and slides.notice:
            say(slides.notice)
        outputs = [
            opener(stack, path, job, source)
            for path, opener in ((output, _open_result), (alpha, _open_alpha))
            if path
        ]
        job.processor.segmenter.networks = networks_for(settings, os.process_cpu_count() or 1)
        clip = Clip(source, seconds)
        frames = stack.enter_context(closing(clip.frames_read_ahead()))
        processed = stack.enter_context(closing(job.process_all(frames)))

        def results() -> Iterator[tuple[float, list[Array]]]:
            for frame, picture, matte in with_progress(processed, "Rendering", clip.count):
                yield frame.time_s, [take(picture, matte) for take, _ in outputs]

        for time_s, taken in retimed(results(), source.fps, settings.fps):
            for (_, write), pixels in zip(outputs, taken, strict=True):
                write(pixels, time_s)
        if source.notice:
            say(source.notice)


def retimed[T](
    timed: Iterable[tuple[float, T]], source_fps: float, fps: float | None
) -> Iterator[tuple[float, T]]:
    """Count time from 0. At another rate, each tick shows the latest frame."""
    start_s, last_s, tick, shown = None, -1.0, 0, list[T]()
    slack_s = 0.25 / max(source_fps, fps or 0)  # a camera's clock jitters
    for time_s, item in timed:
        start_s = time_s if start_s is None else start_s
        last_s = max(time_s - start_s, last_s + 1e-3)  # a video's times must rise
        if not fps:
            yield last_s, item
            continue
        while shown and tick / fps < last_s - slack_s:
            yield tick / fps, shown[0]
            tick += 1
        shown = [item]
    while fps and shown and tick / fps < last_s + 1 / source_fps - slack_s:
        yield tick / fps, shown[0]
        tick += 1


def _open_result(stack: ExitStack, path: Path, job: Job, source: Source) -> tuple[Take, Write]:
    is_video = _is_file(path)
    writer = _video(path, job, source) if is_video else png_folder(path, cv2.COLOR_YUV2BGR_I420)
    return lambda picture, _: picture.i420.copy(), stack.enter_context(writer)


def _open_alpha(stack: ExitStack, path: Path, job: Job, source: Source) -> tuple[Take, Write]:
    processor = job.processor

    def matte_alone(_: Picture, matte: Matte) -> Array:
        return processor.orientation.with_bars(
            processor.backend.download(matte.alpha)[0], source.size
        )

    if not _is_file(path):
        return matte_alone, stack.enter_context(png_folder(path, None))
    writer = _video(path, job, source, alpha=True)
    return lambda _, matte: processor.stage.cutout(matte), stack.enter_context(writer)


def _video(
    path: Path, job: Job, source: Source, alpha: bool = False
) -> AbstractContextManager[Write]:
    size, fps = job.processor.stage.size, job.settings.fps or source.fps
    return video_file(path, size, fps, alpha, source.sound)


def _is_file(path: Path) -> bool:
    """take-1.5 is a folder's name, and talk.avi is a file's."""
    return path.is_file() or (path.suffix[1:2].isalpha() and not path.is_dir())


def _check_targets(targets: list[Path], settings: Settings) -> None:
    if not targets:
        raise UserError("Say where to write: --output FILE.mp4, --output DIR or --alpha DIR.")
    for target in targets:
        check_name(target)
    if len({target.resolve() for target in targets}) < len(targets):
        raise UserError("--output and --alpha name the same place. Give each its own.")
    given = settings.source, settings.background, settings.slides, settings.room
    signs = settings.logo, settings.away_picture
    inputs = [Path(path) for path in (*given, *signs) if path and Path(path).exists()]
    for target in filter(Path.exists, targets):
        if not (target.is_file() or target.is_dir()):
            raise UserError(f"Can't write {target}. Name a video file or a folder.")
        replaced = [target, *(target.glob(NUMBERED_PNGS) if target.is_dir() else ())]
        in_use = {path.resolve() for path in inputs} | {
            (folder / stream).resolve() for folder in inputs for stream in STREAMS
        }
        place = target.resolve()
        recorded = place.name in STREAMS and (place.parent / "camera.json").exists()
        if recorded or any(path.resolve() in in_use for path in replaced):
            raise UserError(f"Writing to {target} would overwrite an input. Choose another place.")
