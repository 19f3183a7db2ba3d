"""A call that stays open, and opens again after a break."""

import queue
import threading
from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

from .errors import DeadlineExceeded, Error
from .transport import Backoff, Transport

T = TypeVar("T")
S = TypeVar("S", bound="Stream[Any]")


class Closed(Error):
    """This client has closed the stream."""


class Stream(Generic[T]):
    """A thread of its own reads the call. Iterating ends when the stream is closed."""

    # A reader that stops holds the server back, once this many wait.
    _MOST_WAITING = 128

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._waiting: queue.SimpleQueue[T | Error] = queue.SimpleQueue()
        self._room = threading.Semaphore(self._MOST_WAITING)
        self._opened = threading.Event()
        self._ended: Error | None = None
        self._call: Any = None

    def _start(self, open_call: Callable[[], Any],
               read: Callable[[Any], Iterator[T | None]]) -> None:
        """Returns once `read` has yielded. A None from it only shows that the call works."""
        threading.Thread(target=self._run, args=(open_call, read), daemon=True).start()
        if not self._opened.wait(self._transport.timeout):
            self._end(DeadlineExceeded("the stream did not open in time"))
        if self._ended:
            raise self._ended

    def _run(self, open_call: Callable[[], Any], read: Callable[[Any], Iterator[T | None]]) -> None:
        backoff = Backoff(self._transport.reconnect_for)
        try:
            while not self._ended:
                try:
                    with self._transport.translating():
                        self._call = open_call()
                        self._take_all(read(self._call), backoff)
                except Error as error:
                    backoff.wait(error)
                finally:
                    if self._call is not None:
                        self._call.cancel()
        except Exception as error:
            self._end(error if isinstance(error, Error) else Error(repr(error)))

    def _take_all(self, items: Iterator[T | None], backoff: Backoff) -> None:
        for item in items:
            if self._ended:
                return
            backoff.reset()
            self._opened.set()
            if item is not None:
                self._room.acquire()
                self._waiting.put(item)
        raise Error("the server ended the stream")

    def _end(self, error: Error) -> None:
        self._ended = self._ended or error
        self._waiting.put(self._ended)
        self._opened.set()
        self._room.release()
        if self._call is not None:
            self._call.cancel()

    def next(self, timeout: float | None = None) -> T:
        """Raises DeadlineExceeded if nothing comes in time. The default is the client's timeout."""
        try:
            item = self._waiting.get(
                timeout=min(self._transport.timeout if timeout is None else max(timeout, 0), 1e8))
        except queue.Empty:
            raise DeadlineExceeded("nothing came in time") from None
        if isinstance(item, Error):
            self._waiting.put(item)
            raise item
        self._room.release()
        return item

    def __iter__(self) -> Iterator[T]:
        while not isinstance(self._ended, Closed):
            try:
                yield self.next(float("inf"))
            except Closed:
                return

    def close(self) -> None:
        self._end(Closed("it has been closed"))

    def __enter__(self: S) -> S:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
