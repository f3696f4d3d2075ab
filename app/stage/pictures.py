"""Picture files as people save them -> upright sRGB."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from app.errors import UserError
from app.stage.files import reading
from app.stage.geometry import Size, fitted
from app.stage.still import PLAIN, Rgb
from gpu_kernels.backend import Array

LARGEST_PIXELS = 120_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "HEIF", "AVIF", "BMP", "TIFF")
WHITE: Rgb = (255, 255, 255)

register_heif_opener()
Image.MAX_IMAGE_PIXELS = LARGEST_PIXELS  # Pillow warns beyond it, and raises at twice as many
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """Only the header is read before the size is checked."""
    with reading(path, "a picture", "Save it again as JPEG or PNG."):
        try:
            with Image.open(path, formats=FORMATS) as image:
                if image.width * image.height > LARGEST_PIXELS:
                    raise Image.DecompressionBombError
                yield image
        except Image.DecompressionBombError:
            limit = LARGEST_PIXELS // 1_000_000
            raise UserError(f"{path} has over {limit} megapixels. Save a smaller copy.") from None


def is_animated(image: Image.Image) -> bool:
    """The further frames of a JPEG, HEIC or TIFF are other views or pages, not motion."""
    return image.format in ("GIF", "WEBP", "PNG") and getattr(image, "is_animated", False)


def filling(image: Image.Image, size: Size) -> Array:
    """Cropped to fill `size`."""
    return _srgb(ImageOps.fit(_upright(image, size), size, Image.Resampling.LANCZOS), PLAIN)


def whole(image: Image.Image, room: Size) -> Array:
    """As large as `room` allows, on white paper."""
    upright = _upright(image, room)
    return _srgb(upright.resize(fitted(upright.size, room), Image.Resampling.LANCZOS), WHITE)


def transparent(image: Image.Image, room: Size) -> Array:
    """RGBA, as large as `room` allows."""
    upright = _upright(image, room)
    small = upright.resize(fitted(upright.size, room), Image.Resampling.LANCZOS)
    return np.dstack([_srgb(small, None), np.asarray(small.convert("RGBA"))[..., 3]])


def _upright(image: Image.Image, size: Size) -> Image.Image:
    """In a mode that can be resampled."""
    image.draft(None, (max(size), max(size)))  # a JPEG then decodes at a fraction of its size
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # deep grey, which `convert` would clip
        levels = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
        white = 65535 if image.mode.startswith("I;") else _white(float(levels.max()))
        return Image.fromarray((levels * (255 / white)).round().clip(0, 255).astype(np.uint8))
    if image.mode in ("P", "PA", "1") or "transparency" in image.info:
        return image.convert("RGBA")
    return image


def _white(peak: float) -> float:
    """Floats and 32-bit integers have no fixed range, so it is the usual one that they fill."""
    return next((white for white in (1, 255, 65535) if white / 16 < peak <= white), max(peak, 1))


def _srgb(image: Image.Image, behind: Rgb | None) -> Array:
    alpha = image.getchannel("A") if "A" in image.mode and image.mode != "LAB" else None
    rgb = image.convert("RGB")
    if profile := image.info.get("icc_profile"):
        source = image if image.mode in ("CMYK", "L") else rgb
        # Viewers ignore a damaged or mismatched profile too.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            rgb = (
                ImageCms.profileToProfile(source, io.BytesIO(profile), srgb, outputMode="RGB")
                or rgb
            )
    if alpha and behind:
        rgb = Image.composite(rgb, Image.new("RGB", rgb.size, behind), alpha)
    return np.array(rgb)
