import struct
import subprocess
import sys
import threading
import zlib

import av
import numpy as np
import pytest
from PIL import Image, ImageCms

from app.errors import UserError
from app.stage import backgrounds, pictures
from app.stage.still import PLAIN
from tests.stage.rig import BLUE, GREEN, RED, SPEAKER, WHITE, box_of, near, wait_for


def quarters(size=(160, 90)):
    image = Image.new("RGB", (2, 2))
    image.putdata([RED, GREEN, BLUE, WHITE])
    return image.resize(size, Image.Resampling.NEAREST)


def corners(rgb):
    return rgb[[20, 20, -20, -20], [20, -20, 20, -20]]


def save_plain(path, color):
    Image.new("RGB", (64, 36), color).save(path)
    return str(path)


def write_video(path, images, fps, rotation=0, matrix="ITU601"):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps)
        stream.cctx.width, stream.cctx.height = images[0].size
        stream.cctx.colorspace = {"ITU709": 1, "ITU601": 6}[matrix]
        stream.set_display_rotation(rotation)
        for image in images:
            frame = av.VideoFrame.from_image(image).reformat(
                format="yuv420p", dst_colorspace=matrix
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return str(path)


@pytest.mark.parametrize("name", backgrounds.GALLERY)
def test_every_built_in_looks_like_its_thumbnail(rig, name):
    small, shown = backgrounds.thumbnail(name, (64, 36)), rig(background=name).backdrop()
    assert small.shape == (36, 64, 3) and small.dtype == np.uint8
    assert name == "blur" or near(small.mean((0, 1)), shown.mean((0, 1)), 5)


@pytest.mark.parametrize(
    ("name", "mode"),
    [(name, "RGB") for name in ("é ü.JPG", "-a.png", "a.webp", "a.HEIC", "a.gif", "a.bmp")]
    + [("a.jpg", "CMYK"), ("a.png", "P"), ("a.png", "RGBA"), ("a.tif", "CMYK")],
)
def test_pictures_as_people_save_them(rig, tmp_path, name, mode):
    quarters().convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name)
    shown = rig(background=str(tmp_path / name)).backdrop()
    assert near(corners(shown), [RED, GREEN, BLUE, WHITE]).all()


