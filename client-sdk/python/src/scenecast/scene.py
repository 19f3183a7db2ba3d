"""One scene on a server."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import proto
from .channels import channels_of
from .connection import Connection
from .edit import Edit
from .errors import Error
from .frame import Frame
from .history import Past, Revision, list_revisions, moment_message
from .links import Links
from .names import Name
from .rays import RayHits, trace
from .results import Commit, Moment, Position, position_message
from .scene_file import Source, load_scene, operations_of
from .schema import METHODS, class_of, fields_of
from .shorthand.reader import Reader
from .shorthand.scalars import wrong
from .shorthand.writer import to_dict
from .shots import DEFAULT_SIZE, Camera, Size, read_shot
from .stills import ready_request, render_stills
from .transport import whole_messages
from .upload import AssetSource, Progress, Uploader
from .view import View
from .watch import Watch, WatchEvent

Folder = str | os.PathLike[str] | None


class Scene:
    """Get one from `Client.scene`. Threads may share it. In a notebook it shows a live view."""

    def __init__(self, connection: Connection, web_url: str) -> None:
        #: For the package itself.
        self.connection = connection
        self.name = connection.scene
        self._transport = connection.transport
        self._links = Links(connection, web_url)

    def __repr__(self) -> str:
        return f"<scenecast.Scene {self.name!r} at {self._transport.address}>"

    def _repr_html_(self) -> str | None:
        return self._links.frame_html()

    def _repr_png_(self) -> bytes:
        return self.render(codec="png").encoded

    def apply(self, source: Source, *, replace: bool = False, progress: Progress | None = None,
              root: Folder = None) -> Commit:
        """Merges in a scene file, as a dict or a path, and uploads the files that it names.

        With `replace`, it also removes what the file leaves out. `root` is as in `upload`.
        """
        file = load_scene(source)
        folder = file.path.parent if file.path else Path()
        try:
            Uploader(self.connection, progress, folder,
                     root or (folder if file.path else None)).fill_in(file.pending)
            first = [proto.Operation(clear_scene={})] if replace else []
            return self.connection.commit(
                proto.CommitRequest(operations=first + operations_of(file.scene)))
        except Error as error:
            raise error.within(str(file.path)) if file.path else error from None

    def commit(self, edit: Edit, *, progress: Progress | None = None,
               root: Folder = None) -> Commit:
        """Applies an edit at most once, even if the connection breaks."""
        return self.connection.commit(
            ready_request(edit, self.connection, progress=progress, root=root))

    @contextmanager
    def edit(self) -> Iterator[Edit]:
        """Gives an edit, and commits it at the end of the `with`, unless that raised."""
        yield (edit := Edit())
        self.commit(edit)

    def step(self, seconds: float) -> Commit:
        """Advances a manual clock."""
        return self.commit(Edit().step(seconds))

    def upload(self, source: AssetSource, *, progress: Progress | None = None,
               root: Folder = None) -> proto.Asset:
        """Uploads a file, its bytes or an image's pixels, for any field that takes an asset.

        A model goes with the files that it names. They may lie in its folder, in a folder of
        textures beside that, in a URDF file's package, or in `root`.
        """
        return Uploader(self.connection, progress, root=root).upload(source)

    def read(self, *, revision: Past | None = None, **node_filter: Any) -> dict[str, Any]:
        """What was written, now or at a revision, as `apply` takes it.

        Other keywords are a NodeFilter's fields.
        """
        request = proto.ReadSceneRequest(scene=self.name, moment=moment_message(revision))
        Reader().read(request.filter, node_filter)
        scene = proto.Scene()
        for piece in whole_messages(self._transport.query("ReadScene", self.name, request)):
            scene.MergeFrom(piece.part)
        return {"nodes": {}, "materials": {}, **to_dict(scene)}

    def log(self, *, first: int = 0, last: int | None = None,
            node: str | None = None) -> Iterator[Revision]:
        """Who changed what and when, the newest first. With `node`, only what changed that."""
        return list_revisions(self.connection, {"first": first, "last": last, "node": node})

    def purge_history(self) -> int:
        """Deletes the scene's history, and returns the revision at which it now starts."""
        request = proto.PurgeHistoryRequest(scene=self.name)
        return int(self._transport.query("PurgeHistory", self.name, request).revision)

    def position(self) -> Position:
        return Position(**self.call("GetSceneInfo")["position"])

    def watch(self, *, resume_from: Moment | None = None, max_rate: float | None = None,
              **node_filter: Any) -> Watch:
        """Starts with a snapshot, unless it resumes. Other keywords are a NodeFilter's fields."""
        return Watch(self.connection, Reader().read(proto.WatchRequest(scene=self.name), {
            "filter": node_filter, "max_rate": max_rate,
            "resume_from": position_message(resume_from),
            "resume_key": resume_from.resume_key if isinstance(resume_from, WatchEvent) else None}))

    def render(self, size: Size = DEFAULT_SIZE, camera: Camera = None, *, depth: bool = False,
               ids: bool = False, normals: bool = False, flow: bool = False,
               edit: Edit | None = None, **options: Any) -> Frame:
        """A still of (width, height) pixels. `edit` is committed first, in the same call.

        `options` are `part_ids`, `instance_ids`, `min_opacity`, `transparent`, `codec`,
        `min_position`, and the other fields of a Shot, such as `quality`. With `revision`, and
        perhaps `tick`, it shows the scene as it was then.
        """
        return self.render_many([camera], size, depth=depth, ids=ids, normals=normals, flow=flow,
                                edit=edit, **options)[0]

    def render_many(self, cameras: Sequence[Camera], size: Size = DEFAULT_SIZE, *,
                    depth: bool = False, ids: bool = False, normals: bool = False,
                    flow: bool = False, edit: Edit | None = None, **options: Any) -> list[Frame]:
        """As `render`, with a still for each camera. All are of one state, and drawn together."""
        return render_stills([(self.connection, {
            "cameras": cameras, "size": size, "depth": depth, "ids": ids,
            "normals": normals, "flow": flow, "edit": edit, **options})])[0]

    def view(self, size: Size = DEFAULT_SIZE, camera: Camera = None, *, codec: str = "raw",
             stream: Mapping[str, Any] | None = None, revision: Past | None = None,
             tick: int | None = None, **options: Any) -> View:
        """Live frames. It takes the channels, the moment and the Shot's fields that `render` does.

        `stream` has any other fields of StreamSettings, such as `max_fps`.
        """
        request = proto.OpenView(scene=self.name, name=self.connection.author,
                                 client_key=self.connection.key,
                                 moment=moment_message(revision, tick))
        Reader().read(request.stream, {"codecs": [codec], "channels": channels_of(options),
                                       **(stream or {})}, "stream")
        read_shot(request.shot, self.connection, size, camera, options)
        return View(self.connection, request)

    def trace_rays(self, origins: ArrayLike, directions: ArrayLike, *, frame: Name | None = None,
                   **options: Any) -> RayHits:
        """The nearest triangle along each ray. The arrays end in x, y and z, and are broadcast.

        They are in the space of the node or part `frame`, or else the world. `options` are `ids`,
        `part_ids`, `instance_ids`, `normals`, and the other fields of a TraceRaysRequest.
        """
        starts, ways = np.asarray(origins), np.asarray(directions)
        try:
            shape = np.broadcast_shapes(starts.shape, ways.shape)
        except ValueError:
            shape = ()
        if starts.shape[-1:] != (3,) or ways.shape[-1:] != (3,) or not shape:
            raise wrong(ways, "directions", f"rows of 3 that go with origins of {starts.shape}")
        return trace(self.connection, {
            "origins": starts if starts.size == 3 else np.broadcast_to(starts, shape),
            "directions": np.broadcast_to(ways, shape), "frame": frame, **options}, shape[:-1])

    def lidar(self, frame: Name | None = None, *, columns: int = 1024, elevations: ArrayLike = (0,),
              azimuths: tuple[float, float] = (-180, 180), axis: str | None = None,
              **options: Any) -> RayHits:
        """A scan from a node or a part, with a row for each elevation. Angles are in degrees.

        `options` are as in `trace_rays`.
        """
        return trace(self.connection, {"frame": frame, "lidar": {
            "columns": columns, "elevations_degrees": np.ravel(elevations), "axis": axis,
            "min_azimuth_degrees": azimuths[0], "max_azimuth_degrees": azimuths[1]}, **options})

    def bounds(self, name: Name = "") -> NDArray[np.float64] | None:
        """The lowest and highest corners of a node, a part or the scene. None if nothing shows."""
        found = self.call("GetBounds", node=name)
        return np.array([found["min"], found["max"]]) if "min" in found else None

    def describe_model(self, node: str) -> proto.ModelInfo:
        """The parts, joints, clips and materials of a node's model."""
        request = Reader().read(proto.DescribeModelRequest(scene=self.name), {"node": node})
        info: proto.ModelInfo = self._transport.query("DescribeModel", self.name, request)
        while request.first_part < len(info.parts) < info.part_count:
            request.first_part = len(info.parts)
            info.parts.extend(self._transport.query("DescribeModel", self.name, request).parts)
        return info

    def share(self, expire_after_seconds: float | None = None) -> str:
        """A link that shows this scene in a browser, and gives nothing else. It lasts 7 days."""
        return self._links.create(expire_after_seconds)

    def call(self, method: str, /, **fields: Any) -> dict[str, Any]:
        """Makes any call of service.proto that has one request and one response, as dicts."""
        known = [name for name, one in METHODS.items()
                 if not one.client_streaming and not one.server_streaming]
        if method not in known:
            raise wrong(method, "the method", f"one of {', '.join(known)}")
        request = class_of(METHODS[method].input_type)()
        if "scene" in fields_of(request.DESCRIPTOR.name):
            fields["scene"] = self.name
        Reader().read(request, fields)
        if method.startswith(("Create", "Delete", "Revoke", "Connect")):
            return to_dict(self._transport.call(method, self.name, request))
        return to_dict(self._transport.query(method, self.name, request))
