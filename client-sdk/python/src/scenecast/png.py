"""Writes and reads PNG files of 8 bits a channel, so that the package needs no image library."""

import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InvalidArgument

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEADER = struct.Struct(">IIBBBBB")
_CHANNELS_OF_TYPE = {0: 1, 2: 3, 4: 2, 6: 4}
_MOST_PIXELS = 1 << 28


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode_png(pixels: NDArray[np.uint8], renderer: str = "") -> bytes:
    """Of rows of RGB or RGBA pixels. `renderer` is kept in the file, as the C++ kit keeps it."""
    height, width, channels = pixels.shape
    rows = pixels.reshape(height, -1)
    # Filter 2 gives each byte's difference from the one above.
    filtered = np.hstack([np.full((height, 1), 2, np.uint8),
                          np.vstack([rows[:1], rows[1:] - rows[:-1]])])
    return b"".join([
        _SIGNATURE,
        _chunk(b"IHDR", _HEADER.pack(width, height, 8, 2 if channels == 3 else 6, 0, 0, 0)),
        _chunk(b"tEXt", b"Source\0" + renderer.encode("latin-1", "replace")) if renderer else b"",
        _chunk(b"IDAT", zlib.compress(filtered.tobytes())), _chunk(b"IEND", b"")])


def _unfiltered(filters: NDArray[Any], deltas: NDArray[Any]) -> NDArray[np.uint8]:
    """A pixel depends on those to its left and above, so each diagonal is done at once."""
    height, width, channels = deltas.shape
    pixels = np.zeros((height + 1, width + 1, channels), np.int16)
    for diagonal in range(height + width - 1):
        y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        x = diagonal - y
        left, above, corner = pixels[y + 1, x], pixels[y, x + 1], pixels[y, x]
        near = np.stack([left, above, corner])
        paeth = np.choose(np.abs(left + above - corner - near).argmin(axis=0), near)
        guess = np.choose(filters[y, None], [0 * left, left, above, (left + above) // 2, paeth])
        pixels[y + 1, x + 1] = (guess + deltas[y, x]) & 255
    return pixels[1:, 1:].astype(np.uint8)


def _chunks_of(data: bytes) -> dict[bytes, list[bytes]]:
    chunks: dict[bytes, list[bytes]] = {}
    at = len(_SIGNATURE)
    while b"IEND" not in chunks:
        size, kind = struct.unpack_from(">I4s", data, at)
        chunks.setdefault(kind, []).append(body := data[at + 8:at + 8 + size])
        if struct.unpack_from(">I", data, at + 8 + size)[0] != zlib.crc32(kind + body):
            raise ValueError
        at += 12 + size
    return chunks


def decode_png(data: bytes, name: str) -> tuple[NDArray[np.uint8], str]:
    """Rows of RGBA pixels, and the renderer's name if the file has one."""
    if not data.startswith(_SIGNATURE):
        hint = "; run git lfs pull" if data.startswith(b"version https://git-lfs") else ""
        raise InvalidArgument(f"{name} is not a PNG file{hint}")
    try:
        chunks = _chunks_of(data)
        width, height, bits, kind, _, _, interlaced = _HEADER.unpack(chunks[b"IHDR"][0])
        plain = bits == 8 and not interlaced and kind in _CHANNELS_OF_TYPE
        if plain and 0 < width * height <= _MOST_PIXELS:
            channels = _CHANNELS_OF_TYPE[kind]
            rows = np.frombuffer(zlib.decompressobj().decompress(
                b"".join(chunks[b"IDAT"]), height * (width * channels + 1)), np.uint8)
            rows = rows.reshape(height, width * channels + 1)
            pixels = _unfiltered(rows[:, 0], rows[:, 1:].reshape(height, width, channels))
            texts = dict(text.partition(b"\0")[::2] for text in chunks.get(b"tEXt", []))
            return with_alpha(pixels), texts.get(b"Source", b"").decode("latin-1")
    except (KeyError, ValueError, struct.error, zlib.error):
        raise InvalidArgument(f"{name} is damaged") from None
    raise InvalidArgument(f"{name} must be a PNG of 8 bits a channel, with no palette and no "
                          f"interlacing, and of at most {_MOST_PIXELS:,} pixels")


def with_alpha(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """RGBA, from pixels of 1 to 4 channels."""
    channels = pixels.shape[2]
    alpha = pixels[..., -1] if channels % 2 == 0 else np.full(pixels.shape[:2], 255, np.uint8)
    return np.dstack([pixels[..., [0, 1, 2] if channels > 2 else [0, 0, 0]], alpha])
