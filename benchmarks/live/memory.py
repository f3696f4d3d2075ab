"""`downstage run`: the most memory that it holds, and how soon its first picture comes.

Run it twice: the first start ever compiles. Linux only.
"""

import os
import resource
import time
from pathlib import Path

from app.cli.run import run
from app.pipeline.broadcast import Broadcast, Shot
from benchmarks.live.harness import apart_from_the_user, arguments


def age_s() -> float:
    """Of this process, the interpreter's start included."""
    ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
    return time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")


def main() -> None:
    options = arguments(__doc__, seconds=15.0, record="")
    offer, first_s = Broadcast.offer, list[float]()

    def noting_the_first(self: Broadcast, shot: Shot) -> None:
        if shot.picture and not first_s:
            first_s.append(age_s())
        offer(self, shot)

    Broadcast.offer = noting_the_first  # type: ignore[method-assign]
    with apart_from_the_user():
        run(
            {
                "source": options.source,
                "size": options.size,
                "backend": "cpu",
                "microphone": "none",
            },
            options.seconds,
            Path(options.record) if options.record else None,
        )
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(f"first picture after {first_s[0]:.2f} s; at most {peak_mb:.0f} MB resident")


if __name__ == "__main__":
    main()
