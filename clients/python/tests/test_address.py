import pytest

import tabwire
from tabwire._address import find_gateway


@pytest.mark.parametrize(
    ("written", "url"),
    [
        (9000, "ws://127.0.0.1:9000/rpc?client=me"),
        (" localhost:9000\n", "ws://localhost:9000/rpc?client=me"),
        ("HTTPS://example.test/base/", "wss://example.test/base/rpc?client=me"),
        ("ws://[::1]:9000/rpc/?token=secret&client=you#x", "ws://[::1]:9000/rpc?client=you"),
    ],
)
def test_an_address_as_people_write_it(written, url):
    assert find_gateway(written, None, "me", None, None).url == url


@pytest.mark.parametrize("written", ["ftp://host", "host:port", "two words", "ws://"])
def test_what_is_no_address_is_refused(written):
    with pytest.raises(tabwire.TabwireError, match="INVALID_PARAMS"):
        find_gateway(written, None, None, None, None)


def test_the_saved_token_stays_on_this_machine(gateway):
    tokens = [find_gateway(host, None, None, None, None).token for host in ("localhost:9000", "127.example.test:9000")]
    assert tokens == [(gateway / "token").read_text().strip(), ""]


def test_a_role_does_not_raise_an_observer():
    assert "role=observer" in find_gateway("localhost?role=observer", None, None, None, "agent").url


def test_a_wrong_token_is_named():
    with pytest.raises(tabwire.TabwireError, match="FORBIDDEN.*refused the token"):
        tabwire.connect(token="wrong")
