"""Prepares a plain function, and the functions that it calls, for one of the two compilers."""

import builtins
import hashlib
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

Function = Callable[..., Any]


def translate(function: Function, compile_helper: Callable[[Function], Function]) -> FunctionType:
    """Copy `function` so that it calls compiled helpers and computes in 32-bit floats.

    Python's floats are 64-bit, and one of them in a formula would halve the vector width.
    """
    code = function.__code__
    scope = {
        name: compile_helper(value) if isinstance(value, FunctionType) else single(value)
        for name, value in _globals_used(function).items()
    }
    code = code.replace(co_consts=tuple(map(single, code.co_consts)))
    return FunctionType(code, {"__name__": function.__module__, "__builtins__": builtins, **scope})


def cache_name(*functions: Function) -> str:
    return "-".join(f"{function.__name__}-{_fingerprint(function)}" for function in functions)


def _fingerprint(function: Function) -> str:
    """Change when the function, a helper or a constant does. Numba's cache sees only one file."""
    parts = [function.__code__.co_code, function.__code__.co_consts, function.__code__.co_names] + [
        _fingerprint(value) if isinstance(value, FunctionType) else value
        for value in _globals_used(function).values()
        if isinstance(value, FunctionType | int | float | tuple)
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _globals_used(function: Function) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in function.__code__.co_names if name in scope}


def single(value: Any) -> Any:
    """Make floats 32-bit."""
    if type(value) is tuple:
        return tuple(map(single, value))
    return np.float32(value) if isinstance(value, float) else value
