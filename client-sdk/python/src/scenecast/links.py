"""Links to a scene's page, and that page in a notebook."""

import html
import time

from . import proto
from .connection import Connection
from .errors import FailedPrecondition, PermissionDenied
from .transport import Transport

# A notebook keeps its output, and may be passed on. So a link in it does not last long.
_NOTEBOOK_LINK_SECONDS = 3600


def web_url_of(info: proto.ServerInfo, transport: Transport) -> str:
    """A server knows its port, but often not the name that reaches it. Empty if it has no page."""
    if info.web_url or not info.web_address:
        return info.web_url
    host, _, port = info.web_address.rpartition(":")
    ours = transport.address.rpartition(":")[0]
    on_loopback = all(name.startswith(("127.", "localhost", "[::1]")) for name in (host, ours))
    # On loopback, only a certificate could tell the two apart.
    if host in ("0.0.0.0", "[::]") or (transport.tls and on_loopback):
        host = ours
    return f"{'https' if transport.tls else 'http'}://{host}:{port}"


class Links:
    def __init__(self, connection: Connection, web_url: str) -> None:
        self._connection, self._web_url = connection, web_url
        self._embedded = ""
        self._renew_at = 0.0

    def create(self, seconds: float | None, page: str = "s") -> str:
        if not self._web_url:
            raise FailedPrecondition("the server does not serve browsers, so no link would open; "
                                     "start it with --web HOST:PORT")
        scene = self._connection.scene
        made = self._connection.transport.call("CreateLink", scene, proto.CreateLinkRequest(
            scene=scene, expire_after_seconds=seconds))
        # A browser would take these two names for folders.
        return f"{self._web_url}/{page}/{'?' if scene in ('.', '..') else ''}{scene}#{made.token}"

    def frame_html(self) -> str | None:
        """None if the server has no page, or this client may make no link."""
        if time.time() >= self._renew_at:
            try:
                self._embedded = self.create(_NOTEBOOK_LINK_SECONDS, "embed")
            except (FailedPrecondition, PermissionDenied):
                return None
            self._renew_at = time.time() + _NOTEBOOK_LINK_SECONDS / 2
        return (f'<iframe src="{html.escape(self._embedded)}" title="Live view" allowfullscreen '
                'style="width: 100%; height: 480px; border: 0"></iframe>')
