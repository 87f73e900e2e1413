// The pages that snapshots and settled clicks are measured on. Each is {name, open(tool)}.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startGitea, startJupyter, startNodeRed } from "../../test/real/support/applications.js";
import { article } from "./pages.mjs";

/** Whatever a saved page links to, nothing is fetched from outside. */
const OFFLINE = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
};

export function savedPages(site, folder) {
  const files = folder ? readdirSync(folder).filter((file) => file.endsWith(".html")) : [];
  assert.ok(!folder || files.length > 0, `${folder} has no .html files`);
  const pages = files
    .toSorted()
    .toReversed()
    .map((file) => [file, readFileSync(join(folder, file))]);
  return (folder ? pages : [["a generated article", `<!doctype html>${article()}`]]).map(([name, html]) => {
    const url = site.page((_, response) => response.writeHead(200, OFFLINE).end(html));
    return { name, open: (tool) => tool.goto(url) };
  });
}

const DRAW_MS = 1000;

/** The applications of `npm run test:real`, running. Each page also has `stop`. */
export async function applicationPages() {
  const [gitea, jupyter, nodeRed] = [await startGitea(), await startJupyter(), await startNodeRed()];
  const { api } = await gitea.register("ann");
  await api("/user/repos", { name: "shop", auto_init: true });
  for (let number = 1; number <= 20; number++) await api("/repos/ann/shop/issues", { title: `Order ${number} is late` });
  const page = (name, { stop }, url, text) => ({
    name,
    stop,
    isApplication: true,
    async open(tool) {
      await tool.goto(url);
      for (let tries = 0; !(await tool.evaluate("document.body.innerText")).includes(text); tries++) {
        assert.ok(tries < 600, `${name} did not start`);
        await sleep(100);
      }
      await sleep(DRAW_MS);
    },
  });
  return [
    page("Gitea's issues", gitea, `${gitea.url}/ann/shop/issues`, "is late"),
    page("JupyterLab", jupyter, jupyter.url, "Markdown File"),
    page("Node-RED", nodeRed, nodeRed.url, "inject"),
  ];
}
