"""Keeps glibc from holding on to memory. Other systems' allocators need no such help."""

import ctypes
import platform

M_ARENA_MAX = -8
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Or each thread would keep a heap as large as the frames that once passed through it."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def give_back() -> None:
    """Return what has been freed to the system, as after loading a network."""
    if _glibc:
        _glibc.malloc_trim(0)
