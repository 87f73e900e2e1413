from collections.abc import Mapping
from typing import Any, Literal

from .api import ERRORS, ErrorKind

InputSent = Literal["no", "maybe", "yes"]


class TabwireError(Exception):
    """A call that failed. `data` is the protocol's `error.data`, whole."""

    def __init__(self, kind: ErrorKind, message: str, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(kind, message, data)
        # A newer gateway may send a kind that this client does not know.
        code, retryable, hint = ERRORS.get(kind, ERRORS["INTERNAL_ERROR"])
        self.kind = kind
        self.code = code
        self.message = message
        self.data: dict[str, Any] = {"kind": kind, "retryable": retryable, "hint": hint, **(data or {})}
        self.hint: str = self.data["hint"]
        self.retryable: bool = self.data["retryable"]
        self.input_sent: InputSent | None = self.data.get("inputSent")

    def __str__(self) -> str:
        return f"{self.kind}: {self.message} {self.hint}"

    def _with_input_sent(self, input_sent: InputSent) -> "TabwireError":
        return TabwireError(self.kind, self.message, {**self.data, "inputSent": input_sent})