@pytest.mark.parametrize("name", ["a.jpg", "a.heic", "a.png", "a.webp"])
def test_a_picture_stands_upright_by_exif(rig, tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    quarters().transpose(Image.Transpose.ROTATE_90).save(tmp_path / name, exif=exif.tobytes())
    shown = rig(background=str(tmp_path / name)).backdrop()
    assert near(corners(shown), [RED, GREEN, BLUE, WHITE]).all()


@pytest.mark.parametrize(
    ("image", "color"),
    [
        (Image.fromarray(np.full((9, 16), 100 * 257, np.uint16)), (100, 100, 100)),
        (Image.new("L", (1, 1), 100), (100, 100, 100)),
        (Image.new("1", (16, 9), 1), WHITE),
        (Image.new("RGBA", (16, 9), (*RED, 0)), PLAIN),
        (Image.new("LA", (16, 9), (255, 0)), PLAIN),
    ],
)
def test_grey_deep_and_transparent_pictures(rig, tmp_path, image, color):
    image.save(tmp_path / "a.png")
    assert near(rig(background=str(tmp_path / "a.png")).backdrop(), color, 3).all()


def test_a_colour_profile_is_applied(rig, tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    Image.new("RGB", (16, 9), RED).save(tmp_path / "a.png", icc_profile=swapped)
    assert near(rig(background=str(tmp_path / "a.png")).backdrop(), RED[::-1], 4).all()


def test_a_picture_is_cropped_to_fill(rig, tmp_path):
    image = Image.new("RGB", (160, 400), BLUE)
    image.paste(RED, (60, 180, 100, 220))
    image.save(tmp_path / "tall.png")
    shown = rig(background=str(tmp_path / "tall.png")).backdrop()
    assert box_of(shown, RED, 90) == pytest.approx((120, 50, 80, 80), abs=2)
    assert near(corners(shown), BLUE).all()


@pytest.mark.parametrize("kind", ["mp4", "gif", "webp"])
@pytest.mark.parametrize("camera_fps", [10, 30])
def test_a_video_loops_at_its_own_rate(rig, tmp_path, kind, camera_fps):
    colors, path = [RED, GREEN, BLUE], tmp_path / f"loop.{kind}"
    images = [Image.new("RGB", (64, 36), color) for color in colors]
    if kind == "mp4":
        write_video(path, images, 5)
    else:
        images[0].save(path, save_all=True, append_images=images[1:], duration=200)
    stage = rig(background=str(path))
    for i in range(2 * camera_fps):
        assert near(stage.rgb(step_s=1 / camera_fps)[0, 0], colors[i * 5 // camera_fps % 3]), i


def test_a_phone_video_is_upright_and_in_its_own_colours(rig, tmp_path):
    lying = quarters().transpose(Image.Transpose.ROTATE_90)
    path = write_video(tmp_path / "a.MOV", [lying] * 2, 5, rotation=-90, matrix="ITU709")
    assert near(corners(rig(background=path).backdrop()), [RED, GREEN, BLUE, WHITE], 8).all()


def test_a_live_video_plays_on_with_no_camera(rig, tmp_path):
    images = [Image.new("RGB", (64, 36), color) for color in (RED, GREEN)]
    stage = rig(live=True, background=write_video(tmp_path / "a.mp4", images, 5))
    for color in RED, GREEN, RED:
        wait_for(lambda color=color: near(stage.backdrop(), color).all())


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(1000)))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.png", None, "does not exist"),
        ("gone.mp4", None, "does not exist"),
        ("studoi", None, "one of studio"),
        ("#12345", None, "#RRGGBB"),
        ("a.png", b"", "is empty"),
        ("a.mp4", b"", "is empty"),
        ("a.jpg", b"not a picture", "damaged"),
        ("a.mp4", b"not a video", "damaged"),
        ("cut.png", png_header(100, 100), "damaged"),
        ("huge.png", png_header(12_000, 12_000), "120 megapixels"),
        ("vast.png", png_header(90_000, 90_000), "120 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_background_is_named_and_the_last_good_one_stays(rig, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    bad = str(tmp_path / name)
    with pytest.raises(UserError, match=cause):
        rig(background=bad).picture()
    stage = rig(live=True, background=save_plain(tmp_path / "good.png", GREEN))
    wait_for(lambda: near(stage.backdrop(), GREEN).all())
    stage.set(background=bad).picture()
    assert cause in wait_for(lambda: stage.stage.problem) and name in stage.stage.problem
    assert near(stage.rgb()[0, 0], GREEN) and near(stage.backdrop(), GREEN).all()
    stage.set(background="green").picture()
    assert not stage.stage.problem


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_picture_over_the_limit_is_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "huge.png").write_bytes(png_header(15_000, 15_000))
    script = f"""
import resource
from app.stage import backgrounds, pictures
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 100_000_000,) * 2)
backgrounds.thumbnail({str(tmp_path / "huge.png")!r}, (64, 36))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "120 megapixels" in result.stderr.splitlines()[-1]


def test_a_missing_picture_shows_once_it_is_back(rig, tmp_path):
    stage = rig(live=True, background=str(tmp_path / "late.png"))
    assert near(stage.backdrop(), PLAIN, 3).all()
    wait_for(lambda: stage.stage.problem)
    save_plain(tmp_path / "late.png", BLUE)
    wait_for(lambda: near(stage.backdrop(), BLUE).all() and not stage.stage.problem)


def test_the_call_goes_on_while_a_picture_loads(rig, tmp_path, monkeypatch):
    release, filling = threading.Event(), pictures.filling
    monkeypatch.setattr(pictures, "filling", lambda *args: release.wait(60) and filling(*args))
    stage = rig(live=True, background="#" + bytes(RED).hex())
    stage.picture()
    made = stage.set(background=save_plain(tmp_path / "slow.png", BLUE)).rgb()
    assert near(made[0, 0], RED) and near(made[72, 160], SPEAKER) and stage.stage.loading
    release.set()
    wait_for(lambda: near(stage.rgb()[0, 0], BLUE) and not stage.stage.loading)


@pytest.mark.parametrize(
    ("kind", "white"), [("float32", 1), ("float32", 255), ("int32", 255), ("uint16", 65535)]
)
def test_a_deep_grey_tiff_keeps_its_levels(rig, tmp_path, kind, white):
    levels = np.full((36, 64), 0.6 * white, kind)
    levels[:, 32:] = 0.2 * white
    Image.fromarray(levels).save(tmp_path / "deep.tif")
    shown = rig(background=str(tmp_path / "deep.tif")).backdrop()
    assert near(shown[90, 20], 153, 2) and near(shown[90, 300], 51, 2)
