"""An agent loop on the `websockets` package: look, decide, act, until done.

    TABWIRE_TOKEN=... python3 examples/agent.py URL_OF_shop.html
"""
import asyncio
import itertools
import json
import os
import re
import sys
from urllib.parse import quote

import websockets


def decide(snapshot):
    """Stands where a model would: reads the snapshot, and returns the next call or None."""
    if "on its way" in snapshot:
        return None
    city = re.search(r'\[(\d+)\] textbox "City"(.*)', snapshot)
    if "value=" not in city[2]:
        return "input.fill", {"ref": int(city[1]), "value": "Tromsø"}
    return "input.click", {"ref": int(re.search(r'\[(\d+)\] button "Order"', snapshot)[1])}


async def main(page):
    gateway = os.environ.get("TABWIRE_URL", "ws://127.0.0.1:9777/rpc")
    token = quote((os.environ.get("TABWIRE_TOKEN") or sys.exit("Set TABWIRE_TOKEN to the gateway's token.")).strip())
    ids = itertools.count(1)
    async with websockets.connect(f"{gateway}?client=python&token={token}", max_size=None) as socket:

        async def call(method, **params):
            await socket.send(json.dumps({"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}))
            reply = json.loads(await socket.recv())
            if "error" in reply:
                sys.exit(f'{reply["error"]["message"]} {reply["error"]["data"]["hint"]}')
            return reply["result"]

        opened = await call("session.open")
        tab = opened["tab"]
        await call("page.navigate", tab=tab, url=page)
        for _ in range(10):
            snapshot = (await call("page.snapshot", tab=tab))["text"]
            step = decide(snapshot)
            if not step:
                break
            print(step[0], (await call(step[0], tab=tab, settle=True, **step[1]))["changes"], sep="\n")
        await call("session.close", session=opened["session"])


asyncio.run(main(sys.argv[1]))
