import json

import pytest

from app.errors import UserError
from app.sources.calibration import read_calibration

MATRIX, IDENTITY = [500, 0, 320, 0, 500, 240, 0, 0, 1], [1, 0, 0, 0, 1, 0, 0, 0, 1]
PAIR = {"M1": MATRIX, "M2": MATRIX, "D1": [0] * 5, "D2": [0] * 5, "R": IDENTITY, "T": [-60, 0, 0]}


def test_a_size_in_quotes_is_read_or_refused_but_never_ignored(tmp_path):
    path = tmp_path / "pair.json"
    path.write_text(json.dumps(PAIR | {"image_width": "640", "image_height": "480", "by": "me"}))
    assert read_calibration(path).size == (640, 480)
    path.write_text(json.dumps(PAIR | {"image_width": "wide", "image_height": "high"}))
    with pytest.raises(UserError, match="image_width"):
        read_calibration(path)
