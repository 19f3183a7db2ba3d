"""Renders stills, of one scene or of many."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from . import proto
from .channels import channels_of
from .connection import Connection, Delivery, announce, deliver
from .edit import Edit
from .errors import InvalidArgument, SceneWarning
from .frame import Frame
from .history import Past, moment_message
from .results import Moment, position_message
from .shorthand.abbreviations import is_list
from .shorthand.reader import Reader
from .shorthand.scalars import wrong
from .shots import DEFAULT_SIZE, Camera, Size, read_shot
from .upload import Uploader


def _fill_in(request: proto.SceneStills, connection: Connection, /,
             cameras: Sequence[Camera] = (None,), size: Size = DEFAULT_SIZE,
             edit: Edit | None = None, transparent: bool = False, codec: str = "raw",
             min_position: Moment | None = None, revision: Past | None = None,
             tick: int | None = None, **options: Any) -> None:
    if "camera" in options:
        raise InvalidArgument("many stills take `cameras`, a list, in place of `camera`")
    if not is_list(cameras):
        raise wrong(cameras, "cameras", "a list")
    Reader().read(request, {
        "scene": connection.scene, "codec": codec, "transparent": transparent,
        "channels": channels_of(options),
        "min_position": position_message(min_position),
        "moment": moment_message(revision, tick)})
    for camera in cameras:
        read_shot(request.shots.add(), connection, size, camera, options)
    if edit is not None:
        request.commit.CopyFrom(ready_request(edit, connection))


def ready_request(edit: Edit, connection: Connection, **upload: Any) -> proto.CommitRequest:
    """A copy of the edit's request, once the files that it names have been uploaded."""
    if not isinstance(edit, Edit):
        raise wrong(edit, "the edit", "a scenecast.Edit")
    Uploader(connection, **upload).fill_in(edit.pending)
    request = proto.CommitRequest()
    request.CopyFrom(edit.request)
    return request


def render_stills(scenes: Sequence[tuple[Connection, Mapping[str, Any]]]) -> list[list[Frame]]:
    """Each scene comes with the keywords of `Scene.render_many`."""
    transport = scenes[0][0].transport
    request = proto.RenderManyRequest()
    commits = {}
    for connection, options in scenes:
        if connection.transport is not transport:
            raise InvalidArgument("the scenes of one call must be of one client")
        _fill_in(share := request.scenes.add(), connection, **options)
        if share.HasField("commit"):
            commits[connection.scene] = Delivery(connection, share.commit)
    deadline = transport.deadline()
    routing = request.scenes[0].scene if len(scenes) == 1 else ""

    def attempt() -> dict[tuple[str, int | None], list[proto.StillPiece]]:
        pieces = defaultdict(list)
        with transport.translating():
            for response in transport.start("RenderMany", routing, request, deadline):
                for piece in response.pieces:
                    if committed := piece.HasField("committed"):
                        commits[piece.scene].applied = True
                    pieces[piece.scene, None if committed else piece.shot].append(piece)
        return pieces

    pieces = deliver(transport, list(commits.values()), deadline, attempt)
    for name in commits:
        announce(pieces[name, None][0].committed)
    frames = [[Frame.of(own[0].info, share.channels, [one.color for one in own],
                        [one.channels for one in own], share.transparent)
               for own in (pieces[share.scene, shot] for shot in range(len(share.shots)))]
              for share in request.scenes]
    for (_, options), stills in zip(scenes, frames):
        if options.get("size", DEFAULT_SIZE) is DEFAULT_SIZE:
            _warn_if_stretched(stills)
    return frames


def _warn_if_stretched(frames: list[Frame]) -> None:
    for frame in frames:
        lens = frame.info.lens.intrinsics
        if lens.width * frame.info.height != lens.height * frame.info.width:
            warnings.warn(f"the camera is calibrated for {lens.width}x{lens.height}, so the "
                          "default size stretches its picture; give `size`", SceneWarning)
