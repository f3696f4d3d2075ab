"""Chooses the back end. `auto` takes a GPU only after it has made the CPU's picture, and faster."""

import logging
from contextlib import closing
from functools import cache
from importlib.metadata import version
from typing import Literal

from app.helper import Helper
from app.trials import Trial, Verdict
from gpu_kernels.backend import Backend, open_backend

Choice = Literal["auto", "cpu", "cuda"]
TRIAL_S = 600.0  # it compiles every kernel twice
ON_TRIAL = "Trying the GPU, once only. Until it has proved itself, the CPU does the work."


def settled(choice: Choice) -> Literal["cpu", "cuda"] | None:
    """None while `auto` has a GPU that has not been tried."""
    if choice != "auto":
        return choice
    if not gpu_at_hand():
        return "cpu"
    verdict = remembered()
    return verdict and ("cuda" if verdict.takes_gpu else "cpu")


def choose_backend(choice: Choice) -> Backend:
    """It waits for the trial, if one is due."""
    return open_backend(settled(choice) or ("cuda" if try_gpu().takes_gpu else "cpu"))


@cache
def gpu_at_hand() -> str:
    """The card, its driver and the compiler, as one line; empty if any is missing."""
    try:
        from gpu_kernels.cuda import describe

        return f"{describe()}, Downstage {version('downstage')}"
    except Exception as error:  # a missing package, driver or device: each raises its own kind
        logging.getLogger(__name__).info("Using the CPU: %s", error)
        return ""


def remembered() -> Verdict | None:
    return Trial("gpu", gpu_at_hand()).remembered()


def try_gpu() -> Verdict:
    """In a process of its own, which a faulty driver can take down without harm."""

    def judge() -> Verdict:
        with closing(Helper("app.gpu_trial:judge_gpu")) as trial:
            verdict: Verdict = trial.result(TRIAL_S)
        return verdict

    return Trial("gpu", gpu_at_hand()).verdict(judge)
