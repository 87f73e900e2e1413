// Builds dist/. The page scripts and the live view are bundled first, and go into the gateway as strings.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { noticesFor } from "./notices.mjs";

/** For working on Tabwire: source maps, page scripts with their own names, and no declarations, which are slow. */
const isDev = process.argv.includes("--dev");
const { version } = JSON.parse(readFileSync("package.json", "utf8"));

const { resolve } = createRequire(import.meta.url);
const inputs = new Set();

async function bundled(entry, options) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    minify: !isDev,
    metafile: true,
    target: "es2022",
    ...options,
  });
  for (const input of Object.keys(metafile.inputs)) inputs.add(input);
  return outputFiles[0].text;
}

/** An expression that evaluates to the entry's exports, and leaves no global behind. */
const expression = async (entry, prelude = "") =>
  `(()=>{${prelude}${await bundled(entry, { format: "iife", globalName: "bundle" })};return bundle})()`;
/** In the page's own world, a script may later give these names to things of its own, such as a `function Map`. */
const BUILT_INS = "const{Map,Set,WeakMap,WeakSet,WeakRef,Math,Number,String,Object,Reflect,Promise}=globalThis;";

const constants = {
  PACKAGE_VERSION: version,
  INJECTED_BUNDLE: await expression("injected/index.ts"),
  STAND_INS_BUNDLE: await expression("injected/stand-ins/index.ts"),
  STORAGE_BUNDLE: await expression("injected/storage/index.ts"),
  MAIN_WORLD_BUNDLE: await expression("injected/main-world/index.ts", BUILT_INS),
};
const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));
define.LIVE_VIEW_HTML = JSON.stringify(readFileSync("liveview/index.html", "utf8"));
define.LIVE_VIEW_SCRIPT = JSON.stringify(await bundled("liveview/main.ts", { format: "esm", define }));

rmSync("dist", { recursive: true, force: true });
const common = { bundle: true, format: "esm", target: "es2022", define };
// The dependencies are bundled in, which cuts start-up to a third. Those in CommonJS need a `require` for Node's own modules,
// and one names `__filename`.
const { metafile } = await build({
  ...common,
  minifyWhitespace: !isDev,
  sourcemap: isDev,
  metafile: true,
  legalComments: "none",
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url); const __filename = import.meta.url;',
  },
  external: ["bufferutil", "utf-8-validate"],
  mainFields: ["module", "main"],
  entryPoints: { tabwire: "cli/main.ts", index: "index.ts", client: "client/node.ts" },
  platform: "node",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  outdir: "dist",
});
// A script's thread is a program of its own. The library looks for its WebAssembly beside it.
const thread = await build({
  ...common,
  define: { SCRIPT_GLOBALS_BUNDLE: JSON.stringify(await expression("gateway/scripts/globals.ts")) },
  minify: !isDev,
  metafile: true,
  entryPoints: ["gateway/scripts/thread.ts"],
  platform: "node",
  outfile: "dist/chunks/script-thread.js",
});
for (const input of Object.keys(thread.metafile.inputs)) inputs.add(input);
copyFileSync(resolve("@jitl/quickjs-wasmfile-release-sync/wasm"), "dist/chunks/emscripten-module.wasm");
await build({ ...common, entryPoints: ["client/browser.ts"], outfile: "dist/client.browser.js" });
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesFor([...inputs, ...Object.keys(metafile.inputs)]));
chmodSync("dist/tabwire.js", 0o755);

const typescript = dirname(resolve("typescript/package.json"));
if (!isDev) execFileSync(process.execPath, [join(typescript, "bin", "tsc"), "-p", "tsconfig.types.json"], { stdio: "inherit" });
