"""The few calls of Video4Linux that are made here, laid out as in a 64-bit videodev2.h."""

import struct
from contextlib import suppress
from itertools import count
from typing import Any

CAN_CAPTURE, CAN_OUTPUT = 1, 2
NEEDS_MEDIA_CONTROLLER = 0x2000_0000  # a raw tap of an image processor, and no camera by itself
CAPTURE_BUFFERS, OUTPUT_BUFFERS, MAPPED = 1, 2, 1


def capabilities(descriptor: int) -> int:
    """Of this node, not of the whole device."""
    return int(_call(descriptor, 0x80685600, "88xI12x", 0)[0])


def capture_formats(descriptor: int) -> set[str]:
    formats = set()
    with suppress(OSError):  # which ends the list
        for index in count():
            code = _call(descriptor, 0xC0405602, "II36x4s16x", index, CAPTURE_BUFFERS, b"")[2]
            formats.add(code.decode("latin-1"))
    return formats


def set_output_format(descriptor: int, size: tuple[int, int], code: str) -> tuple[Any, ...]:
    """Returns the width, height and code that the driver takes. Only those asked for are set."""
    for request in 0xC0D05640, 0xC0D05605:  # VIDIOC_TRY_FMT, then VIDIOC_S_FMT
        answer = _call(descriptor, request, "I4xII4s188x", OUTPUT_BUFFERS, *size, code.encode())
        if (taken := (*answer[1:3], answer[3].decode("latin-1"))) != (*size, code):
            break
    return taken


def set_control(descriptor: int, control: int, value: int) -> None:
    _call(descriptor, 0xC008561C, "Ii", control, value)


def start_output(descriptor: int) -> None:
    _call(descriptor, 0x40045612, "I", OUTPUT_BUFFERS)


def request_output_buffer(descriptor: int) -> int:
    """Returns the offset at which to map it."""
    _call(descriptor, 0xC0145608, "III8x", 2, OUTPUT_BUFFERS, MAPPED)
    return int(_call(descriptor, 0xC0585609, "II52xII20x", 0, OUTPUT_BUFFERS, MAPPED, 0)[3])


def _call(descriptor: int, request: int, layout: str, *values: object) -> tuple[Any, ...]:
    import fcntl

    return struct.unpack(layout, fcntl.ioctl(descriptor, request, struct.pack(layout, *values)))
