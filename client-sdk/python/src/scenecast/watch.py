"""The changes to a scene, as they happen."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from . import proto
from .connection import Connection
from .results import SceneState, state_of, time_of
from .shorthand.writer import to_dict
from .stream import Stream
from .transport import whole_messages


@dataclass(frozen=True, eq=False)
class Change:
    """To a node, a material or, if both are None, the scene's settings."""

    node: str | None
    material: str | None
    deleted: bool
    #: `value` is all of it. Otherwise it has those of `fields` that are still set.
    whole: bool
    fields: list[str]
    value: dict[str, Any]
    #: Any other fields of the protocol's Change, such as "written_instances".
    details: dict[str, Any]

    @staticmethod
    def of(message: proto.Change) -> "Change":
        rest = to_dict(message)
        value = {key: one for name in ("node", "material", "settings")
                 for key, one in rest.pop(name, {}).items()}
        return Change(rest.pop("node_id", None), rest.pop("material_id", None),
                      rest.pop("deleted", False), rest.pop("whole", False), rest.pop("fields", []),
                      value, rest)


@dataclass(frozen=True, eq=False)
class WatchEvent(SceneState):
    #: The changes are the whole scene, so discard what you have.
    snapshot: bool
    changes: list[Change]
    author: str
    time: datetime
    #: Lets a client that may not read history resume from here. Empty for others.
    resume_key: str


class Watch(Stream[WatchEvent]):
    """A snapshot, and then each change. It goes on after a broken connection, with no gap."""

    def __init__(self, connection: Connection, request: proto.WatchRequest) -> None:
        super().__init__(connection.transport)
        self._request = request
        self._start(lambda: self._transport.start("Watch", request.scene, request, None),
                    self._read)

    def _read(self, call: Any) -> Iterator[WatchEvent | None]:
        changes: list[Change] = []
        for event in whole_messages(call):
            changes += map(Change.of, event.changes)
            if event.more:
                continue
            self._request.resume_from.CopyFrom(event.position)
            self._request.resume_key = event.resume_key
            snapshot = event.kind == proto.WATCH_EVENT_KIND_SNAPSHOT
            if snapshot or event.kind == proto.WATCH_EVENT_KIND_TRANSACTION:
                yield WatchEvent(*state_of(event), snapshot, changes, event.author,
                                 time_of(event.time), event.resume_key)
            else:
                yield None
            changes = []
