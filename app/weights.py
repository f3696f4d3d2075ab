"""The networks' weights: finding, checking, downloading and loading them."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from app.errors import UserError
from app.stderr import hushed
from gpu_kernels.backend import Array
from segmentation.networks import Networks

ADDRESS = "https://storage.googleapis.com/mediapipe-assets/"
TIMEOUT_S = 3.0  # of silence, so that a network that swallows packets is given up on soon


@dataclass(frozen=True)
class Weights:
    name: str
    generation: int  # Google's version of the file
    sha256: str

    @property
    def url(self) -> str:
        return f"{ADDRESS}{self.name}?generation={self.generation}"

    def fault(self, folder: Path) -> str:
        """Nothing if the file is there and whole."""
        try:
            with (folder / self.name).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            return "missing" if isinstance(error, FileNotFoundError) else "unreadable"
        return "" if digest == self.sha256 else "damaged"


PERSON = Weights(
    "selfie_segmentation_landscape.tflite",
    1683332561312022,
    "a77d03f4659b9f6b6c1f5106947bf40e99d7655094b6527f214ea7d451106edd",
)
FACE = Weights(
    "face_detection_short_range.tflite",
    1677044301978921,
    "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
)
WEIGHTS = PERSON, FACE


def chosen_folder(models: Path | None) -> Path | None:
    """The user's own folder, if there is one. Nothing is ever downloaded then."""
    from_environment = os.environ.get("DOWNSTAGE_MODELS")
    return models or (Path(from_environment) if from_environment else None)


def cache_folder() -> Path:
    return user_cache_path("downstage", False) / "models"


def fetch_networks(models: Path | None) -> Networks:
    """Load the networks, downloading them on first use. It blocks, so call it on a thread."""
    folder = chosen_folder(models)
    return load_networks(folder or download(WEIGHTS, cache_folder()))


def download(wanted: tuple[Weights, ...], folder: Path) -> Path:
    for weights in wanted:
        if not weights.fault(folder):
            continue
        import pooch

        pooch.get_logger().setLevel(logging.ERROR)
        try:
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_S)
            pooch.retrieve(weights.url, weights.sha256, weights.name, folder, None, downloader)
        except (OSError, ValueError) as error:  # requests' errors are OSErrors; a wrong hash is not
            logging.getLogger(__name__).info("Could not download %s: %s", weights.url, error)
            raise UserError(
                "The person network is off: its weights could not be downloaded. Go online and "
                f"start again, or save {weights.url} in {folder}."
            ) from None
    return folder


def load_networks(folder: Path) -> Networks:
    for weights in WEIGHTS:
        if fault := weights.fault(folder):
            raise UserError(
                f"The person network is off: {folder / weights.name} is {fault}. "
                f"Get it from {weights.url}"
            )
    return Networks(LiteNetwork(folder / PERSON.name), LiteNetwork(folder / FACE.name))


class LiteNetwork:
    def __init__(self, path: Path) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        with hushed():  # LiteRT announces its delegate, and has no setting to stop it
            self._interpreter.allocate_tensors()
        (source,) = self._interpreter.get_input_details()
        self._input = source["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.input_shape = int(source["shape"][1]), int(source["shape"][2])

    def __call__(self, rgb: Array) -> list[Array]:
        self._interpreter.set_tensor(self._input, rgb[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]
