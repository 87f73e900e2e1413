"""A connection that comes back by itself, and then sends again whatever was not answered."""

import asyncio
import itertools
import json
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ._address import Address
from ._cancel import CancelToken
from ._errors import InputSent, TabwireError
from ._socket import Socket, dial
from .api import DEFAULT_TIMEOUTS_MS, Event

MESSAGE_TOO_BIG = 1009
TOKEN_REVOKED = 4401
FIRST_RETRY_SECONDS = 0.02
LONGEST_RETRY_SECONDS = 2.0
# How long a cancelled task waits to hear what became of its call.
CANCEL_SECONDS = 2.0


@dataclass(frozen=True)
class LinkOptions:
    address: Address
    reconnect_ms: float
    heartbeat_ms: float


@dataclass
class Pending:
    id: int
    text: str
    deadline: float
    # The result or a TabwireError. As a value, an error that nobody waits for is not logged.
    outcome: asyncio.Future[Any]
    sends: int = 0
    cancelled: bool = False


def _cancelled(input_sent: InputSent) -> TabwireError:
    return TabwireError("CANCELLED", "The call was cancelled.", {"inputSent": input_sent})


def _lost(message: str) -> TabwireError:
    return TabwireError("DISCONNECTED", message, {"inputSent": "maybe"})


def _error_from(wire: Mapping[str, Any], pending: Pending) -> TabwireError:
    error = TabwireError(wire["data"]["kind"], wire["message"], wire["data"])
    # A gateway that does not know a resent call's tab cannot say what another one did with it.
    is_blind = pending.sends > 1 and error.kind == "TAB_NOT_FOUND" and error.input_sent == "no"
    return error._with_input_sent("maybe") if is_blind else error


