"""Starts a server of this program's own, as a process or in a container."""

import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .client import Client, connect
from .errors import Error, InvalidArgument, NotFound, Unavailable

_PORT, _WEB_PORT = 7421, 8421


def _find_engine() -> list[str]:
    chosen = os.environ.get("SCENECAST_CONTAINER_ENGINE", "").split()
    for engine in [chosen] if chosen else [["podman"], ["docker"]]:
        if shutil.which(engine[0]):
            return engine
    raise NotFound(f"cannot find {chosen[0] if chosen else 'podman or docker'}; install a "
                   "container engine, or name yours in SCENECAST_CONTAINER_ENGINE")


def _run_options(engine: list[str]) -> list[str]:
    # Podman as root asks for higher limits than a container inside a container may have.
    as_root = engine[0] == "sudo" or (os.name == "posix" and os.geteuid() == 0)
    limited = as_root and any(word.endswith("podman") for word in engine)
    return ["--rm", "--interactive", "--pull=never", "--read-only", "--cap-drop=all",
            "--no-healthcheck", "--entrypoint=scenecast-server",
            *(f"--publish=127.0.0.1::{port}" for port in (_PORT, _WEB_PORT)),
            *(["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"] if limited else [])]


class Server:
    """Get one from `start_server`. It stops with `stop`, a `with`, or the end of this program."""

    def __init__(self, where: str, flags: Sequence[str], container_options: Sequence[str]) -> None:
        kind, _, name = where.partition(":")
        self._engine: list[str] = []
        self._container = f"scenecast-{secrets.token_hex(6)}"
        if kind == "container":
            self._engine, name = _find_engine(), name or "localhost/scenecast"
            command = [*self._engine, "run", f"--name={self._container}",
                       *_run_options(self._engine), *container_options, name, "--insecure",
                       f"--listen=0.0.0.0:{_PORT}", f"--web=0.0.0.0:{_WEB_PORT}"]
        elif kind != "process":
            raise InvalidArgument(f'"{where}" must be process[:PROGRAM] or container[:IMAGE]')
        elif shutil.which(name := name or "scenecast-server"):
            command = [name, "--listen=127.0.0.1:0", "--web=127.0.0.1:0"]
        else:
            raise NotFound(f"cannot find the program {name}; install the package scenecast-server, "
                           "or choose process:PROGRAM or container")
        # It must not touch the scenes that its user keeps, nor join the user's fleet.
        if not any(flag.startswith(("--data-dir", "--store")) for flag in flags):
            command.append("--in-memory")
        environment = {key: value for key, value in os.environ.items()
                       if key not in ("DISPLAY", "SCENECAST_STORE")}
        self._log, self._text = tempfile.TemporaryFile("a+b"), ""
        # In a session of its own, it outlives the interrupt of a notebook's cell.
        self._process = subprocess.Popen(
            [*command, "--stop-with-stdin", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=self._log, env=environment, start_new_session=True)
        try:
            #: HOST:PORT
            self.address = self._await_address(name)
        except BaseException:
            self.stop()
            raise

    def _await_address(self, name: str) -> str:
        assert self._process.stdout
        line = self._process.stdout.readline().decode().strip()
        if not line.startswith("listening on "):
            self.stop()
            raise Unavailable(f"{name} did not start, and exited with {self._process.returncode}. "
                              f"Its log:\n{self.log}")
        return self._published(_PORT) if self._engine else line.removeprefix("listening on ")

    def _published(self, port: int) -> str:
        found = subprocess.run([*self._engine, "port", self._container, f"{port}/tcp"],
                               capture_output=True, text=True)
        if not found.stdout.startswith("127.0.0.1:"):
            raise Error(f"the container's port was not published on loopback: {found.stderr}")
        return found.stdout.split()[0]

    def connect(self, **options: Any) -> Client:
        """As `scenecast.connect`, but a token must be given here, and not in the environment."""
        web_url = f"http://{self._published(_WEB_PORT)}" if self._engine else ""
        options = {"token": "", "web_url": web_url, **options}
        return connect(self.address, **options)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @property
    def log(self) -> str:
        if not self._log.closed:
            self._log.seek(0)
            self._text = self._log.read().decode(errors="replace")
        return self._text

    def stop(self) -> None:
        """It may be called again."""
        with suppress(subprocess.TimeoutExpired):
            if self._process.stdin and not self._process.stdin.closed:
                self._process.communicate(timeout=30)
        if self.running and self._engine:
            subprocess.run([*self._engine, "rm", "--force", self._container], capture_output=True)
        self._process.kill()
        self._process.wait()
        self._text = self.log
        self._log.close()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


# A server stops when its input closes, so one that a program keeps no name for is kept here.
_started: list[Server] = []


def start_server(where: str = "process", *, flags: Sequence[str] = (),
                 container_options: Sequence[str] = ()) -> Server:
    """Starts "process[:PROGRAM]" or "container[:IMAGE]" on a free port of the loopback address.

    It keeps its scenes in memory, unless `flags` name a data directory.
    """
    server = Server(where, flags, container_options)
    _started[:] = [one for one in _started if one.running] + [server]
    return server
