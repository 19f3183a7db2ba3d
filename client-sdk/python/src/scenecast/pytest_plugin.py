"""The fixtures `scene` and `golden`. pytest finds them once the package is installed."""

import os
import re
import secrets
import sys
from collections.abc import Iterator
from contextlib import suppress

import pytest

from .client import Client, connect
from .errors import NotFound, PermissionDenied, Unavailable
from .golden import Golden
from .scene import Scene
from .server import Server, start_server


def _where() -> str:
    return os.environ.get("SCENECAST_TEST_SERVER") or "process"


@pytest.fixture(scope="session")
def scenecast_server() -> Iterator[Server | None]:
    """The server that the tests share, or None if $SCENECAST_TEST_SERVER is HOST:PORT."""
    if re.fullmatch(r"(?!process:|container:).*:[0-9]+", _where()):
        yield None
        return
    with start_server(_where()) as server:
        yield server


@pytest.fixture
def scenecast_client(scenecast_server: Server | None) -> Iterator[Client]:
    """A client of that server. A failed test shows the server's log, and one fails if it dies."""
    if scenecast_server is None:
        with connect(_where()) as client:
            yield client
        return
    log_start = len(scenecast_server.log)
    # It does not come back if it dies.
    with scenecast_server.connect(reconnect_for=2) as client:
        yield client
    print(scenecast_server.log[log_start:], end="", file=sys.stderr)
    if not scenecast_server.running:
        pytest.fail("the server died during this test", pytrace=False)


@pytest.fixture
def scene(scenecast_client: Client) -> Iterator[Scene]:
    """An empty scene with a manual clock, which is deleted afterwards."""
    fresh = scenecast_client.scene(f"test-{secrets.token_hex(8)}", ephemeral=True,
                                   expire_after_seconds=600)
    fresh.apply({"clock": "manual"})
    yield fresh
    # It then expires by itself, or has gone.
    with suppress(NotFound, PermissionDenied, Unavailable):
        scenecast_client.delete_scene(fresh.name)


@pytest.fixture
def golden(request: pytest.FixtureRequest, scenecast_client: Client) -> Golden:
    """`golden(frame, "goldens/room.png")`, with a path from the test file's folder."""
    return Golden(request.path.parent, scenecast_client.info.device,
                  re.sub(r"[^\w.-]+", "_", request.node.name)[:100])
