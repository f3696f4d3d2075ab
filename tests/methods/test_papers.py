"""Each paper's own idea, in the simplest scene that needs it."""

from itertools import product

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpu_kernels import margin
from gpu_kernels.cpu import HOST
from segmentation.baselines.background_cut import room_edges
from segmentation.baselines.cut import contrast, contrast_bonds, min_cut
from segmentation.baselines.gmm import Mixtures
from segmentation.baselines.layers import Energies
from segmentation.baselines.ldp import Ldp
from segmentation.baselines.lgc import Lgc
from segmentation.baselines.palettes import Mixture
from segmentation.baselines.pbas import Samples
from segmentation.baselines.subtractor import Subtractor
from segmentation.frame import Frame, Lens
from segmentation.intake import Intake
from segmentation.methods import parameters_of
from segmentation.tuning import Tuning
from tests.methods.rig import StereoStudio, need
from tests.segmentation.studio import Layer, Studio

seeds = given(st.integers(0, 2**32 - 1).map(np.random.default_rng))
quick = settings(max_examples=20, derandomize=True, deadline=None)
both_subtractors = pytest.mark.parametrize("method", ["gmm", "pbas"])


class Wall:
    """A grey wall 2 m away, as a bare subtractor sees it."""

    def __init__(self, method, **parameters):
        self._intake, self._random = Intake(HOST, (32, 32)), np.random.default_rng(0)
        self._subtractor = Subtractor(self._intake, {"gmm": Mixtures, "pbas": Samples}[method])
        self._parameters = parameters_of(Tuning(method, parameters=parameters))

    def frame(self, level=120, depth_m=2.0, noise=1.0):
        color = self._random.normal(level, noise, (32, 32, 1)).repeat(3, 2).clip(0, 255)
        depth = np.full((32, 32), 1000 * depth_m, np.uint16)
        return Frame(color.astype(np.uint8), 0.0, Lens.usual(32, 32), depth)

    def scan(self, levels=(120,) * 8):
        self._subtractor.scan([self.frame(level) for level in levels], self._parameters)
        return self

    def found(self, frames=1, **look):
        """The share that is foreground in the last of these frames."""
        for _ in range(frames):
            found = self._subtractor.foreground(self._intake.take(self.frame(**look), True))
            self._subtractor.learn(np.ones_like(found), self._parameters, 1 / 30, 0.0)
        return found.mean()


@both_subtractors
@pytest.mark.parametrize(
    ("level", "depth_m", "share"),
    [(120, 2, 0), (60, 1, 1), (120, 1, 1), (80, 2, 0), (120, 0, 0), (80, 0, 1)],
    ids=["wall", "person", "camouflage", "shadow", "hole in depth", "colour alone"],
)
def test_depth_and_colour_are_judged_together(method, level, depth_m, share):
    assert Wall(method).scan().found(level=level, depth_m=depth_m) == share


@both_subtractors
def test_a_pixel_may_have_two_looks(method):
    wall = Wall(method).scan([60, 180] * 4)
    assert [wall.found(level=level, depth_m=0) for level in (60, 120, 180)] == [0, 1, 0]


def test_gmm_takes_in_what_stays_at_its_learning_rate():
    walls = [Wall("gmm", rate=rate).scan() for rate in (0.001, 0.02)]
    assert [wall.found(40, level=60, depth_m=0) for wall in walls] == [1, 0]
    assert walls[0].found(200, level=60, depth_m=0) == 0


def test_pbas_raises_its_threshold_where_the_room_is_restless():
    fixed, adaptive = (Wall("pbas", scale=scale).scan() for scale in (1, 11))
    for wall in fixed, adaptive:
        wall.found(600, noise=30, depth_m=0)
    assert fixed.found(level=175, depth_m=0) > 0.9
    assert adaptive.found(level=175, depth_m=0) < 0.5


@quick
@seeds
def test_bouchers_rule_is_the_published_one(random):
    luma, (u, v) = (
        random.integers(16, 235, (8, 8), np.uint8),
        random.integers(90, 160, (2, 4, 4), np.uint8),
    )
    cells = np.float32([*random.integers(0, 2, (2, 8, 8)), *random.uniform(-30, 150, (6, 8, 8))])
    s, labels = random.uniform(0, 60), np.zeros((10, 10), np.uint8)
    parameters, decider = np.float32([s, 0, 0]), np.zeros((4, 4), np.uint8)
    HOST.run(margin.apply_margin, (8, 8), luma, u, v, cells, parameters, labels, decider, 1.0, 1.0)

    color = np.array([luma - 16.0, *np.kron([u - 128.0, v - 128.0], np.ones((2, 2)))])
    d_f, d_b = (np.linalg.norm(color - mean, axis=0) for mean in (cells[2:5], cells[5:]))
    expected = np.where((cells[1] > 0) & (abs(d_f - d_b) > s), d_f < d_b, cells[0] > 0)
    assert ((labels[1:-1, 1:-1] > 0) == expected).all()


