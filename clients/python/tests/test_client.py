import asyncio
import pickle
import signal
import threading

import pytest

import tabwire


def test_a_click_arrives_and_is_told_as_an_event(session):
    with session.events(types=["action"]) as events:
        assert session.tab.click(find={"role": "button", "name": "Save"}, wait_ms=5000)["hit"]["name"] == "Save"
        assert next(events)["data"]["method"] == "input.click"
    assert (session.tab.evaluate("seen")["value"], list(events)) == ([1], [])


def test_text_arrives_whole(session):
    session.tab.fill(selector="input", value="Tromsø 🍵")
    assert session.tab.evaluate("document.querySelector('input').value")["value"] == "Tromsø 🍵"


def test_an_error_says_what_to_do_and_crosses_processes(session):
    with pytest.raises(tabwire.TabwireError) as raised:
        session.tab.click(selector="#sav", wait_ms=0)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.code, error.input_sent, error.retryable) == ("ELEMENT_NOT_FOUND", 1001, "no", True)
    assert error.hint in str(error)


def test_params_that_json_cannot_hold_are_refused(session):
    with pytest.raises(tabwire.TabwireError, match="INVALID_PARAMS"):
        session.tab.click(x=float("nan"), y=1)


def test_none_is_sent_only_where_it_means_something(session, monkeypatch):
    sent = []
    with monkeypatch.context() as patch:
        patch.setattr(session, "_call", lambda method, params, cancel: sent.append(params))
        session.configure(geolocation=None, locale=None, offline=False, ignore_https_errors=True)
    assert sent == [{"geolocation": None, "offline": False, "ignoreHTTPSErrors": True}]


def test_with_closes_what_it_created_and_leaves_what_it_joined(client):
    with client.session(name="shared") as session:
        with client.session(name="shared") as joined, joined.open_tab():
            assert len(session.tabs()) == 2
        assert [tab["tab"] for tab in session.tabs()] == [session.tab.id]
    assert client.sessions() == []


def test_a_closed_client_sends_nothing(client):
    client.close()
    with pytest.raises(tabwire.TabwireError) as raised:
        client.status()
    assert (raised.value.kind, raised.value.input_sent) == ("DISCONNECTED", "no")


def while_asking_for_help(session, interrupt, **options):
    """Calls `interrupt` from another thread, once the gateway is known to be running the call."""
    with session.events(types=["help"]) as events:
        threading.Thread(target=lambda: next(events) and interrupt(), daemon=True).start()
        session.tab.help("Please log in.", timeout_ms=20_000, **options)


def test_another_thread_can_cancel(session):
    token = tabwire.CancelToken()
    with pytest.raises(tabwire.TabwireError, match="CANCELLED"):
        while_asking_for_help(session, token.cancel, cancel=token)


def test_ctrl_c_cancels_the_call_in_the_gateway(session):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            while_asking_for_help(session, lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT))
    finally:
        signal.signal(signal.SIGINT, previous)
    assert "help" not in session.tabs()[0]


def test_cancelling_a_task_cancels_its_call_and_tells_whether_input_was_sent():
    async def main():
        async with tabwire.connect_async() as client, await client.session() as session:
            clicking = asyncio.create_task(session.tab.click(selector="#late", wait_ms=20_000))
            await asyncio.sleep(0)
            await client.status()
            clicking.cancel()
            with pytest.raises(asyncio.CancelledError) as raised:
                await clicking
            assert (raised.value.__cause__.kind, raised.value.__cause__.input_sent) == ("CANCELLED", "no")

    asyncio.run(main())


def test_an_async_stream_ends_with_its_session():
    async def main():
        async with tabwire.connect_async() as client:
            session = await client.session()
            events = await session.events(types=["session.closed"])
            await session.close()
            return [event["type"] async for event in events]

    assert asyncio.run(main()) == ["session.closed"]


def test_a_revoked_token_ends_the_client_with_a_clear_error(gateway):
    with tabwire.connect(token="short-lived") as client:
        session = client.session()
        with session.events(types=["tab.closed"]) as events:
            (gateway / "tokens.json").write_text("[]")
            with pytest.raises(tabwire.TabwireError, match="has been revoked"):
                next(events)
        with pytest.raises(tabwire.TabwireError, match="has been revoked"):
            client.status()
