"""Small values that calls return."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import proto
from .names import Name, unescape

UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


@dataclass(frozen=True)
class Position:
    """One state of a scene: after `revision` edits, and `tick` sixtieths of a second."""

    epoch: int = 0
    revision: int = 0
    tick: int = 0

    @staticmethod
    def of(message: proto.Position) -> "Position":
        return Position(message.epoch, message.revision, message.tick)

    def includes(self, other: "Position") -> bool:
        return (other.epoch in (0, self.epoch) and self.revision >= other.revision
                and self.tick >= other.tick)


def time_of(timestamp: Any) -> datetime:
    return UNIX_EPOCH + timedelta(seconds=timestamp.seconds, microseconds=timestamp.nanos // 1000)


@dataclass(frozen=True, eq=False)
class SceneState:
    """What comes with anything that was made from one state of a scene."""

    position: Position
    #: The caller's own time from the latest edit that had one, in nanoseconds.
    timestamp_ns: int | None

    @property
    def revision(self) -> int:
        return self.position.revision

    @property
    def tick(self) -> int:
        return self.position.tick

    @property
    def timestamp(self) -> float | None:
        """`timestamp_ns` in seconds."""
        return None if self.timestamp_ns is None else self.timestamp_ns / 10**9


#: A position, or anything that has one, such as a commit or a frame.
Moment = Position | SceneState


def position_of(moment: Moment) -> Position:
    return moment.position if isinstance(moment, SceneState) else moment


def position_message(moment: Moment | None) -> proto.Position | None:
    return None if moment is None else proto.Position(**asdict(position_of(moment)))


def state_of(message: Any) -> tuple[Position, int | None]:
    """The members of a SceneState, from a message that has them."""
    stamp = message.timestamp
    return (Position.of(message.position),
            stamp.seconds * 10**9 + stamp.nanos if message.HasField("timestamp") else None)


@dataclass(frozen=True, eq=False)
class Commit(SceneState):
    """An edit has been applied."""

    author: str
    time: datetime
    warnings: list[str]

    @staticmethod
    def of(message: proto.CommitResponse) -> "Commit":
        return Commit(*state_of(message), message.author, time_of(message.time),
                      [unescape(text) for text in message.warnings])


@dataclass(frozen=True, eq=False)
class _Subject:
    node: str
    #: Empty unless it is a part of a model.
    part: str
    #: None unless it is one of a node's instances.
    instance: int | None

    @property
    def name(self) -> Name:
        return (self.node, self.part) if self.part else self.node


def _subject_of(message: proto.Hit | proto.SeenObject) -> tuple[str, str, int | None]:
    return (unescape(message.node), message.part,
            message.instance if message.HasField("instance") else None)


@dataclass(frozen=True, eq=False)
class SeenObject(_Subject):
    """A node, a part or an instance that shows in `ids`."""

    id: int
    category: str
    pixels: int
    #: x, y, width and height, as in COCO.
    box: tuple[int, int, int, int]

    @staticmethod
    def of(message: proto.SeenObject) -> "SeenObject":
        box = message.box
        return SeenObject(*_subject_of(message), message.id, message.category, message.pixels,
                          (box.x, box.y, box.width, box.height))


def vector_of(message: proto.Vec3) -> NDArray[np.float64]:
    return np.array([message.x, message.y, message.z])


@dataclass(frozen=True, eq=False)
class Hit(_Subject):
    """Where a pick or a ray met a surface, in world space."""

    point: NDArray[np.float64]
    normal: NDArray[np.float64]
    distance: float

    @staticmethod
    def of(message: proto.Hit) -> "Hit | None":
        return Hit(*_subject_of(message), vector_of(message.point), vector_of(message.normal),
                   message.distance) if message.node else None
