// Enters orders in Django's admin from a table, while the command's connection is cut and the command is killed at random.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test } from "vitest";
import { useGateway } from "../../support/fixture.js";
import { spawnTabwire } from "../../support/gateway.js";
import { envFor } from "../../support/mcp.js";
import { startTcpProxy } from "../../support/proxies.js";
import { fileOf, scratchFolder } from "../../support/scratch.js";
import { startDjango } from "../support/django.js";

const ROWS = Number(process.env.TEST_ROWS ?? 10);
const SEED = Number(process.env.TEST_SEED ?? 1);

const world = useGateway(["--profiles-dir", fileOf("profiles")]);

function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Every tenth row has a date that the form refuses, and every hundredth a status that it does not offer, so each run tries it again. */
const rowAt = (index) => ({
  reference: `C-${1000 + index}`,
  status: index % 100 === 6 ? "Lost" : index % 2 ? "Paid" : "Unpaid",
  due: index % 10 === 3 ? "2031-02-31" : `2031-${String((index % 12) + 1).padStart(2, "0")}-15`,
});
const isValid = ({ status, due }) => status !== "Lost" && due !== "2031-02-31";

async function recordFlow({ url, signIn }) {
  const page = await world.open(undefined, { profile: "shop", storageState: await signIn() });
  const variables = { reference: "C-1", status: "Paid", due: "2031-03-10" };
  await page.call("recording.start");
  await page.call("page.navigate", { url: `${url}/admin/shop/order/add/?customer=1`, settle: true });
  await page.call("input.fill", { selector: "#id_reference", value: variables.reference });
  await page.call("input.select", { selector: "#id_status", options: [variables.status] });
  await page.call("input.fill", { selector: "#id_due", value: variables.due });
  await page.call("input.click", { selector: "[name=_save]", settle: true });
  const { flow } = await page.call("recording.stop", { variables });
  await page.peer.call("session.close", { session: page.session });
  return flow;
}

test(`${ROWS} rows are each entered at most once, and reported truly`, { timeout: 120_000 + ROWS * 10_000 }, async () => {
  const app = await startDjango();
  const proxy = await startTcpProxy(world.gateway.port);
  onTestFinished(app.stop);
  onTestFinished(proxy.close);
  const [cwd, random, rows] = [scratchFolder(), randomFrom(SEED), Array.from({ length: ROWS }, (_, index) => rowAt(index))];
  const flow = await recordFlow(app);
  if (process.env.TEST_FLOWS) console.log(flow.steps.map((step) => JSON.stringify(step)).join("\n"));
  writeFileSync(join(cwd, "order.json"), JSON.stringify(flow));
  writeFileSync(join(cwd, "rows.csv"), ["reference,status,due", ...rows.map((row) => Object.values(row).join())].join("\n"));

  // The references are unique, so Django would refuse a repeat. That refusal is looked for, as well as the rows.
  const command = "replay order.json --data rows.csv --out out.csv --profile shop --wait-ms 1000 --json".split(" ");
  const [reports, faults, started] = [[], { cuts: 0, SIGKILL: 0, SIGINT: 0 }, performance.now()];
  for (let hasEnded = false; !hasEnded; ) {
    const run = spawnTabwire(command, { cwd, env: { ...envFor(world.gateway), TABWIRE_URL: proxy.url } });
    onTestFinished(() => run.signal("SIGKILL"));
    const lines = () => run.stdout.split("\n").slice(0, -1).map(JSON.parse);
    const isRunning = () => run.child.exitCode === null && run.child.signalCode === null;
    // Faults are timed by the rows that are new to this run, so that a slow machine gets as far as a fast one.
    const reached = Math.max(0, ...reports.map(({ row = 0 }) => row));
    const [last, signal] = [reached + 2 + Math.floor(random() * Math.min(ROWS / 4, 16)), random() < 0.75 ? "SIGKILL" : "SIGINT"];
    const [afterMs, cutRandom] = [random() * 2000, randomFrom(random() * 2 ** 32)];
    while (isRunning() && !lines().some(({ row }) => row >= last)) {
      await sleep(100);
      if (cutRandom() < 0.05) faults.cuts += proxy.cut();
    }
    await Promise.race([sleep(afterMs), run.exited]);
    if (isRunning()) {
      run.signal(signal);
      faults[signal]++;
    }
    await run.exited;
    expect(run.stdout + run.stderr).not.toMatch(/PROFILE_IN_USE|Another replay|already exists|no proof/);
    reports.push(...lines().filter(({ row }) => row));
    hasEnded = lines().some(({ row }) => row === ROWS + 1) && run.stderr.includes("rows are done");
  }

  const stored = await app.sql("SELECT reference, status, due FROM shop_order WHERE reference LIKE 'C-1___%'");
  const copiesOf = ({ reference }) => stored.filter((each) => each.reference === reference);
  const final = parse(readFileSync(join(cwd, "out.csv")), { columns: true, bom: true });
  expect(final.map(({ reference }) => reference)).toEqual(rows.map(({ reference }) => reference));
  for (const [index, row] of rows.entries()) {
    const [{ state, error }, own] = [final[index], reports.filter((each) => each.row === index + 2)];
    const entered = [{ ...row, status: row.status.toLowerCase() }];
    const allowed = { done: [entered], failed: [[]], unsure: isValid(row) ? [entered, []] : [[]] };
    expect(allowed[state], `${row.reference} is ${state}`).toContainEqual(copiesOf(row));
    // A row is run again only after it has failed, and what is finished stays as it is.
    const finished = own.findIndex((each) => each.state !== "failed");
    if (finished >= 0) expect(own.slice(finished + 1).filter((each) => !each.skipped || each.state !== state)).toEqual([]);
    if (isValid(row) && state !== "done") expect(error).toMatch(/The command ended|CANCELLED/);
  }
  const count = (state, test = () => true) => final.filter((row) => row.state === state && test(row)).length;
  const refused = count("unsure", ({ error }) => error.includes("Enter a valid date"));
  console.log(
    `${ROWS} rows in ${Math.round((performance.now() - started) / 1000)} s, with ${JSON.stringify(faults)}: ${count("done")} done, ` +
      `${count("failed")} failed, ${count("unsure")} unsure (${refused} refused by the form, ` +
      `${count("unsure", (row) => copiesOf(row).length > 0)} in the database); ${stored.length} in the database`,
  );
  expect(count("unsure") - refused).toBeLessThanOrEqual(faults.SIGKILL + faults.SIGINT);
  expect(Math.min(count("done"), faults.SIGKILL + faults.SIGINT)).toBeGreaterThan(0);
});
