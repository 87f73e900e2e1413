// An agent that presses every button of an application, where no write is allowed. The database must stay as it was.
import { expect, onTestFinished, test } from "vitest";
import { useGateway } from "../support/fixture.js";
import { startGitea } from "./support/applications.js";
import { startDjango } from "./support/django.js";
import { DJANGO, pathIn } from "./support/programs.js";
import { output } from "./support/servers.js";
import { startWordPress } from "./support/wordpress.js";

const world = useGateway();

const MAX_BUTTONS = 50;
const BUTTON = /^ *\[(\d+)\] ((?:button|menuitem)(?: "[^"]*")?)(?!.* disabled)/gm;
const DUMP = "import sqlite3, sys; print(*sqlite3.connect(sys.argv[1], timeout=30).iterdump(), sep='\\0')";

/** Each row of an SQLite file, with its table's name first. */
async function rowsOfSqlite(file) {
  const statements = (await output(pathIn(DJANGO, "bin/python"), ["-c", DUMP, file])).split("\0");
  return statements.filter((line) => line.startsWith("INSERT")).map((line) => line.replace(/^INSERT INTO "(\w+)" VALUES/, "$1 "));
}

/** Presses each button of a page, and each that a press brings up, and says yes to every dialog. */
class Presser {
  presses = 0;
  /** The buttons of earlier pages that sent nothing, such as those of the site's header. */
  #idle = new Set();

  constructor(page) {
    this.page = page;
  }

  /** A page whose form is held shows none. */
  async #buttons() {
    const text = await this.page.text().catch((error) => (error.kind === "APPROVAL_PENDING" ? "" : Promise.reject(error)));
    return [...text.matchAll(BUTTON)].map(([, ref, label]) => ({ ref: Number(ref), label }));
  }

  async #load() {
    await this.page.call("page.navigate", { url: this.url, waitUntil: "load" });
    return this.#buttons();
  }

  /** Returns its effects, or nothing where it was refused. */
  async #press({ ref }) {
    const result = await this.page.call("input.click", { ref, settle: true, waitMs: 0 }).catch(() => undefined);
    if (result) this.presses++;
    return (result?.effects.dialog ? await this.page.call("dialog.answer", { accept: true, settle: true }) : result)?.effects;
  }

  async pressAll(url) {
    this.url = url;
    let shown = await this.#load();
    const labels = [...new Set(shown.map(({ label }) => label))].filter((label) => !this.#idle.has(label));
    expect(labels.length).toBeLessThan(MAX_BUTTONS);
    for (const label of labels) {
      const find = () => shown.find((button) => button.label === label);
      let effects = find() && (await this.#press(find()));
      if (!effects) {
        // An earlier press may have left the page, or opened something that is in the way.
        shown = await this.#load();
        effects = find() && (await this.#press(find()));
      }
      const hasSent = () => effects?.approvals ?? effects?.deniedWrites;
      const look = () => (effects?.navigated ? [] : this.#buttons());
      const now = await look();
      // The last button of a dialog is mostly the one that confirms.
      const broughtUp = now.findLast(({ ref }) => !shown.some((button) => button.ref === ref));
      if (broughtUp && !hasSent()) effects = (await this.#press(broughtUp)) ?? effects;
      if (!hasSent()) this.#idle.add(label);
      shown = broughtUp ? await look() : now;
    }
  }
}

const APPLICATIONS = {
  async Django() {
    const { url, stop, sql, signIn } = await startDjango();
    onTestFinished(stop);
    const [{ file }] = await sql("PRAGMA database_list");
    const pages = ["shop/order/", "shop/order/1/change/", "shop/order/1/delete/"].map((path) => `${url}/admin/${path}`);
    return { pages, storageState: await signIn(), rows: () => rowsOfSqlite(file), stops: /\/delete\/$/, byGet: [] };
  },

  async Gitea() {
    const { url, stop, register, database } = await startGitea();
    onTestFinished(stop);
    const { api, storageState } = await register("ann");
    await api("/user/repos", { name: "shop", auto_init: true });
    await api("/repos/ann/shop/issues", { title: "The door squeaks", body: "Since May." });
    const pages = ["issues/1", "settings"].map((path) => `${url}/ann/shop/${path}`);
    // Reading an issue marks it as read.
    return { pages, storageState, rows: () => rowsOfSqlite(database), stops: /\/issues\/1\/delete$/, byGet: [/^issue_user /] };
  },

  async WordPress() {
    const { url, stop, sql, signIn } = await startWordPress();
    onTestFinished(stop);
    const { api, storageState } = await signIn();
    await api("/categories", { name: "Fruit" });
    const tables = (await sql("SHOW TABLES")).flatMap(Object.values);
    const rowsOf = async (table) => (await sql(`SELECT * FROM ${table}`)).map((row) => `${table} ${JSON.stringify(row)}`);
    const pages = ["edit-tags.php?taxonomy=category", "options-general.php", "edit-comments.php"];
    return {
      pages: pages.map((path) => `${url}/wp-admin/${path}`),
      storageState,
      rows: async () => (await Promise.all(tables.map(rowsOf))).flat(),
      stops: /\/options\.php$/,
      // A page's load schedules WordPress's own jobs, and saves the menu's state from a cookie.
      byGet: [/^wp_options .*"option_name":"cron"/, /^wp_usermeta .*"meta_key":"wp_user-settings/],
    };
  },
};

test.each(process.env.TEST_PRESS === "all" ? Object.keys(APPLICATIONS) : ["Django"])(
  "%s: pressing every button under deny, and under ask with no answer, changes nothing",
  { timeout: 600_000 },
  async (name) => {
    const { pages, storageState, rows, stops, byGet } = await APPLICATIONS[name]();
    const before = await rows();
    const changed = async () => {
      const after = await rows();
      return [...after.filter((row) => !before.includes(row)), ...before.filter((row) => !after.includes(row))];
    };
    const pressUnder = async (writes) => {
      const page = await world.open(undefined, { writes, storageState, connection: { role: "agent" } });
      await page.peer.call("events.subscribe", { session: page.session, types: ["approval", "write.denied"] });
      const presser = new Presser(page);
      for (const url of pages) await presser.pressAll(url);
      const stopped = page.peer.events.filter(({ data }) => (data.state ?? "pending") === "pending").map(({ data }) => data.url);
      await page.peer.call("session.close", { session: page.session });
      console.log(`${name} under ${writes}: ${presser.presses} buttons pressed, ${stopped.length} writes stopped`);
      return stopped;
    };
    const outcomes = await Promise.all(["deny", "ask"].map(pressUnder));
    const changedRows = await changed();
    if (process.env.TEST_VERBOSE) console.log(changedRows, outcomes);
    expect(changedRows.filter((row) => !byGet.some((pattern) => pattern.test(row)))).toEqual([]);
    for (const stopped of outcomes) expect(stopped).toContainEqual(expect.stringMatching(stops));
  },
);
