"""Videos and folders of PNGs. What was at the path stays there until the new one is whole."""

import itertools
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2

from app.errors import UserError
from app.storage.windows import check_not_open, patiently
from gpu_kernels.backend import Array

# Takes an array that nobody changes afterwards, and its time from the start in seconds.
Write = Callable[[Array, float], None]

NUMBERED_PNGS = "[0-9]" * 6 + ".png"
WAITING = 4  # pictures that may wait for their encoder


@contextmanager
def png_folder(folder: Path, convert: int | None) -> Iterator[Write]:
    """`convert` is OpenCV's code from what is written to BGR."""
    names = (f"{number:06}.png" for number in itertools.count())

    def save(path: Path, pixels: Array) -> None:
        converted = pixels if convert is None else cv2.cvtColor(pixels, convert)
        path.write_bytes(cv2.imencode(".png", converted)[1].data)

    def check_earlier() -> None:
        for earlier in folder.glob(NUMBERED_PNGS):
            check_not_open(earlier)

    check_earlier()
    with drafts_in(folder, folder) as drafts:
        with encoders(WAITING) as submit:
            yield lambda pixels, _: submit(save, drafts / next(names), pixels)
        check_earlier()  # so that two renders never end up mixed
        # The end of a longer render goes, but no other picture that has a number for a name.
        for earlier in itertools.takewhile(Path.is_file, (folder / name for name in names)):
            patiently(earlier.unlink)
        for draft in drafts.iterdir():
            publish(draft, folder / draft.name)


@contextmanager
def drafts_in(folder: Path, target: Path) -> Iterator[Path]:
    """A scratch folder on the target's disk, so that moving out of it is instant."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".part", ".downstage-", folder) as drafts:
            yield Path(drafts)
    except OSError as error:
        raise UserError(f"Can't write {target}: {error.strerror}.") from None
    finally:
        if is_new:
            with suppress(OSError):  # it goes only if it is still empty
                folder.rmdir()


def publish(draft: Path, path: Path) -> None:
    """A finished draft is kept even if it can't take the old file's place."""
    try:
        patiently(lambda: draft.replace(path))
    except PermissionError:
        places = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
        kept = draft.rename(next(place for place in places if not place.exists()))
        raise UserError(
            f"Can't replace {path}, which another program may have open. The new one is {kept}."
        ) from None


@contextmanager
def encoders(threads: int) -> Iterator[Callable[..., None]]:
    """Runs calls beside the caller, who waits when too many do and hears of their errors."""
    running: deque[Future[None]] = deque()
    with ThreadPoolExecutor(threads, "encode") as pool:

        def submit(work: Callable[..., None], *arguments: object) -> None:
            running.append(pool.submit(work, *arguments))
            if len(running) > WAITING:
                running.popleft().result()

        yield submit
        for call in running:
            call.result()
