"""A transaction in the making."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any

from numpy.typing import ArrayLike

from . import proto
from .history import Past, moment_message
from .names import part_name
from .results import UNIX_EPOCH, Moment, position_message
from .shorthand.reader import PendingAsset, Reader
from .shorthand.scalars import wrong

Fields = Mapping[str, Any] | None


class Edit:
    """Operations that apply in order, all or none. Nothing is sent until a scene commits it.

    Values are written as in a scene file, in a dict or as keywords. A patch leaves alone the fields
    that it leaves out, after resetting those in `clear`, such as "light" or "mesh.material". Each
    method returns the edit.
    """

    def __init__(self) -> None:
        self.request = proto.CommitRequest()
        self.pending: list[PendingAsset] = []

    def add(self, **operation: Any) -> "Edit":
        """Any one operation of operation.proto, such as `push={"id": "ball", ...}`."""
        if len(operation) != 1:
            raise wrong(list(operation), "the operation", "one keyword")
        reader = Reader()
        try:
            reader.read(self.request.operations.add(), operation)
        except BaseException:
            del self.request.operations[-1]
            raise
        self.pending += reader.pending
        return self

    def _patch(self, operation: str, id: str | None, values: Fields, clear: Sequence[str],
               fields: dict[str, Any]) -> "Edit":
        patch: dict[str, Any] = {operation.partition("_")[2]: {**(values or {}), **fields},
                                 "clear": clear}
        return self.add(**{operation: patch if id is None else {"id": id, **patch}})

    def set_node(self, id: str, node: Fields = None, /, *, clear: Sequence[str] = (),
                 **fields: Any) -> "Edit":
        """Creates or changes a node."""
        return self._patch("upsert_node", id, node, clear, fields)

    def create_node(self, id: str, node: Fields = None, /, **fields: Any) -> "Edit":
        """Fails if it exists."""
        return self._patch("create_node", id, node, (), fields)

    def update_node(self, id: str, node: Fields = None, /, *, clear: Sequence[str] = (),
                    **fields: Any) -> "Edit":
        """Fails if it is missing."""
        return self._patch("update_node", id, node, clear, fields)

    def delete_node(self, id: str, *, cascade: bool = False) -> "Edit":
        """Without `cascade`, it fails if the node has children."""
        return self.add(delete_node={"id": id, "cascade": cascade})

    def set_part(self, part: tuple[str, str], /, **fields: Any) -> "Edit":
        """Changes one part of a node's model."""
        if isinstance(part, str):
            raise wrong(part, "the part", "a pair of a node and a part")
        return self.update_node(part[0], parts={part[1]: fields})

    def reset_part(self, part: tuple[str, str]) -> "Edit":
        return self.update_node(part[0], clear=[f"parts.{part_name(part[1])}"])

    def move_nodes(self, ids: Sequence[str], *, positions: ArrayLike | None = None,
                   rotations: ArrayLike | None = None, scales: ArrayLike | None = None,
                   in_seconds: float | None = None) -> "Edit":
        """Each array has a row for each node. A rotation is a quaternion's x, y, z and w."""
        return self.add(move_nodes={"ids": ids, "positions": positions, "rotations": rotations,
                                    "scales": scales, "in_seconds": in_seconds})

    def write_instances(self, id: str, first: int = 0, **arrays: ArrayLike) -> "Edit":
        """Changes or adds a run of a node's instances."""
        return self.add(write_instances={"id": id, "range": {"first": first, **arrays}})

    def write_vertices(self, id: str, first: int = 0, **arrays: ArrayLike) -> "Edit":
        """Rewrites a run of the vertices of a node's triangles."""
        return self.add(write_vertices={"id": id, "range": {"first": first, **arrays}})

    def set_material(self, id: str, material: Fields = None, /, *, clear: Sequence[str] = (),
                     **fields: Any) -> "Edit":
        """Creates or changes a material."""
        return self._patch("upsert_material", id, material, clear, fields)

    def delete_material(self, id: str) -> "Edit":
        return self.add(delete_material={"id": id})

    def set_settings(self, settings: Fields = None, /, *, clear: Sequence[str] = (),
                     **fields: Any) -> "Edit":
        """Changes the scene's own fields, such as `up`, `clock` and `environment`."""
        return self._patch("update_scene", None, settings, clear, fields)

    def clear_scene(self) -> "Edit":
        return self.add(clear_scene={})

    def step(self, seconds: float) -> "Edit":
        """Advances a manual clock."""
        return self.add(step={"seconds": seconds})

    def undo(self) -> "Edit":
        """Takes back this client's latest edit. It must be the only operation."""
        return self.add(undo={})

    def redo(self) -> "Edit":
        return self.add(redo={})

    def restore_revision(self, revision: Past, *, tick: int | None = None,
                         live: bool = False) -> "Edit":
        """Returns the scene to a revision, and with `live` to its live state too."""
        return self.add(restore_revision={"moment": moment_message(revision, tick), "live": live})

    def require(self, *, node: str | None = None, material: str | None = None, field: str = "",
                exists: bool | None = None, unchanged_since: Moment | None = None) -> "Edit":
        """A condition on a node, a material or the settings. If it fails, Aborted is raised."""
        self.request.preconditions.append(Reader().read(proto.Precondition(), {
            "node": node, "material": material, "field": field, "exists": exists,
            "unchanged_since": position_message(unchanged_since)}))
        return self

    def volatile(self) -> "Edit":
        """For live feeds: it does not wait for the disk, can be lost, and cannot be undone."""
        self.request.is_volatile = True
        return self

    def timestamp(self, time: float | datetime) -> "Edit":
        """A time of your own, in seconds or as a datetime. Frames repeat it."""
        if isinstance(time, datetime):
            since_epoch = time.astimezone() - UNIX_EPOCH
            return self.timestamp_ns(since_epoch // timedelta(microseconds=1) * 1000)
        if not math.isfinite(time):
            raise wrong(time, "the timestamp", "finite")
        return self.timestamp_ns(round(Fraction(float(time)) * 10**9))

    def timestamp_ns(self, nanoseconds: int) -> "Edit":
        """The same in nanoseconds, as ROS has it."""
        seconds, nanos = divmod(nanoseconds, 10**9)
        Reader().read(self.request.timestamp, {"seconds": seconds, "nanos": nanos}, "timestamp")
        return self
