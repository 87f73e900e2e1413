"""One connection to the gateway."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from ._address import Address
from ._errors import TabwireError

HANDSHAKE_SECONDS = 10
MAX_REPLY_BYTES = 1024**3
MISSED_HEARTBEATS = 3
# A call that does nothing, and that the gateway answers at once.
HEARTBEAT = '{"jsonrpc":"2.0","id":0,"method":"$/cancelRequest"}'


class _Connection(ClientConnection):
    silences = 0

    def data_received(self, data: bytes) -> None:
        # A part of a long message is a sign of life too, which the library's own keepalive does not count.
        self.silences = 0
        super().data_received(data)


class _ConnectHere(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """The token goes to the address that was given, and to no other."""
        return exc


class Socket:
    def __init__(self, connection: _Connection) -> None:
        self._connection = connection
        self._outbox: asyncio.Queue[str] = asyncio.Queue()

    def send(self, text: str) -> None:
        """Does not wait, so that calls leave in the order in which they were made."""
        self._outbox.put_nowait(text)

    def abort(self) -> None:
        self._connection.transport.abort()

    async def serve(self, on_message: Callable[[str | bytes], None], heartbeat_seconds: float) -> int | None:
        """Runs until the connection ends, and returns the gateway's close code."""
        chores = [asyncio.create_task(self._write()), asyncio.create_task(self._beat(heartbeat_seconds))]
        try:
            while True:
                on_message(await self._connection.recv())
        except ConnectionClosed as closed:
            return closed.rcvd.code if closed.rcvd else None
        finally:
            for chore in chores:
                chore.cancel()
            self.abort()

    async def _write(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                await self._connection.send(await self._outbox.get())

    async def _beat(self, seconds: float) -> None:
        while self._connection.silences <= MISSED_HEARTBEATS:
            await asyncio.sleep(seconds)
            self._connection.silences += 1
            self.send(HEARTBEAT)
        self.abort()


async def dial(address: Address) -> Socket:
    try:
        connection = await _ConnectHere(
            address.url,
            additional_headers={"Authorization": f"Bearer {address.token}".strip()},
            compression=None,
            proxy=None,
            open_timeout=HANDSHAKE_SECONDS,
            ping_interval=None,
            max_size=MAX_REPLY_BYTES,
            create_connection=_Connection,
        )
    except (OSError, EOFError, WebSocketException) as error:
        status = error.response.status_code if isinstance(error, InvalidStatus) else None
        gateway = f"The gateway at {address.origin}"
        if status == 401:
            raise TabwireError(
                "FORBIDDEN", f"{gateway} refused the token.", {"hint": "Set TABWIRE_TOKEN to its token."}
            ) from None
        if status == 403:
            raise TabwireError("FORBIDDEN", f"{gateway} refused this host name.", {"hint": "See --allow-host."}) from None
        raise TabwireError("DISCONNECTED", f"No gateway answered at {address.origin} ({error}).") from error
    return Socket(cast(_Connection, connection))
