"""A Scenecast server, as its client sees it."""

import os
import secrets
from collections.abc import Sequence
from typing import Any

from . import proto
from .connection import Connection
from .edit import Edit
from .errors import InvalidArgument, Unavailable
from .frame import Frame
from .history import moment_message
from .links import web_url_of
from .scene import Scene
from .shorthand.reader import Reader
from .shorthand.scalars import wrong
from .stills import render_stills
from .transport import Tls, Transport


def _tls_of_environment() -> Tls | None:
    tls = Tls(*(os.environ.get(f"SCENECAST_TLS_{name}", "") for name in ("CA", "CERT", "KEY")))
    return tls if os.environ.get("SCENECAST_TLS") == "1" or tls != Tls() else None


class Client:
    """With its scenes it is one client, for locks, owned nodes and undo. Threads may share it."""

    def __init__(self, transport: Transport, author: str, web_url: str = "") -> None:
        self._transport, self._author = transport, author
        self._key = secrets.token_hex(16)
        self._scenes: dict[str, Scene] = {}
        self.address = transport.address
        #: The server's version, device and limits.
        self.info: proto.ServerInfo = transport.call("GetServerInfo", "",
                                                     proto.GetServerInfoRequest())
        self._web_url = web_url or web_url_of(self.info, transport)

    def scene(self, name: str, *, create: bool = True, **options: Any) -> Scene:
        """The scene of that name. With `create`, it is made if it is missing.

        `options` then apply: `ephemeral`, `expire_after_seconds`, and `copy_of` with
        `checkpoint`, or with `revision`, `tick` and `live`.
        """
        if moment := moment_message(options.pop("revision", None), options.pop("tick", None)):
            options["moment"] = moment
        create = create and self.info.role != proto.ROLE_PIXELS
        request = (proto.CreateSceneRequest(allow_existing=True) if create
                   else proto.GetSceneInfoRequest())
        Reader().read(request, {"scene": name, **options})
        self._transport.query("CreateScene" if create else "GetSceneInfo", name, request)
        connection = Connection(self._transport, name, self._author, self._key)
        return self._scenes.setdefault(name, Scene(connection, self._web_url))

    def list_scenes(self) -> list[proto.SceneInfo]:
        request, scenes = proto.ListScenesRequest(), []
        while True:
            page = self._transport.query("ListScenes", "", request)
            scenes += page.scenes
            request.page_token = page.next_page_token
            if not request.page_token:
                return scenes

    def delete_scene(self, name: str) -> None:
        self._transport.call("DeleteScene", name, proto.DeleteSceneRequest(scene=name))
        self._scenes.pop(name, None)

    def render_many(self, scenes: Sequence[Scene], *, edits: Sequence[Edit | None] | None = None,
                    **options: Any) -> list[list[Frame]]:
        """`Scene.render_many` for each scene, in one call. Each edit is its own transaction."""
        if "edit" in options:
            raise InvalidArgument("many scenes take `edits`, a list, in place of `edit`")
        if not all(isinstance(scene, Scene) for scene in scenes):
            raise wrong(scenes, "scenes", "a list of what `scene` returns")
        if edits is not None and len(edits) != len(scenes):
            raise wrong(edits, "edits", f"a list of {len(scenes)}, with one for each scene")
        return render_stills([(scene.connection, {**options, "edit": edits[i] if edits else None})
                              for i, scene in enumerate(scenes)]) if scenes else []

    def close(self) -> None:
        """Ends its views and watches, and gives up its locks and owned nodes."""
        for scene in list(self._scenes.values()):
            scene.connection.close()
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(address: str | None = None, *, token: str | None = None, tls: Tls | None = None,
            author: str = "", timeout: float = 60, reconnect_for: float = 30,
            web_url: str = "") -> Client:
    """Raises Unavailable at once if no server is at HOST:PORT.

    The address, the token and TLS default to $SCENECAST_SERVER or 127.0.0.1:7421, $SCENECAST_TOKEN
    and $SCENECAST_TLS*. Each call has `timeout` seconds, and tries again for `reconnect_for` after
    a break. `web_url` is where browsers reach the server, if it cannot know that itself.
    """
    def attempt() -> Client:
        transport = Transport(address or os.environ.get("SCENECAST_SERVER") or "127.0.0.1:7421",
                              os.environ.get("SCENECAST_TOKEN", "") if token is None else token,
                              tls or _tls_of_environment(), timeout, reconnect_for)
        try:
            return Client(transport, author, web_url)
        except BaseException:
            transport.close()
            raise

    try:
        return attempt()
    except Unavailable:
        # gRPC 1.51 now and then fails one of several connections that a process begins at once.
        pass
    return attempt()
