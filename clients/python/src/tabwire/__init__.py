"""Drive real Chromium through a Tabwire gateway. The protocol's types are in `tabwire.api`."""

from ._async import AsyncClient, AsyncSession, AsyncTab, connect_async
from ._blocking import Client, EventStream, Session, Tab, connect
from ._cancel import CancelToken
from ._errors import TabwireError
from ._events import AsyncEventStream

__all__ = [
    "AsyncClient",
    "AsyncEventStream",
    "AsyncSession",
    "AsyncTab",
    "CancelToken",
    "Client",
    "EventStream",
    "Session",
    "Tab",
    "TabwireError",
    "connect",
    "connect_async",
]
