"""What the offline commands share: the frames they read and the processor they start from."""

import sys
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from numba.core import event

from app.backends import choose_backend
from app.cli.progress import COMPILING
from app.errors import UserError
from app.networks import fetch_light, weights
from app.networks.devices import open_gpu
from app.networks.rvm import Rvm
from app.picture import Picture
from app.pipeline.processor import Processor
from app.pipeline.room import recorded_scan
from app.settings import Settings
from app.sources.orientation import Orientation
from app.stderr import say
from gpu_kernels.backend import Backend, BackendError
from segmentation.frame import Frame
from segmentation.matte import Cue, Matte
from segmentation.person.networks import BEST_PIXELS, FINEST_PIXELS, Networks

SCAN_SET_ASIDE = "The room scan does not fit this room, and is set aside until it does."


class CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the progress bar stands still."""

    said = False

    def on_start(self, _: object) -> None:
        if not self.said and sys.stderr.isatty():
            self.said = True
            say(COMPILING)

    def on_end(self, _: object) -> None:
        return


event.register("numba:compile", CompileNotice())


class Job:
    """Takes frames through a new processor, and says once whatever is amiss."""

    def __init__(self, settings: Settings, size: tuple[int, int]) -> None:
        self.settings, self.said = settings, {""}
        output_size = settings.size or Orientation(int(settings.rotate)).size(size)
        self.processor = Processor(backend_for(settings), output_size, live=False)
        try:
            self._prepare(size)
        except BaseException:
            self.close()
            raise

    def process(self, frame: Frame) -> tuple[Picture, Matte]:
        return self._noted(*self.processor.process(frame, self.settings))

    def process_all(self, frames: Iterable[Frame]) -> Generator[tuple[Frame, Picture, Matte]]:
        """The same pictures, with the network a frame ahead on a thread of its own."""
        with ThreadPoolExecutor(1, "network") as network:
            begun = (network.submit(self.processor.detect, one, self.settings) for one in frames)
            coming = next(begun, None)
            while coming:
                current, coming = coming, next(begun, None)
                detected = current.result()
                yield detected.frame, *self._noted(*self.processor.finish(detected, self.settings))

    def _noted(self, picture: Picture, matte: Matte) -> tuple[Picture, Matte]:
        stage = self.processor.stage
        is_aside = self.settings.room is not None and Cue.SCAN not in matte.cues
        for problem in matte.lacking, stage.problem, SCAN_SET_ASIDE * is_aside:
            if problem not in self.said:
                self.said.add(problem)
                say(problem)
        if stage.page_turn and stage.slides:
            page = min(max(self.settings.page + stage.page_turn, 1), stage.slides.count)
            self.settings = self.settings.changed(page=page)
        return picture, matte

    def close(self) -> None:
        self.processor.close()

    def _prepare(self, size: tuple[int, int]) -> None:
        self.processor.stage.backdrop(self.settings)  # loads it, or says why it can't
        self.processor.use_scan(scan_for(self.settings, size))


def backend_for(settings: Settings) -> Backend:
    try:
        return choose_backend(settings.backend)
    except BackendError as error:
        raise UserError(str(error)) from None


def scan_for(settings: Settings, size: tuple[int, int]) -> list[Frame]:
    scan = recorded_scan(settings.room, settings) if settings.room else []
    if scan and (scanned := scan[0].size) != size:
        raise UserError(
            f"The scan {settings.room} is {scanned[0]}x{scanned[1]}, but the source "
            f"is {size[0]}x{size[1]}. Record both with the same camera."
        )
    return scan


def networks_for(settings: Settings, threads: int = 1) -> Networks | None:
    """Only a quality or a device that was asked for by name is worth ending the command for."""
    networks = None
    try:
        networks = fetch_light(settings.models) if settings.model else None
        if networks and settings.quality != "light":
            pixels = FINEST_PIXELS if settings.quality == "finest" else BEST_PIXELS
            model = weights.fetch(weights.RVM, settings.models)
            matting = open_gpu(model, settings.network_device) or Rvm(model, threads)
            networks = replace(networks, matting=matting, matting_pixels=pixels)
    except UserError as error:
        if settings.quality in ("best", "finest") or settings.network_device == "gpu":
            raise
        say(str(error))
    return networks
