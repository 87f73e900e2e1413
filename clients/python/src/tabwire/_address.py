"""Where the gateway is, and which token it gets."""

import os
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from ._errors import TabwireError

DEFAULT_PORT = "9777"


@dataclass(frozen=True)
class Address:
    origin: str
    url: str
    token: str = field(repr=False)


def _saved(name: str) -> str:
    """What `tabwire serve` leaves for local clients."""
    home = os.environ.get("TABWIRE_HOME") or Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "tabwire")
    try:
        return Path(home, name).read_text(encoding="utf-8-sig").strip()
    except FileNotFoundError:
        return ""


def find_gateway(url: str | int | None, token: str | None, client: str | None, session: str | None, role: str | None) -> Address:
    written = str(url or os.environ.get("TABWIRE_URL") or _saved("url") or DEFAULT_PORT).strip()
    text = f"127.0.0.1:{written}" if written.isdigit() else written
    try:
        parts = urlsplit(re.sub(r"(?i)^http", "ws", text if "://" in text else f"ws://{text}"))
        hostname = parts.hostname or ""
        is_valid = parts.scheme in ("ws", "wss") and re.fullmatch(r"\S+", hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        # It is not quoted, since it may hold a token.
        raise TabwireError(
            "INVALID_PARAMS", "The URL is not a gateway's address.", {"hint": "Write it as ws://127.0.0.1:9777/rpc."}
        )
    host = parts.netloc.rpartition("@")[2]
    query = dict(parse_qsl(parts.query))
    in_url = query.pop("token", "")
    token = token or in_url or os.environ.get("TABWIRE_TOKEN")
    # The saved token is for a gateway on this machine, and is sent to no other.
    if not token and (re.fullmatch(r"localhost|127\.[\d.]+|::1?|0\.0\.0\.0", hostname) or f"//{host}/" in _saved("url")):
        token = _saved("token")
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        hint = "Check TABWIRE_TOKEN or the token file."
        raise TabwireError("FORBIDDEN", "The token must be one line of printable ASCII.", {"hint": hint})
    query.setdefault("client", client or f"client-{secrets.token_hex(6)}")
    if session is not None:
        query.setdefault("session", session)
    if role is not None and query.get("role") != "observer":
        query["role"] = role
    origin = f"{parts.scheme}://{host}"
    return Address(origin, f"{origin}{parts.path.removesuffix('/').removesuffix('/rpc')}/rpc?{urlencode(query)}", token)
