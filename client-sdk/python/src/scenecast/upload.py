"""Uploads files, bytes and pixels. It sends only what the server lacks, and resumes a break."""

import contextlib
import hashlib
import io
import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import proto
from .connection import Connection
from .errors import Error, InvalidArgument, NotFound, Unavailable
from .model_root import ModelRoot, is_model_name
from .shorthand.reader import PendingAsset
from .shorthand.scalars import wrong
from .transport import CHUNK_BYTES, Backoff

#: It gets the bytes that are done and the total, which grows as a model's files are found.
Progress = Callable[[int, int], object]
AssetSource = str | os.PathLike[str] | bytes | NDArray[np.uint8]

_SLOWEST_BYTES_A_SECOND = 100_000


def _image_file(pixels: NDArray[Any]) -> bytes:
    image: NDArray[Any] = np.atleast_3d(pixels)
    if pixels.dtype != np.uint8 or pixels.ndim not in (2, 3) or image.shape[2] > 4:
        raise wrong(pixels, "the image", "rows of uint8 pixels with 1 to 4 channels")
    height, width, depth = image.shape
    header = f"P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {depth}\nMAXVAL 255\nENDHDR\n"
    return header.encode() + image.tobytes()


def _chunks(content: Path | bytes, offset: int = 0) -> Iterator[bytes]:
    try:
        with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
            file.seek(offset)
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
    except OSError as error:
        raise InvalidArgument(f"cannot read the file: {error}") from None


@dataclass(frozen=True)
class _Blob:
    content: Path | bytes
    digest: str
    size: int

    @staticmethod
    def of(content: Path | bytes) -> "_Blob":
        # It is read again for the upload, which a pipe or a device would not survive.
        if isinstance(content, Path) and not os.path.isfile(content):
            raise NotFound("there is no such file")
        digest, size = hashlib.sha256(), 0
        for chunk in _chunks(content):
            digest.update(chunk)
            size += len(chunk)
        return _Blob(content, digest.hexdigest(), size)


class Uploader:
    """Paths are from `folder`. `root` is one more folder in which models may name files."""

    def __init__(self, connection: Connection, progress: Progress | None = None,
                 folder: Path = Path(), root: str | os.PathLike[str] | None = None) -> None:
        self._transport, self._scene = connection.transport, connection.scene
        self._progress = progress or (lambda done, total: None)
        self._folder, self._root = folder, Path(root) if root else None
        self._done = self._total = 0
        self._uploaded: dict[Path, proto.Asset] = {}

    def fill_in(self, pending: Sequence[PendingAsset]) -> None:
        for one in pending:
            try:
                one.asset.CopyFrom(self.upload(one.source))
            except Error as error:
                raise error.within(one.path) from None

    def upload(self, source: AssetSource) -> proto.Asset:
        if isinstance(source, (bytes, bytearray, memoryview, np.ndarray)):
            is_image = isinstance(source, np.ndarray)
            blob = _Blob.of(_image_file(np.asarray(source)) if is_image else bytes(source))
            self._send_missing([blob])
            return proto.Asset(sha256=blob.digest)
        path = self._folder / os.fspath(source).replace("\\", "/")
        if path not in self._uploaded:
            try:
                self._uploaded[path] = self._upload_file(path)
            except Error as error:
                raise error.within(str(path)) from None
        return self._uploaded[path]

    def _upload_file(self, path: Path) -> proto.Asset:
        blobs = [_Blob.of(path)]
        self._send_missing(blobs)
        asset = proto.Asset(sha256=blobs[0].digest)
        if is_model_name(path):
            self._add_named_files(path, asset)
        elif path.suffix.lower() == ".json":
            # It may be a graph. If it is damaged, a commit can better say how.
            with contextlib.suppress(InvalidArgument):
                self._add_named_files(path, asset)
        return asset

    def _add_named_files(self, path: Path, asset: proto.Asset) -> None:
        root, asked = ModelRoot(path, self._root), set[str]()
        # A file that it names can name more.
        while True:
            request = proto.ListModelFilesRequest(scene=self._scene, asset=asset)
            named = self._transport.query("ListModelFiles", self._scene, request).files
            found = {file.key: _Blob.of(place) for file in named
                     if file.key not in asked and (place := root.find(file))}
            asked.update(file.key for file in named)
            if not found:
                return
            self._send_missing(list(found.values()))
            for key, blob in found.items():
                asset.files[key] = blob.digest

    def _find_missing(self, digests: list[str], upload_id: str = "") -> Any:
        request = proto.FindMissingAssetsRequest(scene=self._scene, sha256=digests,
                                                 upload_id=upload_id)
        return self._transport.query("FindMissingAssets", self._scene, request)

    def _send_missing(self, blobs: list[_Blob]) -> None:
        by_digest = {blob.digest: blob for blob in blobs}
        missing = set(self._find_missing(list(by_digest)).sha256 if blobs else ())
        wanted = [blob for digest, blob in by_digest.items() if digest in missing]
        self._total += sum(blob.size for blob in wanted)
        for blob in wanted:
            self._send(blob)
            self._done += blob.size

    def _send(self, blob: _Blob) -> None:
        header = proto.UploadHeader(scene=self._scene, sha256=blob.digest, size=blob.size,
                                    upload_id=secrets.token_hex(16))
        backoff = Backoff(self._transport.reconnect_for)
        while True:
            try:
                return self._send_from(header, blob)
            except Unavailable as error:
                backoff.wait(error)
            state = self._find_missing([blob.digest], header.upload_id)
            if not state.sha256:
                return None
            if state.received > header.offset:
                backoff.reset()
            header.offset = state.received

    def _send_from(self, header: proto.UploadHeader, blob: _Blob) -> None:
        # gRPC takes the requests on a thread of its own, and would hide what they raise.
        failures: list[Exception] = []

        def requests() -> Iterator[proto.UploadAssetRequest]:
            yield proto.UploadAssetRequest(header=header)
            sent = header.offset
            try:
                for chunk in _chunks(blob.content, sent):
                    yield proto.UploadAssetRequest(data=chunk)
                    sent += len(chunk)
                    self._progress(self._done + sent, self._total)
            except Exception as failure:
                failures.append(failure)

        try:
            self._transport.call("UploadAsset", self._scene, requests(),
                                 self._transport.deadline() + blob.size / _SLOWEST_BYTES_A_SECOND)
        finally:
            if failures:
                raise failures[0] from None
