"""A scene's connection token, and the numbers that make each of its commits apply once."""

import threading
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from . import proto
from .errors import (DeadlineExceeded, Error, SceneWarning, Unauthenticated, Unavailable,
                     error_from)
from .results import Commit
from .transport import CHUNK_BYTES, Transport

T = TypeVar("T")


def announce(response: proto.CommitResponse) -> Commit:
    commit = Commit.of(response)
    for text in commit.warnings:
        warnings.warn(text, SceneWarning)
    return commit


def _in_pieces(request: proto.CommitRequest) -> Iterator[proto.CommitRequest]:
    header = {"scene": request.scene, "token": request.token, "sequence": request.sequence}
    piece = proto.CommitRequest(**{field.name: value for field, value in request.ListFields()
                                   if field.name != "operations"})
    size = 0
    for operation in request.operations:
        more = operation.ByteSize()
        if size > 0 and size + more > CHUNK_BYTES:
            piece.more = True
            yield piece
            piece, size = proto.CommitRequest(**header), 0
        piece.operations.append(operation)
        size += more
    yield piece


def _keep_alive(transport: Transport, request: proto.KeepAliveRequest, seconds: float,
                stop: threading.Event) -> None:
    """So an idle client keeps its owned nodes and its undo."""
    while not stop.wait(seconds):
        try:
            transport.query("KeepAlive", request.scene, request)
        except (Unavailable, DeadlineExceeded):
            continue
        except Error:
            return


class Connection:
    """Thread-safe. It asks for a token when it first needs one, and keeps that alive."""

    def __init__(self, transport: Transport, scene: str, author: str, key: str) -> None:
        self.transport, self.scene, self.author, self.key = transport, scene, author, key
        self._lock = threading.Lock()
        self._token = ""
        self._sequence = 0
        self._stop_keeping: Callable[[], object] = lambda: None

    def close(self) -> None:
        with self._lock:
            self._stop_keeping()
            token, self._token = self._token, ""
        # If this fails, the token expires by itself.
        with suppress(Error):
            if token:
                request = proto.DisconnectRequest(scene=self.scene, token=token)
                self.transport.call("Disconnect", self.scene, request, self.transport.deadline(0.5))

    def stamp(self, request: proto.CommitRequest, refused_token: str = "") -> None:
        """Fills in the scene, the token and the next sequence number."""
        with self._lock:
            if self._token in ("", refused_token):
                self._connect()
            self._sequence += 1
            request.scene, request.token, request.sequence = self.scene, self._token, self._sequence

    def _connect(self) -> None:
        issued = self.transport.query("Connect", self.scene, proto.ConnectRequest(
            scene=self.scene, author=self.author, client_key=self.key))
        self._token, self._sequence = issued.token, 0
        self._stop_keeping()
        # It also stops once the program has dropped the scene. Three renewals in a row may fail.
        stop = threading.Event()
        self._stop_keeping = weakref.finalize(self, stop.set)
        request = proto.KeepAliveRequest(scene=self.scene, token=issued.token)
        threading.Thread(target=_keep_alive, name="scenecast-keep-alive", daemon=True,
                         args=(self.transport, request, issued.idle_seconds / 4, stop)).start()

    def commit(self, request: proto.CommitRequest) -> Commit:
        deadline = self.transport.deadline()

        def attempt() -> proto.CommitResponse:
            if request.ByteSize() <= CHUNK_BYTES:
                response: proto.CommitResponse = self.transport.call(
                    "Commit", self.scene, request, deadline)
                return response
            results: list[proto.CommitResult] = self.transport.call(
                "CommitStream", self.scene, _in_pieces(request), deadline)
            if not results:
                raise Unavailable("the server did not answer the commit")
            if results[0].HasField("error"):
                raise error_from(results[0].error)
            return results[0].committed

        return announce(deliver(self.transport, [Delivery(self, request)], deadline, attempt))


@dataclass
class Delivery:
    connection: Connection
    request: proto.CommitRequest
    # The attempt sets it, for a commit that was answered in a call that may go on to fail.
    applied: bool = False


def deliver(transport: Transport, commits: Sequence[Delivery], deadline: float,
            attempt: Callable[[], T]) -> T:
    """Stamps the commits, and calls `attempt` until its outcome is known."""
    for commit in commits:
        commit.connection.stamp(commit.request)
    # Once an attempt has gone unanswered it may have been applied, so it must keep its token.
    in_doubt = False

    def attempt_with_valid_tokens() -> T:
        nonlocal in_doubt
        try:
            try:
                return attempt()
            except Error as error:
                if error.reason != "UNKNOWN_CONNECTION" or in_doubt:
                    raise
            for commit in commits:
                if not commit.applied:
                    commit.connection.stamp(commit.request, commit.request.token)
            return attempt()
        except Unavailable:
            in_doubt = True
            raise

    try:
        return transport.retry(attempt_with_valid_tokens, deadline)
    except Error as error:
        timed_out = isinstance(error, DeadlineExceeded) and not error.reason
        shut_out = error.reason == "UNKNOWN_CONNECTION" or isinstance(
            error, (Unavailable, Unauthenticated))
        if commits and (timed_out or (in_doubt and shut_out)):
            raise error.within("the commit may or may not have been applied") from None
        raise
