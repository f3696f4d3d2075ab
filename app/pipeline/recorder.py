"""The recording thread: encodes what the call is sent, and never makes the call wait."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf, prod
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from app.errors import UserError
from app.picture import Picture
from app.pipeline.controls import Controls
from app.pipeline.worker import UNTIL_WOKEN_S, Worker
from app.recording.microphone import Sound
from gpu_kernels.backend import Array

if TYPE_CHECKING:
    from app.recording.movie import Movie

# Beyond these, a slow disk or processor costs frames of the file.
MOST_WAITING, MOST_WAITING_PIXELS = 30, 30 * 1280 * 720
MOST_SOUNDS_WAITING = 3000
SHORTEST_CHAPTER_S = 1.0  # a slide that is only passed gets none
SHORTEST_FRAME_S = 0.001
# Then silence takes the sound's place. A sound server may hand over 2 s at a time.
USUAL_WAIT_S, LATEST_SOUND_S = 0.2, 3.0


class Image(NamedTuple):
    i420: Array
    time_s: float
    chapter: str


@dataclass
class Take:
    """One file. Its time stands still while it is paused."""

    path: Path
    fps: float = 30.0
    paused: bool = False
    ended: bool = False
    length_s: float = 0.0
    dropped: int = 0
    # By the session's clock: the file's start, had there been no pause, and the last resuming.
    span_s: tuple[float, float] | None = None
    pictures: deque[Image] = field(default_factory=deque)
    sounds: deque[Sound] = field(default_factory=lambda: deque(maxlen=MOST_SOUNDS_WAITING))


class Recorder(Worker):
    def __init__(self, controls: Controls, hearing: Callable[[], bool]) -> None:
        super().__init__("recording")
        self.take: Take | None = None  # the one that is being recorded, or paused
        self.saved: Path | None = None  # the last one that is finished
        self._controls, self._hearing, self._unfinished = controls, hearing, deque[Take]()
        self._movie: Movie | None = None
        self._lock = Lock()  # so that no picture joins a take that has ended
        self._chapter, self._coming = "", ("", inf)

    @property
    def running(self) -> bool:
        return bool((take := self.take) and not take.paused)

    def begin(self, path: Path | None) -> Path:
        from app.recording.movie import claim, new_name

        if take := self.take:
            raise UserError(f"{take.path} is being recorded. Stop that first.")
        self._unfinished.append(take := Take(claim(path or new_name())))
        self.take, self.problem, self._controls.recording = take, "", True
        return take.path

    def pause(self, paused: bool) -> None:
        if (take := self.take) is None:
            raise UserError("Nothing is being recorded. Start a recording first.")
        with self._lock:
            if take.paused and not paused:
                take.span_s = None
            take.paused = paused

    def end(self) -> None:
        with self._lock:
            take, self.take = self.take, None
            self._controls.recording, self._controls.recording_size = False, None
        if take:
            take.ended = True
        self.wake()

    def offer(self, picture: Picture, seen_s: float, fps: float, chapter: str) -> None:
        """`seen_s` is when the camera delivered it, which is what the voice goes with."""
        with self._lock:
            if (take := self.take) and not take.paused:
                self._add(take, picture, seen_s, fps, chapter)

    def hear(self, sound: Sound) -> None:
        take = self.take
        if take and not take.paused and (span_s := take.span_s) and sound.time_s >= span_s[1]:
            take.sounds.append(Sound(sound.samples, sound.time_s - span_s[0]))

    def step(self) -> float:
        if not self._unfinished:
            return UNTIL_WOKEN_S
        take = self._unfinished[0]
        try:
            ended = take.ended  # asked first, so that no picture comes after the answer
            while self._movie and take.sounds:
                self._movie.add_sound(take.sounds.popleft())
            if take.pictures:
                self._write(take, take.pictures.popleft())
            elif ended:
                self._finish()
            else:
                return UNTIL_WOKEN_S
        except Exception as error:
            self._fail(take, error)
        return 0.0

    def close(self) -> None:
        self.end()
        while self._unfinished:
            self.step()

    def _add(self, take: Take, picture: Picture, seen_s: float, fps: float, chapter: str) -> None:
        if take.span_s is None:
            start_s = take.length_s + 1 / fps if self._controls.recording_size else 0.0
            take.span_s, take.fps, time_s = (seen_s - start_s, seen_s), fps, start_s
        else:
            time_s = max(seen_s - take.span_s[0], take.length_s + SHORTEST_FRAME_S)
        take.length_s, self._controls.recording_size = time_s, picture.size
        if len(take.pictures) < min(MOST_WAITING, MOST_WAITING_PIXELS / prod(picture.size)):
            take.pictures.append(Image(picture.i420.copy(), time_s, chapter))
        else:
            take.dropped += 1
        self.wake()

    def _write(self, take: Take, image: Image) -> None:
        from app.recording.movie import Movie

        if first := self._movie is None:
            self._chapter, self._coming = "", ("", inf)
        movie = self._movie = self._movie or Movie(take.path, Picture(image.i420).size, take.fps)
        movie.add_picture(image.i420, image.time_s)
        movie.add_silence(image.time_s - (LATEST_SOUND_S if self._hearing() else USUAL_WAIT_S))
        if image.chapter != self._coming[0] or first:
            self._coming = image.chapter, image.time_s
        title, since_s = self._coming
        if title not in ("", self._chapter) and image.time_s - since_s >= SHORTEST_CHAPTER_S:
            opening = not self._chapter and since_s < SHORTEST_CHAPTER_S
            if not (self._chapter or opening):
                movie.chapters.add(0, "Start")
            movie.chapters.add(0 if opening else since_s, title)
            self._chapter = title

    def _finish(self) -> None:
        movie, self._movie, path = self._movie, None, self._unfinished[0].path
        if movie:
            movie.close()
            self.saved = path
        else:
            path.unlink(missing_ok=True)  # it never got a picture
        self._unfinished.popleft()

    def _fail(self, take: Take, error: Exception) -> None:
        if take is self.take:
            self.end()
        with suppress(Exception):
            if self._movie:
                self._movie.close()
        self._movie = None
        self._unfinished.popleft()
        if isinstance(error, OSError):
            error = UserError(
                f"The recording has stopped: {error.strerror}. {take.path} keeps what came "
                "before. Free some space, and record again."
            )
        self.report(error)
