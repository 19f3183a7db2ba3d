import socket
import threading
from contextlib import suppress

import pytest

# A camera that sees 10 metres across at any depth, from (0, 0, 5), and unlit materials.
STAGE = {
    "environment": {"background": "black"},
    "materials": {name: {"base_color": name, "unlit": True} for name in ("red", "lime", "white")},
    "nodes": {"camera": {"position": [0, 0, 5], "camera": {"orthographic_height": 10}}},
}


@pytest.fixture
def stage(scene):
    scene.apply(STAGE)
    return scene


@pytest.fixture
def card():
    """Makes a square that faces the stage's camera."""
    def make(material="white", position=(0, 0, 0), side=2, **fields):
        return {"position": position, **fields,
                "mesh": {"box": {"size": [side, side, 1e-4]}, "material": material}}

    return make


class Proxy:
    """Passes connections on to a server, and breaks them as a test says."""

    def __init__(self, address):
        self.target = address
        # It gets each piece and whether that is from the client, and returns true to break.
        self.breaks = lambda piece, from_client: False
        self.bytes_from_clients = 0
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        while self._sockets:
            with suppress(OSError, IndexError):
                self._sockets.pop().shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                if self.target is None:
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", int(self.target.split(":")[1])))
                self._sockets += [client, server]
                for ends in ((client, server, True), (server, client, False)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink, from_client):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while piece := source.recv(1 << 16):
                self.bytes_from_clients += len(piece) * from_client
                if self.breaks(piece, from_client):
                    return self.cut()
                sink.sendall(piece)
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def proxy(scenecast_server):
    made = Proxy(scenecast_server.address)
    yield made
    made.close()