class Link:
    def __init__(self, options: LinkOptions) -> None:
        self.options = options
        self.on_event: Callable[[Event], None] = lambda _: None
        # Runs on each new connection, before the unanswered calls are sent again.
        self.on_resume: Callable[[], None] = lambda: None
        self.on_end: Callable[[TabwireError], None] = lambda _: None
        self._socket: Socket | None = None
        self._ended: TabwireError | None = None
        self._task: asyncio.Task[None] | None = None
        self._ids = itertools.count(1)
        self._pending: dict[int, Pending] = {}

    async def open(self) -> None:
        socket = await dial(self.options.address)
        if self._ended:
            socket.abort()
            return
        self._socket = socket
        self._task = asyncio.create_task(self._keep(socket))

    async def _keep(self, socket: Socket) -> None:
        try:
            while True:
                self._dropped(await socket.serve(self._receive, self.options.heartbeat_ms / 1000))
                socket = self._socket = await self._redial()
                self._resume()
        except TabwireError as error:
            self.close(error)
        except Exception as error:
            self.close(_lost(f"The gateway's message could not be read ({error!r})."))
        finally:
            self.close()

    def _receive(self, text: str | bytes) -> None:
        if self._ended:
            return
        message = json.loads(text)
        if message.get("method") == "event":
            self.on_event(message["params"])
        elif pending := self._pending.get(message.get("id")):
            self._settle(pending, _error_from(message["error"], pending) if "error" in message else message["result"])

    def _settle(self, pending: Pending, outcome: object) -> None:
        if self._pending.pop(pending.id, None):
            pending.outcome.set_result(outcome)

    def _dropped(self, code: int | None) -> None:
        self._socket = None
        if code == MESSAGE_TOO_BIG and self._pending:
            # Sent again, the message that was too large would close the next connection too.
            largest = max(self._pending.values(), key=lambda pending: len(pending.text))
            self._settle(largest, TabwireError("LIMIT_EXCEEDED", "The message is larger than the gateway's maxMessageBytes."))
        for pending in list(self._pending.values()):
            if pending.cancelled:
                self._settle(pending, _cancelled("maybe"))
        if code == TOKEN_REVOKED:
            hint = "Connect with a current token from the gateway's operator."
            raise TabwireError("FORBIDDEN", "The token has been revoked.", {"hint": hint, "inputSent": "maybe"})

    async def _redial(self) -> Socket:
        deadline = time.monotonic() + self.options.reconnect_ms / 1000
        delay = FIRST_RETRY_SECONDS
        while True:
            self._expire()
            if time.monotonic() >= deadline:
                raise _lost("The connection to the gateway dropped, and did not come back.")
            await asyncio.sleep(delay * random.uniform(0.5, 1.5))
            try:
                return await dial(self.options.address)
            except TabwireError as error:
                if error.kind == "FORBIDDEN":
                    raise
            delay = min(delay * 2, LONGEST_RETRY_SECONDS)

    def _expire(self) -> None:
        """No call is sent after its deadline."""
        for pending in list(self._pending.values()):
            if time.monotonic() >= pending.deadline:
                data = {"inputSent": "maybe" if pending.sends else "no"}
                self._settle(pending, TabwireError("TIMEOUT", "Timed out waiting for the connection to come back.", data))

    def _resume(self) -> None:
        self._expire()
        unanswered = list(self._pending.values())
        self.on_resume()
        for pending in unanswered:
            message = json.loads(pending.text)
            message["params"]["timeoutMs"] = max(1, round((pending.deadline - time.monotonic()) * 1000))
            pending.text = json.dumps(message)
            self._send(pending)

    def _send(self, pending: Pending) -> None:
        if self._socket:
            pending.sends += 1
            self._socket.send(pending.text)

    def _cancel(self, pending: Pending) -> None:
        """The gateway's answer says whether input was sent, so a cancelled call still waits for it."""
        pending.cancelled = True
        if self._socket:
            self._socket.send(json.dumps({"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": pending.id}}))
        else:
            self._settle(pending, _cancelled("maybe" if pending.sends else "no"))

    def start(self, method: str, params: Mapping[str, Any]) -> Pending:
        if self._ended:
            raise self._ended._with_input_sent("no")
        call_id = next(self._ids)
        try:
            # Written now, since the caller may go on changing its params while the call waits to be sent again.
            text = json.dumps({"jsonrpc": "2.0", "id": call_id, "method": method, "params": params}, allow_nan=False)
            seconds = params.get("timeoutMs", DEFAULT_TIMEOUTS_MS.get(method, DEFAULT_TIMEOUTS_MS["rpc.discover"])) / 1000
        except (TypeError, ValueError) as error:
            raise TabwireError("INVALID_PARAMS", f"The params cannot be sent: {error}.", {"inputSent": "no"}) from error
        pending = Pending(call_id, text, time.monotonic() + seconds, asyncio.get_running_loop().create_future())
        self._pending[call_id] = pending
        self._send(pending)
        return pending

    async def request(self, method: str, params: Mapping[str, Any], cancel: CancelToken | None = None) -> Any:
        cancel = cancel or CancelToken()
        if cancel.cancelled:
            raise _cancelled("no")
        pending = self.start(method, params)
        try:
            with cancel._watched_by(partial(asyncio.get_running_loop().call_soon_threadsafe, self._cancel, pending)):
                outcome = await asyncio.shield(pending.outcome)
        except asyncio.CancelledError as interruption:
            self._cancel(pending)
            await asyncio.wait([pending.outcome], timeout=CANCEL_SECONDS)
            outcome = pending.outcome.result() if pending.outcome.done() else None
            raise interruption from outcome if isinstance(outcome, TabwireError) else _cancelled("maybe")
        if isinstance(outcome, TabwireError):
            raise outcome
        return outcome

    def close(self, reason: TabwireError | None = None) -> None:
        if self._ended:
            return
        self._ended = reason = reason or _lost("The client was closed.")
        if self._task:
            self._task.cancel()
        if self._socket:
            self._socket.abort()
        self._socket = None
        for pending in list(self._pending.values()):
            self._settle(pending, reason)
        self.on_end(reason)
