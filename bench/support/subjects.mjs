// The pages that snapshots and settled clicks are measured on. Each is {name, open(tool)}.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startGitea, startJupyter, startNodeRed } from "../../test/real/support/applications.js";
import { ADMIN as DJANGO_ADMIN, startDjango } from "../../test/real/support/django.js";
import { startTiddlyWiki } from "../../test/real/support/tiddlywiki.js";
import { startWordPress, ADMIN as WORDPRESS_ADMIN } from "../../test/real/support/wordpress.js";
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

async function waitForText(tool, text) {
  for (let tries = 0; !(await tool.evaluate("document.body?.innerText ?? ''").catch(() => "")).includes(text); tries++) {
    assert.ok(tries < 600, `"${text}" did not show`);
    await sleep(100);
  }
}

/** `login` has the values of the sign-in form that the address leads to at first. */
const applicationPage = ({ stop, url }, path, text, login) => ({
  stop,
  isApplication: true,
  async open(tool) {
    await tool.goto(url + path);
    if (login) {
      await tool.evaluate(`{
        const form = document.querySelector("[type=password]")?.form;
        for (const [name, value] of form ? Object.entries(${JSON.stringify(login)}) : []) form.elements[name].value = value;
        form?.submit();
      }`);
    }
    await waitForText(tool, text);
    await sleep(DRAW_MS);
  },
});

const APPLICATIONS = {
  async "Django's admin"() {
    const login = { username: DJANGO_ADMIN.name, password: DJANGO_ADMIN.password };
    return applicationPage(await startDjango(), "/admin/shop/product/", "Select product to change", login);
  },
  async "Gitea's issues"() {
    const gitea = await startGitea();
    const { api } = await gitea.register("ann");
    await api("/user/repos", { name: "shop", auto_init: true });
    for (let number = 1; number <= 20; number++) await api("/repos/ann/shop/issues", { title: `Order ${number} is late` });
    return applicationPage(gitea, "/ann/shop/issues", "is late");
  },
  JupyterLab: async () => applicationPage(await startJupyter(), "", "Markdown File"),
  "Node-RED": async () => applicationPage(await startNodeRed(), "", "inject"),
  TiddlyWiki: async () => applicationPage(await startTiddlyWiki(), "", "GettingStarted"),
  async "WordPress's posts"() {
    const login = { log: WORDPRESS_ADMIN.name, pwd: WORDPRESS_ADMIN.password };
    return applicationPage(await startWordPress(), "/wp-admin/edit.php", "Hello world!", login);
  },
};

/** The applications of `npm run test:real`, running. Each page also has `stop`. */
export async function* applicationPages() {
  for (const [name, start] of Object.entries(APPLICATIONS)) yield { name, ...(await start()) };
}
