import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway(["--observer-token", "watcher"]);
const fill = (page, selector, value) => page.call("input.fill", { selector, value });

test("a password that a page in Latin-1 sends is not in the HAR", async () => {
  const form = `<form method=post accept-charset=iso-8859-1 action="${world.site.page("Thanks")}"><input name=pw type=password><button>Go</button></form>`;
  const page = await world.open(form, { recordNetwork: true });
  await fill(page, "input", "Grüße2024");
  await page.call("input.click", { selector: "button" });
  const har = JSON.stringify(await page.peer.call("session.har", { session: page.session, bodies: true }));
  expect(har).toContain("pw=[secret password]");
});

test("an observer gets no picture of a page that shows a typed password", async () => {
  const page = await world.open(`<input type=password oninput="out.textContent = value"><p id=out></p>`);
  await fill(page, "input", "Kx9#plum+Heron");
  const observer = page.via(await world.connect({ token: "watcher" }));
  expect((await failure(observer.call("page.screenshot"))).kind).toBe("FORBIDDEN");
});

test("a search for the word that is the password leaves the search box ordinary", async () => {
  const page = await world.open("<input type=password><input id=q aria-label=Search>");
  await fill(page, "[type=password]", "admin");
  await fill(page, "#q", "admin");
  await fill(page, "#q", "Oslo");
  expect(await page.text()).toContain('"Search" value="Oslo"');
});

test("a recording warns where the password is also the user's name", async () => {
  const page = await world.open("<input id=user aria-label=User><input type=password aria-label=Pass>");
  await page.call("recording.start");
  for (const selector of ["#user", "[type=password]"]) await fill(page, selector, "admin");
  expect((await page.call("recording.stop")).warnings).toEqual([expect.stringMatching(/^Step 0 /)]);
});

test("a URL with a secret's mark in it is refused", async () => {
  const page = await world.open();
  expect((await failure(page.go(`${world.site.origin}/[secret password]/users`))).kind).toBe("INVALID_PARAMS");
});

test("a cookie's expiry, as Selenium names it, is kept", async () => {
  const expiry = Math.round(Date.now() / 1000) + 1000;
  const { peer, session } = await world.open(undefined, {
    storageState: [{ domain: "127.0.0.1", name: "a", value: "1", path: "/", expiry }],
  });
  expect((await peer.call("session.storageState", { session })).cookies).toMatchObject([{ expires: expiry }]);
});
