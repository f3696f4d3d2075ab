"""The networks' weights: finding, checking and downloading them."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from app.errors import UserError

GOOGLE = "https://storage.googleapis.com/mediapipe-assets/"
TIMEOUT_S = 3.0  # of silence, so that a network that swallows packets is given up on soon


@dataclass(frozen=True)
class Weights:
    url: str
    sha256: str
    without: str  # what the user loses while they are missing

    @property
    def name(self) -> str:
        return self.url.partition("?")[0].rpartition("/")[2]

    def fault(self, folder: Path) -> str:
        """Nothing if the file is there and whole."""
        try:
            with (folder / self.name).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            return "missing" if isinstance(error, FileNotFoundError) else "unreadable"
        return "" if digest == self.sha256 else "damaged"


SELFIE = Weights(
    f"{GOOGLE}selfie_segmentation_landscape.tflite?generation=1683332561312022",
    "a77d03f4659b9f6b6c1f5106947bf40e99d7655094b6527f214ea7d451106edd",
    "The person network is off",
)
FACE = Weights(
    f"{GOOGLE}face_detection_short_range.tflite?generation=1677044301978921",
    "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    SELFIE.without,
)
PORTRAIT = Weights(
    f"{GOOGLE}selfie_segmentation.tflite?generation=1683332563830600",
    "9ee168ec7c8f2a16c56fe8e1cfbc514974cbbb7e434051b455635f1bd1462f5c",
    SELFIE.without,
)
RVM = Weights(
    "https://github.com/PeterL1n/RobustVideoMatting/releases/download/v1.0.0/"
    "rvm_mobilenetv3_fp32.onnx",
    "88d4531297118f595bf2fd60f6f566aec2e559393802d1f436c380f0cbbd2828",
    "The best quality is off",
)
WEIGHTS = SELFIE, FACE, PORTRAIT, RVM


def chosen_folder(models: Path | None) -> Path | None:
    """The user's own folder, if there is one. Nothing is ever downloaded then."""
    from_environment = os.environ.get("DOWNSTAGE_MODELS")
    return models or (Path(from_environment) if from_environment else None)


def cache_folder() -> Path:
    return user_cache_path("downstage", False) / "models"


def fetch(weights: Weights, models: Path | None) -> bytes:
    """From the user's folder, or else from the cache, into which they are downloaded once."""
    own = chosen_folder(models)
    folder = own or cache_folder()
    if fault := weights.fault(folder):
        if own:
            path = folder / weights.name
            raise UserError(f"{weights.without}: {path} is {fault}. Get it from {weights.url}")
        _download(weights, folder)
    return (folder / weights.name).read_bytes()


def _download(weights: Weights, folder: Path) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    try:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_S)
        pooch.retrieve(weights.url, weights.sha256, weights.name, folder, None, downloader)
    except (OSError, ValueError) as error:  # requests' errors are OSErrors; a wrong hash is not
        logging.getLogger(__name__).info("Could not download %s: %s", weights.url, error)
        raise UserError(
            f"{weights.without}: its weights could not be downloaded. Go online and start again, "
            f"or save {weights.url} in {folder}."
        ) from None
