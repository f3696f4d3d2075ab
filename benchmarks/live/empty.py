"""What a call costs while nobody is there, with no window. The source must be an empty room."""

import time

from app.pipeline.session import Session
from app.settings import Settings
from benchmarks.live.harness import (
    apart_from_the_user,
    arguments,
    clip,
    next_tick,
    play_from_memory,
    thread_seconds,
)

SETTLE_S = 15.0  # the network looks more often at first


def main() -> None:
    options = arguments(__doc__, seconds=20.0)
    play_from_memory(clip(options.source, options.size, 30), next_tick)
    settings = Settings(source="replay", backend="cpu", network_device="cpu")
    with apart_from_the_user(), Session(settings) as session:
        session.go_on_air()
        time.sleep(SETTLE_S)
        before_s, threads_s = time.process_time(), thread_seconds()
        time.sleep(options.seconds)
        load = (time.process_time() - before_s) / options.seconds
        threads = (thread_seconds() - threads_s).most_common(4)
    parts = ", ".join(f"{name} {used_s / options.seconds:.1%}" for name, used_s in threads)
    print(f"{load:.1%} of a core ({parts})")


if __name__ == "__main__":
    main()
