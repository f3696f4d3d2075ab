"""The rotating log. It holds text alone."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from app.storage.files import make_private, state_folder

FILE_BYTES, OLDER_FILES = 500_000, 2


def log_path() -> Path:
    return state_folder() / "downstage.log"


def start_log() -> None:
    with suppress(OSError):  # a read-only home is no reason to miss a call
        make_private(state_folder())
        handler = RotatingFileHandler(log_path(), "a", FILE_BYTES, OLDER_FILES, "utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        logging.getLogger().addHandler(handler)
        for package in ("app", "segmentation", "gpu_kernels"):
            logging.getLogger(package).setLevel(logging.INFO)
