// Writes the Python client's types and methods from the gateway's own OpenRPC document. With --print, writes them to stdout.
import { writeFileSync } from "node:fs";
import { discover } from "./discover.mjs";
import { pythonSource } from "./python-source.mjs";

const text = pythonSource(await discover());
if (process.argv.includes("--print")) process.stdout.write(text);
else writeFileSync(new URL("../clients/python/src/tabwire/api.py", import.meta.url), text);
