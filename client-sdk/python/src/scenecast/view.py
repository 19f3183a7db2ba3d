"""Live frames of a scene, and picks in them."""

import collections
import itertools
import queue
import threading
import time
from collections.abc import Iterator
from concurrent import futures
from typing import Any

from . import proto
from .connection import Connection
from .errors import DeadlineExceeded, Error, FailedPrecondition, error_from
from .frame import Frame
from .results import Hit, Moment, position_of
from .shots import Camera, Size, read_shot
from .stream import Stream


def _forgotten() -> Error:
    return FailedPrecondition("the frame is from before the view reconnected",
                              reason="FRAME_FORGOTTEN")


class View(Stream[Frame]):
    """A frame comes whenever the picture changes. The server waits while none is being taken.

    It goes on after a broken connection. Close it, or use it in a `with`.
    """

    def __init__(self, connection: Connection, request: proto.OpenView) -> None:
        super().__init__(connection.transport)
        self._connection = connection
        self._numbers = itertools.count(1)
        self._latest: Frame | None = None
        # It guards the rest.
        self._lock = threading.Lock()
        self._open = request
        self._requests: queue.SimpleQueue[proto.ViewRequest | None] = queue.SimpleQueue()
        self._updates: dict[int, tuple[proto.ViewUpdate, futures.Future[int]]] = {}
        self._picks: dict[int, futures.Future[Hit | None]] = {}
        self._audio: collections.deque[proto.AudioPacket] = collections.deque(maxlen=4000)
        # The frames of all calls, and of those before this one.
        self._frames = self._earlier_frames = 0
        self._start(self._open_call, self._read)

    def next(self, timeout: float | None = None) -> Frame:
        """The next frame. It raises DeadlineExceeded if the picture stays the same."""
        self._latest = frame = super().next(timeout)
        with self._lock:
            if frame.number > self._earlier_frames:
                self._send(acknowledge=frame.number - self._earlier_frames)
        return frame

    def wait_for(self, moment: Moment, timeout: float | None = None) -> Frame:
        """The first frame that includes a commit, or the last one if it did."""
        position = position_of(moment)
        deadline = self._transport.deadline(timeout)
        frame = self._latest or self.next(timeout)
        if position.epoch not in (0, frame.position.epoch):
            raise FailedPrecondition("the position is of another scene, or of this one before it "
                                     "was recreated", reason="EPOCH_CHANGED")
        if self._open.stream.on_request and not frame.position.includes(position):
            frame = self._update(proto.ViewUpdate())
        while not frame.position.includes(position):
            frame = self.next(deadline - time.monotonic())
        return frame

    def update(self, *, size: Size | None = None, camera: Camera = None, **fields: Any) -> Frame:
        """Changes the given fields of the shot, and returns the first frame that shows that."""
        old = self._open.shot
        changed = read_shot(proto.Shot(), self._connection, size or (old.width, old.height), camera,
                            fields)
        update = proto.ViewUpdate(shot=old)
        cleared = {field.name for field, _ in changed.ListFields()}
        for name in cleared | fields.keys() & old.DESCRIPTOR.fields_by_name.keys():
            update.shot.ClearField(name)
        update.shot.MergeFrom(changed)
        return self._update(update)

    def pick(self, x: float, y: float, frame: Frame | None = None) -> Hit | None:
        """What `frame`, or else the last one taken, shows in column `x` of row `y`."""
        number = (frame or self._latest or self.next()).number
        answer: futures.Future[Hit | None] = futures.Future()
        with self._lock:
            if self._ended or number <= self._earlier_frames:
                raise self._ended or _forgotten()
            self._picks[request := next(self._numbers)] = answer
            self._send(pick={"request": request, "frame": number - self._earlier_frames,
                             "pixel": {"x": x + 0.5, "y": y + 0.5}})
        if not futures.wait([answer], self._transport.timeout).done:
            raise DeadlineExceeded("the pick was not answered in time")
        return answer.result()

    def take_audio(self) -> list[proto.AudioPacket]:
        """The Opus packets that have come since the last call, up to the latest 40 seconds.

        Ask for them with `stream={"audio": {}}`. The package does not decode them.
        """
        with self._lock:
            packets = list(self._audio)
            self._audio.clear()
        return packets

    def _update(self, update: proto.ViewUpdate) -> Frame:
        shown_in: futures.Future[int] = futures.Future()
        with self._lock:
            update.input_sequence = next(self._numbers)
            self._updates[update.input_sequence] = (update, shown_in)
            self._send(update=update)
        deadline = self._transport.deadline()
        # Frames must be taken meanwhile, or the server would make no more. A refusal brings none.
        while not (shown_in.done() and self._latest and self._latest.number >= shown_in.result()):
            try:
                self.next(0.02)
            except DeadlineExceeded:
                if time.monotonic() > deadline or self._ended:
                    raise
        return self._latest

    def _send(self, **request: Any) -> None:
        self._requests.put(proto.ViewRequest(**request))

    def _leave_call(self, cause: Error) -> None:
        self._requests.put(None)
        while self._picks:
            self._picks.popitem()[1].set_exception(cause)

    def _end(self, error: Error) -> None:
        super()._end(error)
        with self._lock:
            self._leave_call(error)

    def _open_call(self) -> Any:
        with self._lock:
            self._leave_call(_forgotten())
            self._earlier_frames = self._frames
            self._requests = queue.SimpleQueue()
            self._send(open=self._open)
            for update, _ in self._updates.values():
                self._send(update=update)
            requests: Any = iter(self._requests.get, None)
        return self._transport.start("View", self._open.scene, requests, None)

    def _read(self, call: Any) -> Iterator[Frame | None]:
        pieces: list[proto.Frame] = []
        for event in call:
            kind, frame = event.WhichOneof("kind"), None
            if kind == "ended":
                raise error_from(event.ended)
            with self._lock:
                self._open.resume = True
                if kind == "audio":
                    self._audio.append(event.audio)
                if kind == "picked":
                    self._take_picked(event.picked)
                if kind == "rejected" and event.rejected.input_sequence in self._updates:
                    _, shown_in = self._updates.pop(event.rejected.input_sequence)
                    shown_in.set_exception(error_from(event.rejected.error))
                if kind == "frame":
                    pieces.append(event.frame)
                    if not event.frame.more:
                        frame, pieces = self._take_frame(pieces), []
            yield frame

    def _take_picked(self, picked: proto.Picked) -> None:
        answer = self._picks.pop(picked.request, futures.Future())
        if picked.HasField("error"):
            answer.set_exception(error_from(picked.error))
        else:
            answer.set_result(Hit.of(picked.hit))

    def _take_frame(self, pieces: list[proto.Frame]) -> Frame:
        first = pieces[0]
        self._send(received=first.number)
        self._frames = self._earlier_frames + first.number
        for number in [one for one in self._updates if one <= first.input_sequence]:
            update, shown_in = self._updates.pop(number)
            if update.HasField("shot"):
                self._open.shot.CopyFrom(update.shot)
            shown_in.set_result(self._frames)
        return Frame.of(first.info, self._open.stream.channels, [one.data for one in pieces],
                        [one.channels for one in pieces], number=self._frames)
