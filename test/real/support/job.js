// A whole job on an application: done as an agent would, as one script, and then recorded and replayed on fresh instances.
import { onTestFinished, test } from "vitest";
import { resultText } from "../../../cli/text/results.ts";
import { answerAll } from "../../support/writes.js";
import { Agent, errorTextOf } from "./agent.js";
import { addToTally } from "./tally.js";

function explain(error) {
  throw new Error(errorTextOf(error));
}

/**
 * What the jobs' scripts have in common. `the` is a target by description. `listed` is for elements that have no name of
 * their own: the targets on a snapshot's lines that hold a text, from the first line that holds another.
 */
function helpersFor(tab) {
  return {
    the: (role, name, record) => ({
      find: Object.fromEntries(Object.entries({ role, name, record }).filter(([, text]) => text !== undefined)),
      waitMs: 15_000,
    }),
    async listed(wanted, after = "") {
      const lines = (await tab.snapshot({ maxChars: 1_000_000 })).text.split("\n");
      const below = lines.slice(lines.findIndex((line) => line.includes(after)));
      return below
        .filter((line) => /^ *\[/.test(line) && line.includes(wanted))
        .map((line) => ({ ref: Number(/\d+/.exec(line)) }));
    },
  };
}

/** A job's script is written as a method, so that it is linted. Only its text gets into the sandbox. */
const sourceOf = (script) => `return { ${script} }.script({ tab, use, ...(${helpersFor})(tab) }, args)`;

async function runScript(name, page, script, args) {
  const params = { source: sourceOf(script), args, summary: true, brief: true, timeoutMs: 200_000 };
  const result = await page.call("tab.script", params).catch(explain);
  const text = resultText("tab.script", result);
  if (process.env.TEST_VERBOSE) console.log(text);
  addToTally({ script: name, shown: text.length });
  return result.value;
}

const REPLAYS = Number(process.env.TEST_REPLAYS ?? 1);

/**
 * `values(round)` are the job's texts, which become its variables. `prepare` readies an instance, and returns more of
 * them and the session's options. `work` does the job by single steps, and `script` in one call, with the values and any more `args`.
 * `check` asks the application what came of it, and gets what the job returned. One that only `reads` is not recorded.
 * With `asks`, the script runs where each write must be approved, and a program allows and counts them.
 */
export const jobsOn =
  (world, start, { asks = false } = {}) =>
  (name, { values = () => ({}), args, prepare, work, script, check, reads }) => {
    async function onFreshInstance(round, use, writes) {
      const app = await start();
      onTestFinished(app.stop);
      const own = { site: new URL(app.url).origin, ...values(round) };
      const { more, session, ...context } = (await prepare?.(app, own)) ?? {};
      const [page, all] = [await world.open(undefined, { ...session, writes }), { ...own, ...more }];
      const asked = writes && (await answerAll(await world.connect(), page.session));
      const started = performance.now();
      const result = await use(page, all);
      const ms = Math.round(performance.now() - started);
      await check({ ...app, ...context }, all, result);
      if (asked) console.log(`${name}: ${asked.length} approvals`);
      await page.peer.call("session.close", { session: page.session });
      await app.stop();
      return { result, ms };
    }

    // The run by single steps is also the recording, which spares each job an instance.
    let recording;
    const record = () =>
      (recording ??= onFreshInstance(0, async (page, variables) => {
        await page.call("recording.start");
        await work(new Agent(page), variables);
        return (await page.call("recording.stop", { variables })).flow;
      }));

    test(name, () => (reads ? onFreshInstance(0, (page, all) => work(new Agent(page), all)) : record()));

    test(`script: ${name}`, () =>
      onFreshInstance(0, (page, all) => runScript(name, page, script, { ...all, ...args?.(all) }), asks ? "ask" : undefined));

    if (reads) return;
    test(`replay: ${name}`, { timeout: 240_000 * REPLAYS }, async () => {
      const { result: flow, ms } = await record();
      if (process.env.TEST_FLOWS) console.log(flow.steps.map((step) => JSON.stringify(step)).join("\n"));
      const times = [];
      for (let round = 1; round <= REPLAYS; round++)
        times.push(
          (
            await onFreshInstance(round, (page, variables) =>
              page.call("tab.replay", { flow, variables, waitMs: 15_000, timeoutMs: 120_000 }).catch(explain),
            )
          ).ms,
        );
      console.log(`${name}: ${flow.steps.length} steps, recorded in ${ms} ms, replayed in ${times.join(", ")} ms`);
    });
  };
