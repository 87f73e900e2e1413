// Bundles the pages in ../libraries/pages with their libraries' own code and CSS, and serves them on loopback.
import { existsSync } from "node:fs";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect } from "vitest";
import { useGateway } from "../../support/fixture.js";
import { Agent } from "./agent.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const TYPES = { ".js": "text/javascript", ".css": "text/css" };

/** The path on `site` of each file that `entry` is built into, by its extension. */
async function serveBundle(site, entry) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    absWorkingDir: here("../libraries/pages"),
    outdir: "unwritten",
    write: false,
    bundle: true,
    jsx: "automatic",
    loader: { ".png": "dataurl", ".ttf": "dataurl" },
    define: { "process.env.NODE_ENV": '"production"' },
    logLevel: "error",
  });
  const serve = ({ path, contents }) =>
    site.add((_request, response) => {
      response.writeHead(200, { "content-type": `${TYPES[extname(path)]}; charset=utf-8` }).end(contents);
    });
  return Object.fromEntries(outputFiles.map((file) => [extname(file.path), serve(file)]));
}

export async function servePage(site, library, worker) {
  if (!existsSync(here("../node_modules"))) throw new Error("The libraries are not installed: run `npm ci` in test/real.");
  const files = await serveBundle(site, `./${library}`);
  const workerPath = worker ? (await serveBundle(site, worker))[".js"] : "";
  return site.page(`<title>${library}</title>
    ${files[".css"] ? `<link rel="stylesheet" href="${files[".css"]}">` : ""}
    <body style="margin: 24px; font-family: sans-serif"><main style="max-width: 760px"></main>
    <script src="${files[".js"]}" data-worker="${workerPath}"></script>`);
}

/**
 * Gives `open(library, demo)`: a new agent that has looked at one demo of that library's page. `workers` names, by
 * library, the module that its web worker runs.
 */
export function useLibraries(workers = {}) {
  const world = useGateway();
  const urls = new Map();
  return async (library, demo) => {
    if (!urls.has(library)) urls.set(library, await servePage(world.site, library, workers[library]));
    const agent = new Agent(await world.open());
    await agent.open(`${urls.get(library)}?${demo}`);
    return agent;
  };
}

/** What the library itself holds, for a flow's last word. */
export const held = (agent) => agent.page.eval("held()");

export const expectHeld = async (agent, state) => expect(await held(agent)).toEqual(state);

/** A file for `input.upload`. */
export const textFile = (name, text) => ({ name, mimeType: "text/plain", data: Buffer.from(text).toString("base64") });
