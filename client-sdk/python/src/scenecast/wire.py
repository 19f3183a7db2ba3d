"""Moves arrays into and out of messages as protobuf's packed bytes, with no loop over elements."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import proto

_VARINT, _FIXED64, _BYTES = 0, 1, 2


def _varint(number: int) -> bytes:
    groups = [number >> shift & 127 for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([group | 128 for group in groups[:-1]] + groups[-1:])


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    end = at
    while data[end] > 127:
        end += 1
    return sum((byte & 127) << 7 * i for i, byte in enumerate(data[at:end + 1])), end + 1


def append_packed(message: proto.Message, number: int, values: NDArray[Any], varints: bool) -> None:
    """Adds to the repeated field of that number. `values` has the field's own dtype."""
    if varints:
        # A varint may be padded, so each takes five bytes.
        groups = values.reshape(-1, 1) >> np.arange(0, 35, 7, dtype=np.uint32) & 127
        values = groups.astype(np.uint8) | np.array([128] * 4 + [0], np.uint8)
    message.MergeFromString(
        _varint(number << 3 | _BYTES) + _varint(values.nbytes) + values.tobytes())


def bytes_of_field(serialized: bytes, number: int) -> bytes:
    """Of a message that protobuf itself has just serialized."""
    data, at, found = memoryview(serialized), 0, []
    while at < len(data):
        tag, at = _read_varint(data, at)
        if tag & 7 in (_VARINT, _BYTES):
            value, at = _read_varint(data, at)
            size = value if tag & 7 == _BYTES else 0
        else:
            size = 8 if tag & 7 == _FIXED64 else 4
        if tag >> 3 == number:
            found.append(data[at:at + size])
        at += size
    return b"".join(found)
