"""The same as with_playwright.py, through browser-use's browser session and its own numbers for elements."""

import asyncio
import json
import sys

from browser_use import BrowserSession
from browser_use.browser.events import ClickElementEvent, NavigateToUrlEvent, TypeTextEvent


async def main(cdp_url: str, shop_url: str) -> None:
    session = BrowserSession(cdp_url=cdp_url, enable_default_extensions=False)

    async def run(event):
        await (await session.event_bus.dispatch(event)).event_result(raise_if_any=True, raise_if_none=False)

    await session.start()
    titles = [tab.title for tab in await session.get_tabs()]
    await run(NavigateToUrlEvent(url=shop_url, new_tab=True))
    user, password, button = (await session.get_browser_state_summary()).dom_state.selector_map.values()
    await run(TypeTextEvent(node=user, text="ada"))
    await run(TypeTextEvent(node=password, text="correct horse 7"))
    await run(ClickElementEvent(node=button))
    while not any(cookie["name"] == "user" for cookie in await session.cookies()):
        await asyncio.sleep(0.05)
    print(json.dumps({"titles": titles, "cookies": [cookie["name"] for cookie in await session.cookies()]}), flush=True)

    await asyncio.to_thread(sys.stdin.readline)
    print(json.dumps({"text": (await session.get_browser_state_summary()).dom_state.llm_representation()}), flush=True)
    await session.kill()


asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), 100))
