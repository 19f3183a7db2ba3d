"""A still, or one frame of a view."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import proto
from .channels import Measurement, joined
from .errors import InvalidArgument
from .png import decode_png, encode_png
from .results import state_of


@dataclass(frozen=True, eq=False)
class Frame(Measurement):
    """All of it is from one state of the scene. Its arrays have rows from the top.

    Reading a channel that was not asked for raises InvalidArgument.
    """

    info: proto.FrameInfo = field(repr=False)
    _color: list[bytes] = field(repr=False)
    _transparent: bool = field(default=False, repr=False)
    #: In a view, it counts from 1.
    number: int = 0

    @staticmethod
    def of(info: proto.FrameInfo, asked: proto.Channels, color: list[bytes],
           channels: list[proto.ChannelData], transparent: bool = False,
           number: int = 0) -> "Frame":
        return Frame(*state_of(info), (info.height, info.width), asked, channels, info, color,
                     transparent, number)

    @property
    def encoded(self) -> bytes:
        """The colour as it came, in the codec that was asked for."""
        return b"".join(self._color)

    @cached_property
    def color(self) -> NDArray[np.uint8]:
        """sRGB red, green and blue, and alpha too if it is transparent."""
        if self.info.codec == proto.CODEC_RAW:
            rgba = joined(self._color, "u1", (*self.shape, 4), "color")
        elif self.info.codec == proto.CODEC_PNG:
            rgba = decode_png(self.encoded, "the frame")[0]
        else:
            raise InvalidArgument("the package decodes only raw and PNG frames; use `encoded`")
        if self._transparent:
            return rgba
        # A plane at a time is several times as fast as a copy of rgba[..., :3].
        return np.stack([rgba[..., 0], rgba[..., 1], rgba[..., 2]], axis=2)

    @cached_property
    def depth(self) -> NDArray[np.float32]:
        """Metres along the view axis, or 0 where there is no surface."""
        return self._channel("depth", "<f4")

    @cached_property
    def flow(self) -> NDArray[np.float32]:
        """How many pixels to the right and down each point has moved to get here, or NaN."""
        return self._channel("flow", "<f4", 2)

    @property
    def world_from_camera(self) -> NDArray[np.float64]:
        """The camera's pose as a 4x4 matrix, in OpenGL's axes: right, up and back."""
        return np.array(self.info.world_from_camera).reshape(4, 4).T

    @property
    def opencv_from_world(self) -> NDArray[np.float64]:
        """OpenCV's extrinsics as a 4x4 matrix. Its axes are right, down and forward."""
        return np.asarray(np.diag([1.0, -1, -1, 1]) @ np.linalg.inv(self.world_from_camera))

    @property
    def camera_matrix(self) -> NDArray[np.float64]:
        """OpenCV's 3x3 matrix, at this frame's size."""
        clip, area = np.array(self.info.clip_from_camera).reshape(4, 4).T, self.info.area
        if clip[3, 2] == 0:
            raise InvalidArgument("an orthographic camera has no camera matrix")
        x, y = area.width / 2, area.height / 2
        return np.array([[clip[0, 0] * x, 0, area.x + x * (1 - clip[0, 2]) - 0.5],
                         [0, clip[1, 1] * y, area.y + y * (1 + clip[1, 2]) - 0.5], [0, 0, 1]])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the colour as a PNG or, if it came as one, a JPEG."""
        jpeg = self.info.codec == proto.CODEC_JPEG
        suffixes = (".jpg", ".jpeg") if jpeg else (".png",)
        if Path(path).suffix.lower() not in suffixes:
            raise InvalidArgument(f"cannot write {path}: its name must end in {suffixes[0]}")
        Path(path).write_bytes(self.encoded if jpeg else self._png())

    def _png(self) -> bytes:
        return self.encoded if self.info.codec == proto.CODEC_PNG else encode_png(self.color)

    def _repr_png_(self) -> bytes | None:
        return self._png() if self.info.codec in (proto.CODEC_RAW, proto.CODEC_PNG) else None

    def _repr_jpeg_(self) -> bytes | None:
        return self.encoded if self.info.codec == proto.CODEC_JPEG else None
