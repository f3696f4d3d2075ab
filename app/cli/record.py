"""`downstage record`."""

from contextlib import closing, suppress
from pathlib import Path

from app.cli.progress import with_progress
from app.outputs.recorder import save_recording
from app.settings import Settings
from app.sources import open_source
from app.sources.clip import Clip
from app.stderr import say

A_DAY_S = 86_400


def record(settings: Settings, folder: Path, seconds: float | None) -> None:
    with closing(open_source(settings.source or "camera", settings)) as source:
        source.aligned = True
        if source.notice:
            say(source.notice)
        until_stopped = source.live and not seconds
        if until_stopped:
            say(f"Recording {source.name}. Press Ctrl+C to stop.")
        clip = Clip(source, A_DAY_S if until_stopped else seconds)
        frames = with_progress(clip.frames(), "Recording", None if until_stopped else clip.count)
        with suppress(KeyboardInterrupt):
            save_recording(frames, source.fps, folder)
    print(f"Saved {len(list(folder.glob('color/*.jpg')))} frames in {folder}.")
