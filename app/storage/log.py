"""The rotating log. It holds text alone."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from app.storage.files import make_private, state_folder

FILE_BYTES, OLDER_FILES = 500_000, 2


class SharedLog(RotatingFileHandler):
    """Open only while it writes: Windows can't rotate a file that another instance holds open."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        self.close()


def log_path() -> Path:
    return state_folder() / "downstage.log"


def start_log() -> None:
    with suppress(OSError):  # a read-only home is no reason to miss a call
        make_private(state_folder())
        handler = SharedLog(log_path(), "a", FILE_BYTES, OLDER_FILES, "utf-8")
        handler.close()
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        logging.getLogger().addHandler(handler)
        for package in ("app", "segmentation", "gpu_kernels"):
            logging.getLogger(package).setLevel(logging.INFO)
