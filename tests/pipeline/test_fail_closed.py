"""Random faults and changes of setting never put the room, or a frozen face, on air."""

import random

import numpy as np
import pytest
from PIL import Image

from app.pipeline import production
from app.pipeline.broadcast import FADE_S, HOLD_S
from app.pipeline.processor import Processor
from gpu_kernels.cpu import CpuBackend
from gpu_kernels.planes import Converter
from segmentation.methods import METHODS
from tests.pipeline.rig import (
    BACKDROP,
    NETWORKS,
    SIZE,
    leak_px,
    room_pixels,
    scene,
    shows_speaker,
)

SEQUENCES, EVENTS = 1000, 8
WORKERS = "capture", "production", "broadcast"


class Saboteur:
    def __init__(self, rig, monkeypatch, deck):
        self.rig, self.deck = rig, deck
        self.pictures = self.with_speaker = 0
        finish, saboteur = Processor.finish, self

        class Gpu(CpuBackend):
            name = "cuda"

            def run(self, *args, **options):
                saboteur.launches_left -= 1
                if saboteur.launches_left < 0:
                    raise RuntimeError("an illegal memory access was encountered")
                super().run(*args, **options)

        def faulty(processor, detected, settings):
            if self.fault == "segmenter":
                raise RuntimeError("injected")
            picture, matte = finish(processor, detected, settings)
            if self.fault == "stage":  # at its worst: with the raw camera in its buffer
                picture.i420[:] = np.resize(self.raw, picture.i420.shape)
                raise RuntimeError("injected")
            self.made_s = rig.now_s
            return picture, matte

        planes = Converter(CpuBackend(), SIZE[::-1]).convert(scene(SIZE, None)[0])
        self.raw = np.concatenate(planes, axis=None)
        monkeypatch.setattr(Processor, "finish", faulty)
        backends = {"cpu": CpuBackend, "cuda": Gpu}
        monkeypatch.setattr(production, "open_backend", lambda name: backends[name]())

    def play(self, seed):
        rig, dice = self.rig, random.Random(seed)
        self.fault, self.launches_left, self.made_s, self.stalled = None, np.inf, 0.0, ()
        rig.world.plugged = rig.world.has_depth = True
        rig.world.speaker_x = dice.choice([0.3, 0.5, 0.5, None])
        rig.open(backend=dice.choice(["cpu", "cuda"]), background=dice.choice([BACKDROP, "blur"]))
        for _ in range(EVENTS):
            for _ in range(dice.randint(1, 3)):
                self.tick(dice.choice([0.033, 0.033, 0.033, 0.15, 0.4]))
            self.upset(dice)
        on_air = rig.session.status.on_air
        rig.close()
        assert not (on_air and shows_speaker(rig.camera.frames[-1])), "the last frame has a face"
        assert rig.camera.opened == rig.camera.closed
        assert rig.world.open_cameras == 0

    def tick(self, seconds):
        rig = self.rig
        rig.camera.frames.clear()
        waiting = not rig.session.broadcast.free  # made before the output stalled
        rig.tick(stalled=self.stalled, seconds=seconds)
        if waiting:
            self.made_s = rig.now_s
        for rgb in rig.camera.frames:
            assert leak_px(rgb) <= 0.03 * len(rgb), "the room shows"
            if rig.now_s - self.made_s > HOLD_S + FADE_S:
                assert not shows_speaker(rgb), "a face is frozen"
                assert not room_pixels(rgb).any()
            self.pictures += 1
            self.with_speaker += shows_speaker(rgb)

    def upset(self, dice):
        session, world, pick = self.rig.session, self.rig.world, dice.choice
        weights = session.production.weights
        pick(
            [
                lambda: setattr(world, "plugged", not world.plugged),
                lambda: setattr(world, "has_depth", not world.has_depth),
                lambda: setattr(world, "speaker_x", pick([None, 0.1, 0.3, 0.5, 0.7])),
                lambda: setattr(self, "fault", pick([None, None, "segmenter", "stage"])),
                lambda: setattr(self, "stalled", dice.sample(WORKERS, dice.randint(0, 1))),
                lambda: setattr(self, "launches_left", dice.randrange(30)),
                lambda: weights and setattr(weights, "networks", pick([None, NETWORKS])),
                lambda: session.change(source=pick(["left", "right", "gone.bag"])),
                lambda: session.change(method=pick(list(METHODS))),
                lambda: session.change(background=pick([BACKDROP, "blur", "gone.png"])),
                lambda: session.change(slides=pick([None, self.deck, "gone.pdf"])),
                lambda: session.change(layout=pick(["full", "left", "bubble", "beside"])),
                lambda: session.change(margin=dice.random(), softness=dice.random()),
                lambda: session.change(depth=dice.random() < 0.7, model=dice.random() < 0.7),
                lambda: session.change(size=pick([SIZE, (160, 90)]), fps=pick([None, 15, 60])),
                lambda: session.watch(lambda _: None, pick([None, "depth", "zone", "decider"])),
                lambda: (session.go_off_air(), self.tick(0.033), session.go_on_air()),
            ]
        )()


@pytest.mark.parametrize("first", range(0, SEQUENCES, 250))
def test_no_sequence_of_faults_shows_the_room(rig, monkeypatch, tmp_path, first):
    Image.new("RGB", (64, 36), (200, 200, 225)).save(tmp_path / "1.png")
    saboteur = Saboteur(rig, monkeypatch, tmp_path)
    for seed in range(first, first + 250):
        try:
            saboteur.play(seed)
        except AssertionError as failure:
            failure.add_note(f"seed {seed}: {rig.session and rig.session.settings!r}")
            raise
    # A pipeline that showed nobody would pass all of the above.
    assert saboteur.with_speaker > 0.15 * saboteur.pictures > 250


def test_the_measure_sees_a_leak():
    raw = scene(SIZE, 0.5)[0]
    assert leak_px(raw) > 50
    patch = np.where(room_pixels(raw)[..., None], np.uint8(60), raw)
    assert leak_px(patch) == 0
    patch[:4, :4] = raw[:4, :4]
    assert leak_px(patch) > 50
