import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from app.evaluation.score import Score
from app.evaluation.sheet import EXTRA, MISSED
from app.outputs.recorder import save_recording
from segmentation.methods import METHODS
from tests.methods.rig import need
from tests.pictures import read_picture, write_picture
from tests.segmentation.studio import Studio

pytestmark = pytest.mark.usefixtures("take")
OFFLINE = "--no-model", "--backend", "cpu"


@pytest.fixture
def take(tmp_path):
    """Four frames, of which the odd ones have truth."""
    studio, folder, truths = Studio((192, 108)), tmp_path / "take", []

    def frames():
        for frame in range(4):
            yield studio.film(studio.person(0.01 * frame))
            truths.append(np.uint8(255 * studio.truth))

    save_recording(frames(), 30, folder)
    save_recording([studio.film([]) for _ in range(3)], 30, folder / "room")
    (folder / "truth").mkdir()
    for number in 1, 3:
        write_picture(folder / "truth" / f"{number:06}.png", truths[number])
    return folder


def test_the_measures_are_the_papers():
    score = Score()  # 3 pixels rightly shown, 1 wrongly shown, 2 missed and 4 rightly hidden
    score.add(np.uint8([[255, 255, 204, 255, 0]]), np.uint8([[255, 255, 255, 0, 255]]))
    score.add(np.uint8([[0, 0, 0, 0, 0]]), np.uint8([[255, 0, 0, 0, 0]]))
    expected = {"precision": 3 / 4, "recall": 3 / 5, "f": 2 / 3, "pwc": 30, "fnr": 2 / 5}
    assert score.measures() == pytest.approx(expected | {"fpr": 1 / 5, "si": 1 / 2, "error": 320})


@settings(max_examples=50, derandomize=True, deadline=None)
@given(arrays(np.uint8, (2, 3, 4), elements=st.sampled_from([0, 100, 200, 255])))
def test_swapping_matte_and_truth_swaps_precision_and_recall(pair):
    one, other = Score(), Score()
    one.add(*pair)
    other.add(*pair[::-1])
    one, other = one.measures(), other.measures()
    assert (one["precision"], one["f"], one["error"]) == tuple(
        other[name] for name in ("recall", "f", "error")
    )


def test_it_scores_the_mattes_that_render_writes(downstage, take):
    method = "--method", "boucher", "--parameter", "stage=0"
    downstage("render", take, "--alpha", "mattes", "--room", take / "room", *method, *OFFLINE)
    off = [
        cv2.absdiff(read_picture(f"mattes/{path.name}", 0), read_picture(path, 0)).mean()
        for path in (take / "truth").iterdir()
    ]
    methods = "--method", "boucher:stage=0,zone=3", "--method", "boucher"
    status, output, _ = downstage("evaluate", take, "--scan", "--json", *methods, *OFFLINE)
    raw, fused = (report["recordings"]["take"]["error"] for report in json.loads(output).values())
    assert status == 0
    assert raw == pytest.approx(np.mean(off) / 0.255)
    assert fused < raw


def test_the_table_has_each_method_that_can_run(downstage):
    need("lgc")
    status, output, errors = downstage("evaluate", "take", "--scan", *OFFLINE)
    heading, *rows = (line.split() for line in output.splitlines())
    assert status == 0
    assert [row[0] for row in rows] == [name for name in METHODS if name not in ("ldp", "lgc")]
    assert all(float(row[heading.index("F")]) > 0.9 for row in rows)
    assert [line.split(". ")[0] for line in errors] == [
        f"{name} did not run on take" for name in ("ldp", "lgc")
    ]


def test_without_pymaxflow_the_other_methods_run(downstage, monkeypatch):
    monkeypatch.setattr("app.extras.has_graph_cut", lambda: False)
    status, output, errors = downstage("evaluate", "take", "--scan", *OFFLINE)
    ran = [line.split()[0] for line in output.splitlines()[1:]]
    assert (status, ran) == (0, ["fusion", "boucher", "gmm", "pbas", "range"])
    assert sum(".[graph-cut]" in line for line in errors) == 3
    status, _, (error,) = downstage("render", "take", "--method=temporal", "--alpha=a", *OFFLINE)
    assert status == 1 and "temporal needs PyMaxflow" in error


def test_the_sheet_shows_where_a_matte_is_wrong(downstage, take):
    path = str(take / "truth" / "000001.png")
    write_picture(path, np.roll(read_picture(path, 0), 30, 1))
    downstage("evaluate", take, "--scan", "--method", "range", "--sheet", "sheet.png", *OFFLINE)
    sheet = read_picture("sheet.png", cv2.IMREAD_COLOR_RGB)
    extra, missed = (np.argwhere((sheet == color).all(2))[:, 1] for color in (EXTRA, MISSED))
    assert min(len(extra), len(missed)) > 3000
    assert extra.mean() < missed.mean()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gone", "not a recording"),
        ("take/room", "no truth"),
        ("take --method magic", "choose one of fusion"),
        ("take --method gmm:zest=1", "has no parameter zest"),
        ("take --method boucher:stage=9", "from 0 to 3"),
        ("take --sheet sheet.doc", "name a .png"),
        ("take --sheet gone/sheet.png", "folder that exists"),
    ],
)
def test_a_mistake_gets_one_line(downstage, arguments, message):
    status, output, (error,) = downstage("evaluate", *arguments.split(), *OFFLINE)
    assert (status, output) == (1, "")
    assert message in error


def test_a_missing_room_or_a_misfit_truth_is_named(downstage, take):
    (take / "room").rename(take / "other")
    assert str(Path("take/room")) in downstage("evaluate", "take", "--scan", *OFFLINE)[2][0]
    write_picture(take / "truth" / "000001.png", np.zeros((20, 20), np.uint8))
    assert "000001.png is 20x20" in downstage("evaluate", "take", *OFFLINE)[2][0]
