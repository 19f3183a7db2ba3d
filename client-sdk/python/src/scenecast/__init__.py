"""The Python client of a Scenecast render server. Start with `connect` or `start_server`."""

import pkgutil

from .client import Client, connect
from .compare import Comparison, Tolerance, compare
from .edit import Edit
from .errors import (Aborted, AlreadyExists, DeadlineExceeded, Error, FailedPrecondition,
                     InvalidArgument, NotFound, PermissionDenied, ResourceExhausted,
                     SceneWarning, Unauthenticated, Unavailable)
from .frame import Frame
from .history import ChangeSummary, Revision
from .names import Name, escape, unescape
from .rays import RayHits
from .results import Commit, Hit, Position, SeenObject
from .scene import Scene
from .server import Server, start_server
from .stream import Closed
from .transport import Tls
from .view import View
from .watch import Change, Watch, WatchEvent

# Stubs that protoc has generated are `scenecast.v1`, and this package must not hide them.
__path__ = pkgutil.extend_path(__path__, __name__)

__all__ = [
    "Aborted", "AlreadyExists", "Change", "ChangeSummary", "Client", "Closed", "Commit",
    "Comparison", "DeadlineExceeded", "Edit", "Error", "FailedPrecondition", "Frame", "Hit",
    "InvalidArgument", "Name", "NotFound", "PermissionDenied", "Position", "RayHits",
    "ResourceExhausted", "Revision", "Scene", "SceneWarning", "SeenObject", "Server", "Tls",
    "Tolerance", "Unauthenticated", "Unavailable", "View", "Watch", "WatchEvent", "compare",
    "connect", "escape", "start_server", "unescape",
]
