// On pages of real software, a snapshot has every text that the screen shows, and passes no other off as seen.
import { expect, onTestFinished, test } from "vitest";
import { useGateway } from "../support/fixture.js";
import { Agent } from "./support/agent.js";
import { startGitea, startJupyter, startNodeRed } from "./support/applications.js";
import { startDjango } from "./support/django.js";
import { servePage } from "./support/libraries.js";
import { judgeSnapshot } from "./support/oracle.js";
import { startTiddlyWiki } from "./support/tiddlywiki.js";
import { startWordPress } from "./support/wordpress.js";

const world = useGateway();

/** A visit is an address, with the text that shows once the page is ready where settling is not enough. */
async function judge(name, visits, session) {
  const page = await world.open(undefined, session);
  const agent = new Agent(page, { counts: false });
  const sum = { visible: 0, invisible: 0, unjudged: 0, lost: [], leaked: [] };
  for (const [url, ready] of visits) {
    await (ready ? agent.start(url, ready) : agent.open(url));
    const { lost, leaked, ...counts } = await judgeSnapshot(page);
    for (const [key, count] of Object.entries(counts)) sum[key] += count;
    sum.lost.push(...lost);
    sum.leaked.push(...leaked);
  }
  const { visible, invisible, unjudged, lost, leaked } = sum;
  console.log(
    `${name}: ${lost.length} of ${visible} visible texts lost, ${leaked.length} of ${invisible} others leaked, ${unjudged} not judged`,
  );
  expect(visible).toBeGreaterThan(visits.length);
  expect({ lost, leaked }).toEqual({ lost: [], leaked: [] });
}

async function started(start) {
  const app = await start();
  onTestFinished(app.stop);
  return app;
}

const under = (url, ...paths) => paths.map((path) => [url + path]);

test("Gitea", async () => {
  const { url, register } = await started(startGitea);
  const { api, storageState } = await register("ann");
  await api("/user/repos", { name: "shop", auto_init: true });
  for (const title of ["Cart is empty", "Prices are wrong"])
    await api("/repos/ann/shop/issues", { title, body: "Since **May**." });
  await judge("Gitea", under(url, "/", "/ann/shop", "/ann/shop/issues", "/ann/shop/issues/1", "/user/settings"), {
    storageState,
  });
});

test("JupyterLab", async () => judge("JupyterLab", [[(await started(startJupyter)).url, "Markdown File"]]));

test("Node-RED", async () => judge("Node-RED", [[(await started(startNodeRed)).url, "inject"]]));

test("TiddlyWiki", async () => judge("TiddlyWiki", [[(await started(startTiddlyWiki)).url, "GettingStarted"]]));

test("Django", async () => {
  const { url, signIn } = await started(startDjango);
  await judge("Django", under(`${url}/admin`, "/", "/shop/order/", "/shop/order/1/change/"), { storageState: await signIn() });
});

test("WordPress", async () => {
  const { url, signIn } = await started(startWordPress);
  const { storageState } = await signIn();
  await judge("WordPress", under(url, "/", "/wp-admin/", "/wp-admin/edit.php", "/wp-admin/options-discussion.php"), {
    storageState,
  });
});

test.each([
  ["antd.jsx", "chips", "tree", "table", "upload"],
  ["mui.jsx", "tags", "date", "switch", "table"],
  ["element-plus.js", "single", "checkboxes", "tree", "table"],
])("%s", async (library, ...demos) => {
  const url = await servePage(world.site, library);
  await judge(
    library,
    demos.map((demo) => [`${url}?${demo}`]),
  );
});
