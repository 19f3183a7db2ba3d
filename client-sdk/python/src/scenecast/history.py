"""A scene's history: naming a moment of it, and listing its revisions."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from . import proto
from .connection import Connection
from .errors import InvalidArgument
from .names import unescape
from .results import Moment, Position, SceneState, position_of, time_of
from .shorthand.reader import Reader

#: A revision's number, which means its last tick, or the very moment of a commit or a frame.
Past = int | Moment


def moment_message(revision: Past | None, tick: int | None = None) -> proto.Moment | None:
    if revision is None:
        if tick is not None:
            raise InvalidArgument("`tick` is a tick of a revision, so it needs `revision`")
        return None
    fields: dict[str, Any] = (asdict(position_of(revision))
                              if isinstance(revision, (Position, SceneState))
                              else {"revision": revision})
    return Reader().read(proto.Moment(), fields if tick is None else {**fields, "tick": tick})


@dataclass(frozen=True)
class ChangeSummary:
    """What a revision did to a node or a material or, if both are None, to the settings."""

    #: "created", "updated" or "deleted".
    kind: str
    node: str | None
    material: str | None
    #: For an update: the top-level fields that changed.
    fields: tuple[str, ...]

    @staticmethod
    def of(message: proto.ChangeSummary) -> "ChangeSummary":
        return ChangeSummary(
            ("", "created", "updated", "deleted")[message.kind],
            unescape(message.node_id) if message.HasField("node_id") else None,
            message.material_id if message.HasField("material_id") else None,
            tuple(message.fields))


@dataclass(frozen=True)
class Revision:
    """One revision that a scene retains."""

    #: Where its commit left the scene.
    position: Position
    last_tick: int
    #: "edit", "undo", "redo", "restore", or "start" for the one that history starts with.
    kind: str
    author: str
    time: datetime | None
    #: The first 20 of `change_count`.
    changes: tuple[ChangeSummary, ...]
    change_count: int

    @property
    def revision(self) -> int:
        return self.position.revision

    @staticmethod
    def of(message: proto.RevisionInfo) -> "Revision":
        return Revision(Position.of(message.position), message.last_tick,
                        ("", "edit", "undo", "redo", "start", "restore")[message.kind],
                        message.author,
                        time_of(message.time) if message.HasField("time") else None,
                        tuple(map(ChangeSummary.of, message.changes)), message.change_count)


def list_revisions(connection: Connection, fields: dict[str, Any]) -> Iterator[Revision]:
    request = Reader().read(proto.ListRevisionsRequest(scene=connection.scene), fields)
    while True:
        page = connection.transport.query("ListRevisions", connection.scene, request)
        yield from map(Revision.of, page.revisions)
        if not page.HasField("next_last"):
            return
        request.last, request.page_size = page.next_last, 1000
