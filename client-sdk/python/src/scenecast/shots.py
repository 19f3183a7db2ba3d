"""Builds the shots of stills and views from keywords."""

from collections.abc import Mapping
from typing import Any

from . import proto
from .connection import Connection
from .names import Name
from .shorthand.abbreviations import is_list
from .shorthand.reader import Reader
from .shorthand.scalars import wrong
from .upload import Uploader

#: A node or a part that has a camera, the fields of a FreeCamera, or None for the scene's own.
Camera = Name | Mapping[str, Any] | None
Size = tuple[int, int]

DEFAULT_SIZE = (640, 480)


def read_shot(shot: proto.Shot, connection: Connection, size: Size, camera: Camera,
              fields: Mapping[str, Any]) -> proto.Shot:
    """`fields` are any others of a Shot. The files that they name are uploaded."""
    if not is_list(size) or len(size) != 2:
        raise wrong(size, "size", "(width, height)")
    reader = Reader()
    reader.read(shot, {"width": size[0], "height": size[1],
                       "free_camera" if isinstance(camera, Mapping) else "camera": camera,
                       **fields})
    if reader.pending:
        Uploader(connection).fill_in(reader.pending)
    return shot
