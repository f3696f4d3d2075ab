"""Checks of the window's libraries, the GPU, the weights, the extras and LibreOffice."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from app import backends, cures, extras
from app.doctor.finding import Finding
from app.networks import weights
from app.trials import Verdict
from segmentation.methods import METHODS


def window_fault() -> str:
    """Qt aborts the process when it can't start, so this is asked beforehand."""
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb":
        return ""
    qt = find_spec("PySide6")
    if qt is None or not qt.submodule_search_locations:
        return "Qt is not installed. Reinstall Downstage."
    wayland = bool(os.environ.get("WAYLAND_DISPLAY"))
    needed = "lib/libQt6Gui.so.6" if wayland else "plugins/platforms/libqxcb.so"
    try:
        ctypes.CDLL(str(Path(qt.submodule_search_locations[0], "Qt", needed)))
    except OSError as error:
        cure = cures.install("Qt's libraries")
        return f"The window lacks a library ({error}). {cure}"
    if not wayland and not os.environ.get("DISPLAY"):
        return (
            "There is no display for the window. Start it from a desktop, or use `downstage run`."
        )
    return ""


def check_window() -> Iterator[Finding]:
    fault = window_fault()
    yield Finding("fault", fault) if fault else Finding("ok", "Qt has what it needs.")


def check_network_gpu(models: Path | None) -> Iterator[Finding]:
    from app.networks import devices

    folder = weights.chosen_folder(models) or weights.cache_folder()
    if (adapter := devices.adapter_at_hand()) is None:
        cure = cures.install("Vulkan") if sys.platform == "linux" else "Update its driver."
        text = f"{devices.NO_GPU} The CPU runs the person network."
        yield Finding("note", text, f"If this computer has one: {cure}")
    elif weights.RVM.fault(folder):
        yield Finding("note", f"The {adapter.name} gets its trial once the weights are there.")
    else:
        verdict = devices.verdict_on(adapter, weights.fetch(weights.RVM, folder))
        yield _finding("--network-device", f"{adapter.name} ({adapter.driver})", verdict)


def check_cuda() -> Iterator[Finding]:
    from gpu_kernels.backend import BackendError, open_backend

    try:
        open_backend("cuda")
        yield _finding("--backend", backends.gpu_at_hand().partition(",")[0], backends.try_gpu())
    except BackendError as error:
        if shutil.which("nvidia-smi"):
            yield Finding("note", str(error))
        else:
            cure = "With an NVIDIA card, install its driver and the cuda12 or cuda13 extra."
            yield Finding("note", "There is no NVIDIA driver, so the CPU paints the pixels.", cure)


def _finding(option: str, card: str, verdict: Verdict) -> Finding:
    use = "takes" if verdict.takes_gpu else "leaves"
    text = f"{option} auto {use} the {card}. {verdict.reason}"
    return Finding("ok" if verdict.takes_gpu else "note", text)


def check_weights(models: Path | None) -> Iterator[Finding]:
    chosen = weights.chosen_folder(models)
    folder = chosen or weights.cache_folder()
    faults = {one: fault for one in weights.WEIGHTS if (fault := one.fault(folder))}
    if not faults:
        yield Finding("ok", f"In {folder}.")
    for one, fault in faults.items():
        text = f"{folder / one.name} is {fault}."
        if chosen:
            yield Finding("fault", text, f"Get it from {one.url}")
        else:
            yield Finding("note", text, "Downstage downloads it when it next starts online.")


def check_graph_cut() -> Iterator[Finding]:
    methods = ", ".join(name for name, method in METHODS.items() if method.graph_cut)
    if extras.has_graph_cut():
        yield Finding("ok", f"PyMaxflow runs the methods {methods}.")
    else:
        text = f"Not installed. Only the methods {methods} need PyMaxflow."
        yield Finding("note", text, extras.GET_GRAPH_CUT)


def check_office() -> Iterator[Finding]:
    from app.stage.office import find_office

    if find_office():
        yield Finding("ok", "It opens PPTX and ODP decks.")
    else:
        yield Finding("note", "Not installed. PDFs work; PPTX and ODP decks need it.")
