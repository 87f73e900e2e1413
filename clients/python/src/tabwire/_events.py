import asyncio
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, Self

from ._errors import TabwireError
from ._link import Link
from .api import Event

MAX_UNREAD = 50_000


class AsyncEventStream:
    """A subscription on a connection of its own, which replays what it missed after a drop."""

    def __init__(self, link: Link, params: Mapping[str, Any], on_end: Callable[["AsyncEventStream"], None]) -> None:
        self.missed = False
        """True once events have been lost: the gateway's buffer no longer reached back to where the stream left off."""
        self._link = link
        self._params = dict(params)
        self._wants_last = "session.closed" in params.get("types", ["session.closed"])
        if not self._wants_last:
            self._params["types"] = [*params["types"], "session.closed"]
        self._unread: deque[Event] = deque()
        self._changed = asyncio.Event()
        self._is_over = False
        self._failure: TabwireError | None = None
        self._subscribing: asyncio.Future[Any] | None = None
        # While a replay is arriving: the last seq already taken.
        self._taken_up_to = -1
        self._on_end = on_end
        link.on_event = self._add
        link.on_resume = self._resume
        link.on_end = self._ended

    async def _open(self) -> None:
        try:
            await self._link.open()
            outcome = await asyncio.shield(self._subscribe())
            if isinstance(outcome, TabwireError) and not self._is_over:
                raise outcome
        except BaseException:
            self._link.close()
            raise

    def _subscribe(self) -> asyncio.Future[Any]:
        self._taken_up_to = -1
        self._subscribing = self._link.start("events.subscribe", self._params).outcome
        self._subscribing.add_done_callback(self._subscribed)
        return self._subscribing

    def _subscribed(self, answer: asyncio.Future[Any]) -> None:
        self._subscribing = None
        outcome = answer.result()
        if isinstance(outcome, TabwireError):
            self._link.close(outcome)
        else:
            self.missed |= outcome["missed"]
            self._params.update(since=max(outcome["seq"], self._taken_up_to), epoch=outcome["epoch"])

    def _resume(self) -> None:
        # If the connection dropped while subscribing, the link sends that call again itself.
        if not self._subscribing:
            self._subscribe()

    def _add(self, event: Event) -> None:
        if event["seq"] <= self._taken_up_to:
            return
        self._taken_up_to = self._params["since"] = event["seq"]
        if event["type"] == "screencast":
            # Only the newest picture is worth reading.
            self._unread = deque(unread for unread in self._unread if unread["type"] != "screencast")
        is_last = event["type"] == "session.closed"
        if self._wants_last or not is_last:
            self._unread.append(event)
        if is_last:
            self._is_over = True
            self._link.close()
        elif len(self._unread) > MAX_UNREAD:
            self._link.close(TabwireError("LIMIT_EXCEEDED", f"{MAX_UNREAD} events went unread."))
        self._changed.set()

    def _ended(self, reason: TabwireError) -> None:
        self._failure = reason
        self._changed.set()
        self._on_end(self)

    async def _next(self) -> Event | None:
        while not self._unread:
            if self._is_over:
                return None
            if self._failure:
                raise self._failure
            self._changed.clear()
            await self._changed.wait()
        return self._unread.popleft()

    async def close(self) -> None:
        self._is_over = True
        self._unread.clear()
        self._link.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        event = await self._next()
        if event is None:
            raise StopAsyncIteration
        return event

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
