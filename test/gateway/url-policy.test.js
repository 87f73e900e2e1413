import { describe, expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";

describe.each([
  ["--block-domain", "LocalHost."],
  ["--allow-domain", "http://127.0.0.1/"],
])("%s %s", (...args) => {
  const world = useGateway([...args, "--allow-scheme", "data:"]);

  test("holds for navigation, redirects, popups, frames, subresources and workers", async () => {
    const { site } = world;
    const banned = site.crossPage("secret");
    const redirect = site.page((_, response) => response.writeHead(302, { location: banned }).end());
    const worker = site.add((_, response) =>
      response
        .writeHead(200, { "content-type": "text/javascript" })
        .end(`fetch("${banned}", {mode: "no-cors"}).catch(() => postMessage("worker"))`),
    );
    const page = await world.open(`<iframe src="${banned}"></iframe><img src="${banned}" onerror="saw('img')">
      <a href="${banned}" target=_blank>Popup</a> <a id=same href="${banned}">Link</a>
      <script>new Worker("${worker}").onmessage = (event) => saw(event.data)</script>`);
    await eventually(async () => (await page.seen()).sort()).toEqual(["img", "worker"]);
    await page.call("input.click", { selector: "[target]" });
    expect((await page.call("input.click", { selector: "#same" })).effects.navigated.error).toContain("BLOCKED");
    for (const url of [banned, banned.replace("localhost", "sub.localhost"), redirect])
      expect((await failure(page.go(url))).kind).toBe("URL_BLOCKED");
    expect(site.requests.filter((request) => request.includes("localhost"))).toEqual([]);
    expect((await page.go("data:text/html,<title>Allowed</title>")).title).toBe("Allowed");
  });
});
