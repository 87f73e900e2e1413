"""The client, on asyncio."""

import asyncio
import itertools
import secrets
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal, Self

from . import api
from ._address import find_gateway
from ._cancel import CancelToken
from ._errors import TabwireError
from ._events import AsyncEventStream
from ._link import Link, LinkOptions

Role = Literal["observer", "agent", "admin"]


@contextmanager
def closing_errors(raised: BaseException | None) -> Iterator[None]:
    """At the end of a `with`: what has closed already is no error, and none hides the one that ended the block."""
    try:
        yield
    except TabwireError as error:
        if raised:
            raised.add_note(f"Closing failed too: {error}")
        elif error.kind not in ("TAB_NOT_FOUND", "SESSION_NOT_FOUND"):
            raise


class AsyncTab(api.AsyncTabMethods):
    """A tab. As a context manager, it closes at the end."""

    def __init__(self, client: "AsyncClient", id: str) -> None:
        self._client = client
        self.id = id

    async def _call(self, method: str, params: Mapping[str, object], cancel: CancelToken | None) -> Any:
        return await self._client.call(method, {**params, "tab": self.id}, cancel=cancel)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _type: object, raised: BaseException | None, _traceback: object) -> None:
        with closing_errors(raised):
            await self.close()


class SessionFacts:
    def __init__(self, opened: api.SessionOpenResult) -> None:
        self.name = opened["session"]
        self.epoch = opened["epoch"]
        self.created = opened["created"]
        self.warnings = opened.get("warnings", [])

    def _subscription(self, types: Sequence[str] | None, tab: str | None, since: int | None, epoch: str | None) -> dict[str, Any]:
        given = {"session": self.name, "types": types, "tab": tab, "since": since, "epoch": epoch or self.epoch}
        return {name: value for name, value in given.items() if value is not None}


class AsyncSession(SessionFacts, api.AsyncSessionMethods[AsyncTab]):
    """A session. As a context manager, it closes at the end if it was created here, and not if it was joined."""

    def __init__(self, client: "AsyncClient", opened: api.SessionOpenResult) -> None:
        super().__init__(opened)
        self._client = client
        self.tab = client.tab(opened["tab"])

    async def _call(self, method: str, params: Mapping[str, object], cancel: CancelToken | None) -> Any:
        return await self._client.call(method, {**params, "session": self.name}, cancel=cancel)

    def _handle(self, opened: api.TabOpenResult) -> AsyncTab:
        return self._client.tab(opened["tab"])

    async def events(
        self,
        *,
        types: Sequence[api.EventType] | None = None,
        tab: str | None = None,
        since: int | None = None,
        epoch: str | None = None,
    ) -> AsyncEventStream:
        """The session's events from now, or from after the seq `since`, until it closes."""
        return await self._client.events(self._subscription(types, tab, since, epoch))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _type: object, raised: BaseException | None, _traceback: object) -> None:
        if self.created:
            with closing_errors(raised):
                await self.close()


class AsyncClient(api.AsyncClientMethods[AsyncSession]):
    """From `connect_async`. It connects when it is awaited, or entered with `async with`."""

    def __init__(self, options: LinkOptions) -> None:
        self._link = Link(options)
        self._link.on_resume = self._rejoin
        self._is_open = False
        self._joined: dict[str, dict[str, object]] = {}
        self._streams: set[AsyncEventStream] = set()
        self._keys = map(f"{secrets.token_hex(8)}-{{}}".format, itertools.count(1))

    def _rejoin(self) -> None:
        for name, identity in self._joined.items():
            pending = self._link.start("session.open", {"name": name, "create": False, **identity})
            pending.outcome.add_done_callback(partial(self._rejoined, name))

    def _rejoined(self, name: str, answer: asyncio.Future[Any]) -> None:
        if isinstance(answer.result(), TabwireError):
            self._joined.pop(name, None)

    async def call(self, method: str, params: Mapping[str, object] | None = None, *, cancel: CancelToken | None = None) -> Any:
        """Calls any method, by the protocol's own names."""
        if not self._is_open:
            raise RuntimeError("The client is not connected: await connect_async(), or use it in `async with`.")
        sent = dict(params or {})
        if "idempotencyKey" not in sent and (method in api.CHANGING_METHODS or sent.get("diff")):
            sent.update(idempotencyKey=next(self._keys), keepFailure=True)
        result = await self._link.request(method, sent, cancel)
        if method == "session.open":
            self._joined[result["session"]] = {"client": sent["client"]} if "client" in sent else {}
        elif method == "session.close":
            self._joined.pop(str(sent["session"]), None)
        return result

    async def _call(self, method: str, params: Mapping[str, object], cancel: CancelToken | None) -> Any:
        return await self.call(method, params, cancel=cancel)

    def _handle(self, opened: api.SessionOpenResult) -> AsyncSession:
        return AsyncSession(self, opened)

    def tab(self, id: str) -> AsyncTab:
        return AsyncTab(self, id)

    async def events(self, params: Mapping[str, object]) -> AsyncEventStream:
        """A stream for these params of `events.subscribe`."""
        stream = AsyncEventStream(Link(self._link.options), params, self._streams.discard)
        self._streams.add(stream)
        await stream._open()
        return stream

    async def close(self) -> None:
        """Ends the connection and its streams. Sessions stay open."""
        for stream in list(self._streams):
            await stream.close()
        self._link.close()

    async def __aenter__(self) -> Self:
        if not self._is_open:
            await self._link.open()
            self._is_open = True
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()


def connect_async(
    url: str | int | None = None,
    *,
    token: str | None = None,
    role: Role | None = None,
    client: str | None = None,
    session: str | None = None,
    reconnect_ms: float = 30_000,
    heartbeat_ms: float = 5000,
) -> AsyncClient:
    """As `connect`, for asyncio. Await it, or use it in `async with`."""
    return AsyncClient(LinkOptions(find_gateway(url, token, client, session, role), reconnect_ms, heartbeat_ms))
