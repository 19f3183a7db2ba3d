"""Rays in bulk, and lidars."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import proto
from .channels import Measurement, channels_of, joined
from .connection import Connection
from .results import position_message, state_of
from .shorthand.reader import Reader


@dataclass(frozen=True, eq=False)
class RayHits(Measurement):
    """What each ray met, in the space that the rays were given in."""

    _pieces: list[proto.RayHits] = field(repr=False)

    @cached_property
    def distances(self) -> NDArray[np.float32]:
        """In metres, or NaN where a ray hit nothing."""
        return joined((one.distances for one in self._pieces), "<f4", self.shape, "distances")

    @cached_property
    def points(self) -> NDArray[np.float32]:
        """x, y and z, or NaN. They can be the `positions` of a node's `points` as they are."""
        return joined((one.points for one in self._pieces), "<f4", (*self.shape, 3), "points")


def trace(connection: Connection, fields: dict[str, Any], shape: tuple[int, ...] = ()) -> RayHits:
    """`fields` are those of a TraceRaysRequest and of its channels. A lidar has its own shape."""
    channels = channels_of(fields)
    position = position_message(fields.pop("min_position", None))
    request = Reader().read(proto.TraceRaysRequest(scene=connection.scene), {
        "points": True, "channels": channels, "min_position": position, **fields})
    pieces = connection.transport.query("TraceRays", connection.scene, request)
    if request.HasField("lidar"):
        shape = (len(request.lidar.elevations_degrees) or 1, request.lidar.columns)
    return RayHits(*state_of(pieces[0]), shape, request.channels,
                   [one.channels for one in pieces], pieces)
