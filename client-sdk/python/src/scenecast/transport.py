"""Makes gRPC calls, turns their failures into exceptions, and tries again after a break."""

import os
import random
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import grpc  # type: ignore

from . import proto
from .errors import Error, InvalidArgument, Unavailable, error_from
from .scene_file import read_file
from .schema import METHODS, class_of

# Bulk data travels in pieces of this size.
CHUNK_BYTES = 1 << 20

T = TypeVar("T")


@dataclass(frozen=True)
class Tls:
    """Paths of PEM files. By default the system's authorities are trusted."""

    ca: str | os.PathLike[str] = ""
    cert: str | os.PathLike[str] = ""
    key: str | os.PathLike[str] = ""


def _credentials(tls: Tls) -> Any:
    # gRPC aborts on one without the other.
    if bool(tls.cert) != bool(tls.key):
        raise InvalidArgument("a client certificate and its key must be given together")
    files = {path: read_file(Path(path)) for path in (tls.ca, tls.key, tls.cert) if path}
    for path, text in files.items():
        if b"-----BEGIN " not in text:
            raise InvalidArgument(f"{path} is not a PEM file")
    return grpc.ssl_channel_credentials(files.get(tls.ca), files.get(tls.key), files.get(tls.cert))


def _new_channel(address: str, tls: Tls | None) -> Any:
    options = [
        # Channels with equal options would otherwise share one connection.
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.max_receive_message_length", -1),
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.keepalive_time_ms", 20_000),
        ("grpc.http2.max_pings_without_data", 0),
        # gRPC would send even these through $https_proxy.
        ("grpc.enable_http_proxy", int(not address.startswith(("127.", "localhost:", "[::1]")))),
    ]
    if tls is None:
        return grpc.insecure_channel(address, options)
    return grpc.secure_channel(address, _credentials(tls), options)


@cache
def _first_process() -> int:
    """The one that first used gRPC. A forked child inherits the answer."""
    return os.getpid()


def _check_not_forked() -> None:
    """gRPC hangs in the child of a process that has used it, and can hang the parent too."""
    if _first_process() != os.getpid():
        raise Error("gRPC does not work in a process that was forked after a connection was made; "
                    'start workers with "spawn" or "forkserver", or connect only after the fork')


class Backoff:
    """Waits between attempts, and gives up once they have failed for `patience` seconds."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._failing_since: float | None = None

    def reset(self) -> None:
        self._failing_since = None

    def wait(self, error: Error, deadline: float = float("inf")) -> None:
        """Raises `error` unless another attempt is worth making."""
        now = time.monotonic()
        self._failing_since = self._failing_since or now
        failing = now - self._failing_since
        # At random, so that the clients of a server that restarts do not all return at once.
        pause = min(max(failing / 2, 0.02), 1) * random.SystemRandom().uniform(0.5, 1)
        if not isinstance(error, Unavailable) or failing >= self._patience or (
                now + pause >= deadline):
            raise error
        time.sleep(pause)


class Transport:
    def __init__(self, address: str, token: str, tls: Tls | None, timeout: float,
                 reconnect_for: float) -> None:
        _check_not_forked()
        # gRPC would quietly take port 443.
        if not re.fullmatch(r"[^/]+:[0-9]+", address):
            raise InvalidArgument(f'the server\'s address is "{address}"; it must be HOST:PORT')
        if not re.fullmatch("[!-~]{0,6000}", token):
            raise InvalidArgument(
                "the access token must be at most 6,000 ASCII characters, with no spaces")
        self.address, self.tls = address, tls
        self.timeout, self.reconnect_for = timeout, reconnect_for
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._channel = _new_channel(address, tls)
        # So that large files do not delay edits.
        self._upload_channel = _new_channel(address, tls)
        self._callables: dict[str, Any] = {}
        self._closed = False

    def close(self) -> None:
        self._closed = True
        if _first_process() == os.getpid():
            self._channel.close()
            self._upload_channel.close()

    def deadline(self, timeout: float | None = None) -> float:
        return time.monotonic() + min(self.timeout if timeout is None else timeout, 1e8)

    def start(self, method: str, scene: str, request: proto.Message | Iterator[proto.Message],
              deadline: float | None) -> Any:
        """Gives the response, or gRPC's iterator of them. Use it within `translating`."""
        _check_not_forked()
        if self._closed:
            raise Error("the client has been closed")
        if method not in self._callables:
            described = METHODS[method]
            kinds = ("stream" if streams else "unary"
                     for streams in (described.client_streaming, described.server_streaming))
            channel = self._upload_channel if method == "UploadAsset" else self._channel
            self._callables[method] = getattr(channel, "_".join(kinds))(
                f"/scenecast.v1.Scenecast/{method}", lambda message: message.SerializeToString(),
                class_of(described.output_type).FromString)
        # The server refuses any other name in the request itself.
        routing = [("scenecast-scene", scene)] if re.fullmatch(r"[\w.-]{1,128}", scene,
                                                               re.A) else []
        return self._callables[method](request, metadata=self._metadata + routing,
                                       timeout=deadline and deadline - time.monotonic())

    @contextmanager
    def translating(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as failure:
            raise self._error_of(failure) from None

    def call(self, method: str, scene: str, request: proto.Message | Iterator[proto.Message],
             deadline: float | None = None) -> Any:
        """One attempt. A stream of responses comes as a list."""
        with self.translating():
            answer = self.start(method, scene, request, deadline or self.deadline())
            return list(answer) if METHODS[method].server_streaming else answer

    def retry(self, attempt: Callable[[], T], deadline: float) -> T:
        backoff = Backoff(self.reconnect_for)
        while True:
            try:
                return attempt()
            except Unavailable as error:
                backoff.wait(error, deadline)

    def query(self, method: str, scene: str, request: proto.Message) -> Any:
        """For a call that does no harm if it arrives twice."""
        deadline = self.deadline()
        return self.retry(partial(self.call, method, scene, request, deadline), deadline)

    def _error_of(self, failure: Any) -> Error:
        code, details = failure.code(), failure.details() or ""
        error = proto.Error(code=code.value[0], message=details)
        trailer = dict(failure.trailing_metadata() or ()).get("scenecast-error-bin")
        if trailer is not None:
            error.MergeFromString(trailer)
        elif self._closed:
            return Error("the client has been closed")
        # gRPC gives each of these for some way of losing a connection.
        elif code.name in ("UNAVAILABLE", "CANCELLED", "UNKNOWN") or "RST_STREAM" in details:
            return Unavailable(
                f"cannot reach a server at {self.address}; is scenecast-server running there, "
                f"{'with' if self.tls else 'without'} TLS? ({details})")
        elif code.name == "DEADLINE_EXCEEDED":
            error.message = f"the server at {self.address} did not answer in time"
        elif code.name == "RESOURCE_EXHAUSTED":
            error.reason = proto.REASON_LIMIT_EXCEEDED
            if "larger than max" in details:
                error.message += "; that is the limit max_message_bytes"
        return error_from(error)


def whole_messages(messages: Iterable[Any]) -> Iterator[Any]:
    """Joins those that the server had to send in fragments."""
    fragments = []
    for message in messages:
        if not message.fragment:
            yield message
            continue
        fragments.append(message.fragment)
        if not message.more_fragments:
            yield type(message).FromString(b"".join(fragments))
            fragments.clear()
