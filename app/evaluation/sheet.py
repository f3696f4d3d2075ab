"""Error maps, and a contact sheet of them."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gpu_kernels.backend import Array

TILE = 384, 216
CAPTION_PX, GAP_PX = 40, 6
EXTRA, MISSED, PAPER, INK = (255, 64, 48), (48, 144, 255), (20, 20, 24), (235, 235, 235)
LEGEND = "Each method's worst frame. Red: room that is shown. Blue: speaker that is hidden."

Cell = tuple[str, Array | None]  # a caption of two lines, and a map


def error_map(color: Array, alpha: Array, truth: Array) -> Array:
    """The frame in dim grey, and in colour where alpha is wrong. It fits a tile."""
    scale = min(TILE[0] / truth.shape[1], TILE[1] / truth.shape[0])
    size = max(round(scale * truth.shape[1]), 1), max(round(scale * truth.shape[0]), 1)
    planes = cv2.cvtColor(color, cv2.COLOR_RGB2GRAY), cv2.subtract(alpha, truth)
    grey, extra, missed = (
        cv2.resize(plane, size, interpolation=cv2.INTER_AREA)[..., None] / 255
        for plane in (*planes, cv2.subtract(truth, alpha))
    )
    picture: Array = 120 * grey * (1 - extra - missed) + extra * EXTRA + missed * MISSED
    return picture.clip(0, 255).astype(np.uint8)


def contact_sheet(rows: list[list[Cell]]) -> Image.Image:
    across, down = TILE[0] + GAP_PX, TILE[1] + CAPTION_PX + GAP_PX
    size = GAP_PX + max(len(rows[0]), 2) * across, len(rows) * down + CAPTION_PX
    sheet, font = Image.new("RGB", size, PAPER), ImageFont.load_default(14)
    pen = ImageDraw.Draw(sheet)
    pen.text((GAP_PX, 10), LEGEND, INK, font)
    for row, cells in enumerate(rows):
        for column, (caption, picture) in enumerate(cells):
            left, top = GAP_PX + column * across, CAPTION_PX + row * down
            if picture is not None:
                sheet.paste(Image.fromarray(picture), (left, top + CAPTION_PX))
            # It covers the end of a long name before it.
            pen.rectangle((left, top, sheet.width, top + CAPTION_PX - 1), PAPER)
            pen.text((left, top + 2), caption, INK, font)
    return sheet
