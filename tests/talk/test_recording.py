"""From the controls, through a real sound server, to the pixels and samples in the file."""

import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from app.errors import UserError
from app.pipeline.actions import act
from app.pipeline.control import send_command
from app.recording.microphone import BLOCK, RATE_HZ, SoundClock
from app.recording.movie import Movie
from tests.pipeline.rig import shows_speaker, wait_until
from tests.stage.rig import BLUE, near, write_deck
from tests.talk.films import Film, film_so_far, seconds_in
from tests.talk.servers import SCREEN, TONE_HZ, running

CYAN, GREY = (30, 210, 220), (120, 120, 120)
RUN = "run --source demo --no-model --backend cpu --size 320x180 --device none --record"


def run(path, *options, **how):
    return running(sys.executable, "-m", "app", *RUN.split(), path, *options, **how)


@pytest.mark.parametrize("killed", [False, True])
def test_run_records_the_screen_the_speaker_and_the_tone(desktop, sound, tmp_path, killed):
    desktop.open("Editor", BLUE, (0, 0, *SCREEN))
    with run(path := tmp_path / "talk.mp4", "--share", "screen", "--layout", "right") as process:
        wait_until(lambda: (film := film_so_far(path)) and len(film.loud) > 30)
        (process.kill if killed else process.terminate)()
        assert process.wait() == (-9 if killed else 0)
    film = Film(path)
    assert film.codecs == ["h264", "aac"] and film.chapters == {"Screen": 0}
    screen = near(film.pictures[-1], BLUE, 20)
    assert screen[:, :160].mean() > 0.99 and 0.5 < screen[:, 160:].mean() < 0.9
    assert film.pitch_hz == pytest.approx(TONE_HZ, abs=2)
    assert film.loud[:30].mean() > 0.8  # though this source hands over 2 s at a time


def test_a_full_disk_ends_the_recording_and_keeps_it(tmp_path):
    resource = pytest.importorskip("resource")
    path = tmp_path / "talk.mp4"
    with run(path, "--microphone", "none", stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: seconds_in(path) > 1)
        had_s, room = seconds_in(path), path.stat().st_size + 1000
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
        errors = process.communicate()[1]
    assert process.returncode == 1 and "Traceback" not in errors
    assert "keeps what came before" in errors.splitlines()[-1]
    assert seconds_in(path) >= had_s


def test_an_unplugged_microphone_costs_only_the_sound(sound, tmp_path):
    def ends(loud):
        film = film_so_far(path)
        return film and len(film.loud) > 5 and (film.loud[-3:] == loud).all()

    with run(path := tmp_path / "talk.mp4", "--microphone", "sine"):
        wait_until(lambda: ends(True))
        sound.unplug()
        wait_until(lambda: ends(False))
        sound.plug_in()
        wait_until(lambda: ends(True))
        assert sound.listeners == 1
        send_command("record", "stop")
        wait_until(lambda: not sound.listeners)
    film = Film(path)
    assert len(film.sound) / RATE_HZ == pytest.approx(film.times_s[-1], abs=0.5)


def test_the_file_is_what_the_call_saw_less_the_pause(rig, tmp_path):
    deck = write_deck(tmp_path / "deck.pdf", [BLUE, GREY, CYAN])
    session = rig.open(slides=deck, layout="right", microphone="none")
    for page, color in ((3, CYAN), (2, GREY), (1, BLUE)):
        session.change(page=page)
        wait_until(lambda color=color: near(rig.tick(), color).mean() > 0.5)
    act(session, "record", str(path := tmp_path / "talk.mp4"))
    rig.tick(45)
    for action, argument, frames in [
        ("record", "pause", 0),
        ("next", None, 60),
        ("next", None, 5),
        ("record", "resume", 45),
        ("record", None, 5),
    ]:
        act(session, action, argument)
        seen = rig.tick(frames)
    film = Film(path)
    assert film.times_s == pytest.approx(np.arange(90) / 30, abs=0.002)
    assert film.chapters == pytest.approx({"Slide 1": 0, "Slide 3": 1.5}, abs=0.002)
    assert not any(near(rgb, GREY).mean() > 0.1 for rgb in film.pictures)
    assert shows_speaker(film.pictures[-1])
    assert np.abs(film.pictures[-1].astype(int) - seen).mean() < 4


def test_a_stuck_recorder_neither_holds_up_the_call_nor_fills_the_memory(rig, tmp_path):
    session = rig.open(microphone="none")
    session.start_recording(tmp_path / "talk.mp4")
    rig.tick(5)
    rig.camera.frames.clear()
    rig.tick(200, stalled=["recorder"])
    assert len(rig.camera.frames) == 200 and len(session.recorder.take.pictures) <= 30


def test_the_demo_is_not_recorded_unasked(rig, tmp_path):
    rig.world.plugged = False
    session = rig.open(source=None, microphone="none")
    session.start_recording(path := tmp_path / "talk.mp4")
    rig.tick(20)
    rig.close()
    assert np.std(Film(path).pictures, axis=(0, 1, 2)).max() < 2


def test_no_file_is_overwritten(rig, downstage, tmp_path):
    (path := tmp_path / "talk.mp4").write_text("yesterday's")
    with pytest.raises(UserError, match="exists already"):
        act(rig.open(), "record", str(path))
    status, _, errors = downstage("run", "--record", path, "--microphone", "none")
    assert status == 1 and "exists already" in errors[0]
    assert path.read_text() == "yesterday's"


def test_a_mistyped_microphone_is_refused_before_the_talk(sound, downstage, tmp_path):
    status, _, errors = downstage("run", "--record", "talk.mp4", "--microphone", "Yeti")
    assert status == 1 and 'no microphone "Yeti"' in errors[0] and "Sine source" in errors[0]
    assert not list(tmp_path.glob("*.mp4"))


@pytest.mark.parametrize("drift", [-8e-4, 8e-4])
def test_a_clap_stays_with_its_flash_though_the_sound_card_drifts(tmp_path, drift):
    """Left alone, this drift would pass 40 ms in 50 s. Blocks arrive up to 80 ms late."""
    random, clock, shown = np.random.default_rng(0), SoundClock(), 0
    with closing(Movie(path := tmp_path / "talk.mp4", (32, 32), 10)) as movie:
        for first in range(0, 100 * RATE_HZ, BLOCK):
            spoken_s = np.arange(first, first + BLOCK) / RATE_HZ * (1 + drift)
            samples = np.sin(2000 * spoken_s) * (spoken_s % 10 >= 9)
            arrived_s = spoken_s[-1] + random.choice([0.001, 0.02, 0.08])
            while shown / 10 < spoken_s[-1]:
                flash = shown % 100 >= 90
                movie.add_picture(np.full((48, 32), 128 + 100 * flash, np.uint8), shown / 10)
                shown += 1
            movie.add_sound(clock.stamp(samples, arrived_s))
    film = Film(path)
    bright = np.array([rgb.mean() > 180 for rgb in film.pictures], int)
    flashes_s = np.array(film.times_s)[1:][np.diff(bright) > 0]
    heard_s = np.flatnonzero(np.abs(film.sound) > 0.3) / RATE_HZ
    assert heard_s[np.diff(heard_s, prepend=0) > 1] == pytest.approx(flashes_s, abs=0.01)
    assert len(flashes_s) == 10
