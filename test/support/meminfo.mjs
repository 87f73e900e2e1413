// Loaded into a gateway with --import. It then reads its machine's memory from the file in TEST_MEMINFO.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { readFileSync } = fs;
fs.readFileSync = (path, ...rest) => readFileSync(path === "/proc/meminfo" ? process.env.TEST_MEMINFO : path, ...rest);
syncBuiltinESMExports();
