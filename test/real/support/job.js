// A whole job on an application: done as an agent would, and then recorded and replayed on fresh instances.
import { onTestFinished, test } from "vitest";
import { Agent, errorTextOf } from "./agent.js";

function explain(error) {
  throw new Error(errorTextOf(error));
}

const REPLAYS = Number(process.env.TEST_REPLAYS ?? 1);

/**
 * `values(round)` are the job's texts, which become its variables. `prepare` readies an instance, and returns more of
 * them and the session's options. `work` does the job, and `check` asks the application what came of it.
 */
export const jobsOn =
  (world, start) =>
  (name, { values = () => ({}), prepare, work, check }) => {
    async function onFreshInstance(round, use) {
      const app = await start();
      onTestFinished(app.stop);
      const own = { site: new URL(app.url).origin, ...values(round) };
      const { more, session, ...context } = (await prepare?.(app, own)) ?? {};
      const [page, all] = [await world.open(undefined, session), { ...own, ...more }];
      const started = performance.now();
      const result = await use(page, all);
      const ms = Math.round(performance.now() - started);
      await check({ ...app, ...context }, all);
      await page.peer.call("session.close", { session: page.session });
      await app.stop();
      return { result, ms };
    }

    test(name, () => onFreshInstance(0, (page, all) => work(new Agent(page), all)));

    test(`replay: ${name}`, { timeout: 240_000 * REPLAYS }, async () => {
      const { result: flow, ms } = await onFreshInstance(0, async (page, variables) => {
        await page.call("recording.start");
        await work(new Agent(page, { counts: false }), variables);
        return (await page.call("recording.stop", { variables })).flow;
      });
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
