"""How long until --help, and until the speaker first shows: `python benchmarks/startup.py`."""

import os
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

RUNS = 3
FIRST_PICTURE = """
from threading import Event
from app.pipeline.session import Session
from app.settings import Settings

with Session(Settings(source="demo")) as session:
    session.watch(lambda picture: None)
    while not (session.stage and not session.stage.speaker_box.empty):
        Event().wait(0.01)
    print(flush=True)
"""


def seconds_to_first_line(arguments: list[str], environment: dict[str, str]) -> float:
    start_s = perf_counter()
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True) as process:
        process.stdout.readline()
        elapsed_s = perf_counter() - start_s
        process.communicate()
    if process.returncode:
        raise SystemExit(process.returncode)
    return elapsed_s


def main() -> None:
    with TemporaryDirectory() as caches:
        # As in an installation, Python keeps its bytecode; the first run fills both caches.
        environment = os.environ | {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": f"{caches}/python",
            "NUMBA_CACHE_DIR": f"{caches}/kernels",
        }
        commands = {"--help": ["-m", "app", "--help"], "first picture": ["-c", FIRST_PICTURE]}
        for name, arguments in commands.items():
            first_s, *warm_s = (
                seconds_to_first_line(arguments, environment) for _ in range(1 + RUNS)
            )
            print(f"{name:<14} first start {first_s:6.2f} s, warm {median(warm_s):5.2f} s")


if __name__ == "__main__":
    main()
