import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class CancelToken:
    """Cancels the calls that were given it as `cancel`. Any thread may use it."""

    def __init__(self) -> None:
        self.cancelled = False
        self._lock = threading.RLock()
        self._listeners: list[Callable[[], object]] = []

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            for listener in self._listeners:
                listener()

    @contextmanager
    def _watched_by(self, listener: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self._listeners.append(listener)
            if self.cancelled:
                listener()
        try:
            yield
        finally:
            with self._lock:
                self._listeners.remove(listener)
