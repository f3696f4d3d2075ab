import subprocess
import sys

CALL = """
from itertools import islice
import app
from numba.core import event
from app.pipeline.processor import Processor
from app.pipeline.rehearsal import compile_ahead
from app.settings import Settings
from app.sources.demo import Demo
from gpu_kernels.cpu import HOST
from tests.segmentation.studio import BEST, NETWORKS, Layer, Studio

compile_ahead()
with event.install_recorder("numba:compiler_lock") as loads:  # the cache's hits take it too
    frames = list(islice(Demo("demo", Settings(size=(320, 180))).frames(), 0, 60, 4))
    studio = Studio()
    studio.count = 60
    for step in range(12):
        chair = Layer(studio.box(-0.45, 0.55, 0.45, 2), (110, 70, 110), 1.06)
        hand = Layer(studio.box(0.5, 0.4, 0.6, 2), (214, 160, 128), 0.7 - 0.04 * step)
        passer = studio.person(0.1 * step - 0.9, 1.7)
        frames.append(studio.film([*passer, chair, *studio.person(), hand]))
    for networks in None, NETWORKS, BEST:
        for look in {"background": "blur"}, {"layout": "bubble"}, {"depth": False}:
            processor = Processor(HOST, (320, 180), live=False)
            processor.segmenter.networks = networks
            for frame in frames:
                processor.process(frame, Settings(pointer=True, gestures=True, **look))
            processor.close()
print(len(loads.buffer))
"""


def test_no_kernel_is_left_to_compile_in_a_call():
    assert subprocess.check_output([sys.executable, "-c", CALL], text=True).strip() == "0"