def test_bouchers_margin_runs_from_colour_to_depth():
    def matte(stage, margin):
        studio = Studio(method="boucher", margin=margin, softness=0, parameters={"stage": stage})
        studio.scan()
        return studio.shoot(studio.person()), studio.error

    (by_depth, depth_error), (by_color, _), (_, error) = (matte(n, 0.1) for n in (1, 2, 3))
    assert (matte(3, 1)[0] == by_depth).all()
    assert (matte(3, 0)[0] == by_color).all()
    assert error < 0.8 * depth_error


@quick
@seeds
def test_the_cut_is_the_exact_minimum(random):
    need("lgc")
    evidence, bonds = random.normal(0, 2, (3, 3)), random.uniform(0, 2, (2, 3, 3))

    def energy(mask):
        across, down = mask[:, 1:] != mask[:, :-1], mask[1:] != mask[:-1]
        return (
            (across * bonds[0, :, :-1]).sum()
            + (down * bonds[1, :-1]).sum()
            - (mask * evidence).sum()
        )

    least = min(energy(np.reshape(mask, (3, 3))) for mask in product((0, 1), repeat=9))
    assert energy(min_cut(evidence, bonds)) == pytest.approx(least)


def test_attenuation_moves_the_cut_from_an_edge_of_the_room_to_the_speakers():
    """Colour is undecided between the two, and the room's edge is the stronger."""
    need("background-cut")
    room = np.zeros((3, 6, 12), np.float32)
    room[0, :, 8:] = 90
    color = room.copy()
    color[0, :, :4] = 40
    evidence = np.tile(np.float32([5] * 3 + [0] * 6 + [-5] * 3), (6, 1))
    edges = room_edges(np.square(color - room).sum(0), contrast(room))
    cuts = [min_cut(evidence, contrast_bonds(contrast(color), 6, n * edges)) for n in (0, 1)]
    assert [cut.sum(1).tolist() for cut in cuts] == [[8] * 6, [4] * 6]


def test_the_divergence_of_two_palettes_is_kullback_and_leiblers():
    random, palettes = np.random.default_rng(0), [Mixture(1), Mixture(1)]
    for palette, mean in zip(palettes, (100, 140), strict=True):
        palette.fit(np.float32(random.normal([[mean], [0], [0]], 20, (3, 800))))
    assert palettes[0].divergence(palettes[0]) == pytest.approx(0, abs=1e-6)
    assert palettes[0].divergence(palettes[1]) == pytest.approx(40**2 / (2 * 20**2), rel=0.15)


def test_background_cut_takes_a_lamp_on_half_the_room_for_no_speaker():
    need("background-cut")
    studio = Studio(method="background-cut")
    studio.has_depth = False
    studio.scan()
    studio.shoot(studio.person(-0.4), 3)
    studio.wallpaper = studio.wallpaper * (1 - 0.3 * (studio.x > 0.3))[..., None]
    assert all(studio.leak < 0.1 for _ in range(20) if studio.shoot(studio.person(-0.4)).any())
    assert studio.error < 1


def test_temporal_follows_by_motion_what_has_the_rooms_colours():
    need("temporal")
    studio = Studio(method="temporal", networks=None, parameters={"color": 0})
    studio.has_depth = False
    studio.scan()
    cloth = studio.wallpaper[::-1, ::-1]
    for step in range(10):
        shape = np.maximum.reduce([layer.alpha for layer in studio.person(step / 90 - 0.1)])
        speaker = [Layer(shape, np.roll(cloth, 2 * step, 1), 0.9)]
        studio.shoot(speaker)
    assert studio.shown(speaker) > 0.7
    assert studio.leak < 0.5


@pytest.mark.parametrize(("method", "solver"), [("ldp", Ldp), ("lgc", Lgc)])
def test_what_only_the_left_view_sees_is_not_the_speaker(method, solver):
    """Columns 20-39 are near and hide 15-19 from the right view. Those match nothing, and colour
    leans the wrong way there."""
    match, color = np.full((12, 60, 10), 4, np.float32), np.zeros((12, 60), np.float32)
    match[:, :15, 1] = match[:, 20:40, 6] = match[:, 40:, 1] = -4
    color[:, 15:20] = 0.5
    energies = Energies(match, 4, 10, color, np.ones((2, 12, 60), np.float32))
    assert (solver.solve(None, energies) == (abs(np.arange(60) - 29.5) < 10)).all()


def test_census_depth_ignores_the_second_cameras_exposure():
    studio = StereoStudio()
    speaker = studio.person(depth_m=0.8)
    frame = studio.film(speaker)
    frame.right[:] = 0.7 * frame.right + 20
    depth_m = Intake(HOST, frame.size).take(frame, use_depth=True).depth_m
    inside = cv2.resize(studio.truth, depth_m.shape[::-1], interpolation=cv2.INTER_AREA)
    assert (abs(depth_m[inside == 1] - 0.83) < 0.06).mean() > 0.9
    assert (abs(depth_m[inside == 0] - 2.2) < 0.35).mean() > 0.8
