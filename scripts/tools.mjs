// Installs what only the tests, the benchmarks and Deno need.
import { install } from "./install.mjs";

install(true);
