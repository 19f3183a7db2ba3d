"""What frames and ray casts have in common: depth, IDs, normals and flow."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import proto
from .errors import InvalidArgument
from .names import Name, part_name
from .results import SceneState, SeenObject


def channels_of(options: dict[str, Any]) -> dict[str, Any]:
    """Takes the keywords that choose channels out of `options`, as the fields of a Channels."""
    wanted = {name: options.pop(name) for name in (
        "depth", "ids", "part_ids", "instance_ids", "normals", "flow", "min_opacity")
        if name in options}
    if wanted.get("part_ids") or wanted.get("instance_ids"):
        wanted["ids"] = True
    return wanted


def joined(pieces: Iterable[bytes], dtype: str, shape: tuple[int, ...], name: str) -> NDArray[Any]:
    """A writable array. It raises if `name` was not asked for, and so has no bytes."""
    data = bytearray().join(pieces)
    if not data and 0 not in shape:
        raise InvalidArgument(f"it has no {name}; ask with {name}=True")
    return np.frombuffer(data, dtype).reshape(shape)


@dataclass(frozen=True, eq=False)
class Measurement(SceneState):
    #: Rows and columns or, for a list of rays, their number.
    shape: tuple[int, ...]
    _asked: proto.Channels = field(repr=False)
    _channels: list[proto.ChannelData] = field(repr=False)

    def _channel(self, name: str, dtype: str, *numbers: int) -> NDArray[Any]:
        return joined((getattr(piece, name) for piece in self._channels), dtype,
                      self.shape + numbers, name)

    @cached_property
    def ids(self) -> NDArray[np.int32]:
        """The `id` of one of `objects`, or 0. An object has the same in every frame."""
        return self._channel("ids", "<i4")

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        """Unit vectors, or zeros where there is no surface."""
        return self._channel("normals", "<f4", 3)

    @cached_property
    def objects(self) -> list[SeenObject]:
        """Those that show in `ids`, in order of name."""
        if not self.ids.any():
            return []
        return [SeenObject.of(one) for piece in self._channels for one in piece.objects]

    def mask(self, name: Name, instance: int | None = None) -> NDArray[np.bool_]:
        """Where a node's own surfaces show, or one of its parts or instances."""
        node, part = (name, None) if isinstance(name, str) else (name[0], part_name(name[1]))
        for needed, option in ((part, "part_ids"), (instance, "instance_ids")):
            if needed is not None and not getattr(self._asked, option):
                raise InvalidArgument(f"it has no {option}; ask with {option}=True")
        return np.isin(self.ids, [one.id for one in self.objects if one.node == node
                                  and part in (None, one.part)
                                  and instance in (None, one.instance)])

    def labels(self, categories: Sequence[str]) -> NDArray[np.int32]:
        """The place of each pixel's category in `categories`, counted from 1, or else 0."""
        if isinstance(categories, str):
            raise InvalidArgument(f'categories is "{categories}"; it must be a list')
        numbers = {category: index + 1 for index, category in enumerate(categories)}
        table = np.array(sorted([(0, 0)] + [(one.id, numbers.get(one.category, 0))
                                            for one in self.objects]), np.int32)
        return np.asarray(table[np.searchsorted(table[:, 0], self.ids), 1])
