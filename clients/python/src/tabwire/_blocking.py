"""The blocking client: the asyncio one, run on a thread of its own, where it reconnects while the program is busy."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Mapping, Sequence
from functools import cache
from typing import Any, Self, TypeVar

from . import api
from ._async import AsyncClient, Role, SessionFacts, closing_errors, connect_async
from ._cancel import CancelToken
from ._events import AsyncEventStream
from ._link import CANCEL_SECONDS

T = TypeVar("T")


class _LoopThread:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="tabwire", daemon=True).start()

    def run(self, work: Awaitable[T]) -> T:
        if os.getpid() != self._pid:
            raise RuntimeError("A client does not survive a fork. Connect again in this process.")
        finished = threading.Event()

        async def finish() -> T:
            try:
                return await work
            finally:
                finished.set()

        future = asyncio.run_coroutine_threadsafe(finish(), self._loop)
        try:
            return future.result()
        finally:
            # After Ctrl-C, the gateway must hear of it before the program ends, or it would still act.
            if future.cancel():
                finished.wait(CANCEL_SECONDS)


_loop_thread_of = cache(_LoopThread)


class EventStream:
    """An iterator of events, which replays what it missed after a drop."""

    def __init__(self, thread: _LoopThread, stream: AsyncEventStream) -> None:
        self._thread = thread
        self._stream = stream

    @property
    def missed(self) -> bool:
        """True once events have been lost: the gateway's buffer no longer reached back to where the stream left off."""
        return self._stream.missed

    def close(self) -> None:
        self._thread.run(self._stream.close())

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> api.Event:
        event = self._thread.run(self._stream._next())
        if event is None:
            raise StopIteration
        return event

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Tab(api.TabMethods):
    """A tab. As a context manager, it closes at the end."""

    def __init__(self, client: "Client", id: str) -> None:
        self._client = client
        self.id = id

    def _call(self, method: str, params: Mapping[str, object], cancel: CancelToken | None) -> Any:
        return self._client.call(method, {**params, "tab": self.id}, cancel=cancel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, raised: BaseException | None, _traceback: object) -> None:
        with closing_errors(raised):
            self.close()


class Session(SessionFacts, api.SessionMethods[Tab]):
    """A session. As a context manager, it closes at the end if it was created here, and not if it was joined."""

    def __init__(self, client: "Client", opened: api.SessionOpenResult) -> None:
        super().__init__(opened)
        self._client = client
        self.tab = client.tab(opened["tab"])

    def _call(self, method: str, params: Mapping[str, object], cancel: CancelToken | None) -> Any:
        return self._client.call(method, {**params, "session": self.name}, cancel=cancel)

    def _handle(self, opened: api.TabOpenResult) -> Tab:
        return self._client.tab(opened["tab"])

    def events(
        self,
        *,
        types: Sequence[api.EventType] | None = None,
        tab: str | None = None,
        since: int | None = None,
        epoch: str | None = None,
    ) -> EventStream:
        """The session's events from now, or from after the seq `since`, until it closes."""
        return self._client.events(self._subscription(types, tab, since, epoch))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, raised: BaseException | None, _traceback: object) -> None:
        if self.created:
            with closing_errors(raised):
                self.close()


class Client(api.ClientMethods[Session]):
    """From `connect`. Threads may share one."""

    def __init__(self, core: AsyncClient) -> None:
        self._thread = _loop_thread_of(os.getpid())
        self._core = self._thread.run(core)

    def call(self, method: str, params: Mapping[str, object] | None = None, *, cancel: CancelToken | None = None) -> Any:
        """Calls any method, by the protocol's own names."""
        return self._thread.run(self._core.call(method, params, cancel=cancel))

    def _call(self, method: str, params: Mapping[str, object], cancel: CancelToken | None) -> Any:
        return self.call(method, params, cancel=cancel)

    def _handle(self, opened: api.SessionOpenResult) -> Session:
        return Session(self, opened)

    def tab(self, id: str) -> Tab:
        return Tab(self, id)

    def events(self, params: Mapping[str, object]) -> EventStream:
        """A stream for these params of `events.subscribe`."""
        return EventStream(self._thread, self._thread.run(self._core.events(params)))

    def close(self) -> None:
        """Ends the connection and its streams. Sessions stay open."""
        self._thread.run(self._core.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(
    url: str | int | None = None,
    *,
    token: str | None = None,
    role: Role | None = None,
    client: str | None = None,
    session: str | None = None,
    reconnect_ms: float = 30_000,
    heartbeat_ms: float = 5000,
) -> Client:
    """Connects to the gateway given, or the one in TABWIRE_URL and TABWIRE_TOKEN, or else the saved local one.

    Args:
        url: ws://HOST:PORT/rpc; also http://HOST:PORT, HOST:PORT or a port.
        role: Works with fewer rights than the token has, as a connection that a model drives should.
        client: This client's name, which owns its leases and diff baselines. Default: a generated one.
        session: The session name that a load balancer should route this client by.
        reconnect_ms: How long to keep trying after the connection drops. With 0, it gives up at once.
        heartbeat_ms: A gateway that is silent for three of these is taken for dead.
    """
    return Client(
        connect_async(
            url, token=token, role=role, client=client, session=session, reconnect_ms=reconnect_ms, heartbeat_ms=heartbeat_ms
        )
    )
