"""Exceptions, one for each of gRPC's codes that a program may want to tell apart."""

from . import proto
from .names import unescape
from .schema import short_names_of


class Error(Exception):
    """A call failed. The message is for people, and the attributes are for programs."""

    def __init__(self, message: str, *, reason: str = "", field: str = "",
                 operation: int | None = None) -> None:
        super().__init__(message)
        #: As in error.proto, such as "NODE_NOT_FOUND". Empty if the server gave none.
        self.reason = reason
        #: The path of the field that was refused, such as "node.position.x".
        self.field = field
        #: The index of the edit's operation that was refused.
        self.operation = operation

    def within(self, context: str) -> "Error":
        """The same error, with `context` before its message."""
        return type(self)(f"{context}: {self}", reason=self.reason, field=self.field,
                          operation=self.operation)


class InvalidArgument(Error, ValueError):
    """The request is wrong, whatever the scene holds."""


class DeadlineExceeded(Error, TimeoutError):
    """There was no answer in time."""


class NotFound(Error, LookupError):
    """A scene, a node, a file or the like does not exist."""


class AlreadyExists(Error):
    """The name is taken."""


class PermissionDenied(Error):
    """The access token does not allow it."""


class ResourceExhausted(Error):
    """It would pass one of the server's limits."""


class FailedPrecondition(Error):
    """The scene's state rules it out."""


class Aborted(Error):
    """Another client got there first. Read the scene again before you retry."""


class Unavailable(Error, ConnectionError):
    """The server cannot be reached."""


class Unauthenticated(Error):
    """The access token is missing or unknown."""


class SceneWarning(UserWarning):
    """The server accepted something that it will not show, such as a model's missing texture."""


_BY_CODE: dict[int, type[Error]] = {
    3: InvalidArgument, 4: DeadlineExceeded, 5: NotFound, 6: AlreadyExists, 7: PermissionDenied,
    8: ResourceExhausted, 9: FailedPrecondition, 10: Aborted, 14: Unavailable, 16: Unauthenticated}


def error_from(error: proto.Error) -> Error:
    return _BY_CODE.get(error.code, Error)(
        unescape(error.message), field=error.field,
        reason=short_names_of("Reason").get(error.reason, "").upper() if error.reason else "",
        operation=error.operation if error.HasField("operation") else None)
