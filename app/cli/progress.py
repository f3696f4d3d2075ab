"""Progress on long work."""

import sys
from collections.abc import Iterable, Iterator

COMPILING = "Compiling for this computer, on the first start only."


def with_progress[T](frames: Iterable[T], label: str, total: int | None) -> Iterator[T]:
    """A bar on a terminal, and nothing anywhere else."""
    if not sys.stderr.isatty():
        yield from frames
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn(label),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        refresh_per_second=4,
        transient=True,
    ) as bar:
        yield from bar.track(frames, total)
