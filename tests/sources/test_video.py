import av
import numpy as np
import pytest

from app.errors import UserError
from app.settings import Settings
from app.sources import open_source
from tests.pictures import write_picture
from tests.sources.recordings import write_video
from tests.web_server import serving

RED_TOP_LEFT = np.zeros((48, 64, 3), np.uint8)
RED_TOP_LEFT[:24, :32, 0] = 220


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_a_phone_s_video_is_upright(tmp_path, degrees):
    path = write_video(tmp_path / "clip é.MP4", [RED_TOP_LEFT] * 4, degrees=degrees)
    source, upright = open_source(str(path), Settings()), np.rot90(RED_TOP_LEFT, degrees // 90)
    assert (source.size, source.fps, source.count) == (upright.shape[1::-1], 10, 4)
    for _ in range(2):
        frames = list(source.frames())
        assert [frame.time_s for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.3])
        assert np.abs(frames[3].color - upright.astype(int)).mean() < 3
        assert frames[3].color.flags.c_contiguous


def test_what_is_no_video_is_named(tmp_path):
    whole = write_video(tmp_path / "whole.mp4", [RED_TOP_LEFT] * 4).read_bytes()
    for content in b"", b"words", whole[: len(whole) // 2]:
        (tmp_path / "bad.mp4").write_bytes(content)
        with pytest.raises(UserError, match=r"bad\.mp4 is damaged or is no video"):
            open_source(str(tmp_path / "bad.mp4"), Settings())


def test_a_video_beyond_the_limit_is_refused(tmp_path):
    path = write_video(tmp_path / "wide.mp4", [np.zeros((16, 4112, 3), np.uint8)])
    with pytest.raises(UserError, match="4112x16"):
        open_source(str(path), Settings())


def test_a_vast_picture_is_refused_without_being_decoded(tmp_path):
    write_picture(tmp_path / "vast.png", np.zeros((9000, 9000), np.uint8))
    with pytest.raises(UserError, match="far too large"):
        open_source(str(tmp_path / "vast.png"), Settings())


@pytest.mark.parametrize(
    ("matrix", "levels", "red"), [(1, 1, (63, 102, 240)), (6, 2, (76, 85, 255))], ids=["HD", "full"]
)
def test_a_video_s_own_matrix_and_range_are_used(tmp_path, matrix, levels, red):
    i420 = np.repeat(np.uint8(red), (64 * 48, 32 * 24, 32 * 24)).reshape(72, 64)
    with av.open(str(tmp_path / "red.mp4"), "w") as container:
        stream = container.add_stream("libx264", 30, {"crf": "1"}, width=64, height=48)
        stream.cctx.colorspace, stream.codec_context.color_range = matrix, levels
        container.mux(stream.encode(av.VideoFrame.from_ndarray(i420, "yuv420p")) + stream.encode())
    frame = next(open_source(str(tmp_path / "red.mp4"), Settings()).frames())
    assert np.abs(frame.color - np.array([255, 0, 0])).max() <= 2


def test_a_playlist_fetches_nothing(tmp_path):
    with serving(tmp_path) as server:
        lines = "#EXTM3U", "#EXT-X-TARGETDURATION:1", "#EXTINF:1,", f"{server.address}a.ts"
        (tmp_path / "list.m3u8").write_text("\n".join([*lines, "#EXT-X-ENDLIST"]))
        with pytest.raises(UserError):
            open_source(str(tmp_path / "list.m3u8"), Settings())
    assert server.asked == []
