"""Works the Python client for test/support/faults.js: one command on each line of stdin, and its answer on stdout."""

import asyncio
import json
import sys

import tabwire


class Puppet:
    def __init__(self):
        self.calls = {}

    async def connect(self, reconnectMs=30_000, heartbeatMs=5000, **options):
        self.client = await tabwire.connect_async(reconnect_ms=reconnectMs, heartbeat_ms=heartbeatMs, **options)
        self.session = await self.client.session()
        return {"session": self.session.name, "tab": self.session.tab.id}

    async def start(self, name, method, params, afterwards):
        token = tabwire.CancelToken()
        self.calls[name] = asyncio.create_task(self.client.call(method, params, cancel=token)), token
        # The call is made when its task first runs.
        await asyncio.sleep(0)
        params.update(afterwards)

    async def finish(self, name):
        try:
            return {"result": await self.calls[name][0]}
        except tabwire.TabwireError as error:
            return {"error": error.data}

    async def cancel(self, name):
        self.calls[name][1].cancel()

    async def listen(self, **params):
        self.events = await self.session.events(**params)

    async def next(self):
        return {"event": await anext(self.events, None), "missed": self.events.missed}


async def main():
    puppet = Puppet()
    while line := await asyncio.to_thread(sys.stdin.readline):
        command, params = json.loads(line)
        print(json.dumps(await getattr(puppet, command)(**params)), flush=True)


asyncio.run(main())
