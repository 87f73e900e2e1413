// Lets a tool's call outlast its request. Many clients give up on a request after 60 seconds, whatever progress it makes,
// so a slow call replies that it is still running, and a later request takes its result.
import { isDeepStrictEqual } from "node:util";
import {
  type CallToolResult,
  type InputRequiredResult,
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { waitAtMost } from "../../rpc/call.js";
import type { Workspace } from "./workspace.js";

const MAX_KEPT = 20;

type Outcome = CallToolResult | InputRequiredResult;
export type Work = (signal: AbortSignal) => Promise<Outcome>;

interface ToolCall {
  name: string;
  args: object;
}

export interface Job extends ToolCall {
  stop: AbortController;
  outcome: Promise<Outcome>;
  isDone: boolean;
  /** The last thing that it said of its progress. */
  news?: string;
}

function stillRunning({ name, news }: Job): CallToolResult {
  const text = [
    `Still running: the ${name} call has no result yet.`,
    news,
    "It goes on meanwhile. Call the more tool to wait for its result, or with cancel: true to end it.",
  ];
  return { content: [{ type: "text", text: text.filter(Boolean).join(" ") }] };
}

class Jobs {
  /** Those that have outlasted a request, and whose result the model has not had. */
  readonly #kept = new Set<Job>();
  /** The call that each question to the user is part of. The answer comes with whichever tool carried the question. */
  readonly #asking = new LRUCache<string, ToolCall>({ max: 100 });
  /** A line of progress does not say whose it is. It is put down to the job that was last waited for. */
  #latest: Job | undefined;

  constructor({ progress }: Workspace) {
    progress.on((news) => Object.assign(this.#latest ?? {}, { news }));
  }

  /** With `state`, it goes on after a question. */
  start(call: ToolCall, work: Work, state: string | undefined): Job {
    if (state === undefined && call.name !== "more" && this.#kept.size >= MAX_KEPT) {
      const message = `${MAX_KEPT} earlier calls have results that were not taken. Call the more tool first.`;
      throw new ProtocolError(ProtocolErrorCode.InvalidRequest, message);
    }
    const stop = new AbortController();
    const outcome = work(stop.signal).finally(() => {
      job.isDone = true;
    });
    const job: Job = { ...(this.#asking.get(state ?? "") ?? call), stop, outcome, isDone: false };
    return job;
  }

  /** What `more` is about: the oldest that has ended, or the one that was last said to be running, which a cancel means. */
  next(toCancel: boolean): Job | undefined {
    const kept = [...this.#kept];
    const [ended, running] = [kept.find(({ isDone }) => isDone), kept.findLast(({ isDone }) => !isDone)];
    return toCancel ? (running ?? ended) : (ended ?? running);
  }

  /** A model that repeats a slow call means to wait for it, and not to act twice. */
  sameAs(name: string, args: object): Job | undefined {
    return [...this.#kept].find((job) => job.name === name && isDeepStrictEqual(job.args, args));
  }

  /** `signal` is the request's. It cancels the job only while that request waits for it. */
  async outcomeWithin(job: Job, ms: number, signal: AbortSignal): Promise<Outcome> {
    this.#latest = job;
    const cancel = (): void => job.stop.abort();
    signal.addEventListener("abort", cancel);
    if (signal.aborted) cancel();
    await waitAtMost(ms, job.outcome);
    signal.removeEventListener("abort", cancel);
    const wasKept = this.#kept.delete(job);
    // No reply to a cancelled request is read, and the model that was promised this result must still get it.
    if (!job.isDone || (wasKept && signal.aborted)) this.#kept.add(job);
    if (!job.isDone) return stillRunning(job);
    const outcome = await job.outcome;
    if (isInputRequiredResult(outcome) && outcome.requestState)
      this.#asking.set(outcome.requestState, { name: job.name, args: job.args });
    return outcome;
  }

  /** Every result reminds the model of the other calls that it has not heard the end of. */
  notesBeside(current: Job): string[] {
    return [...this.#kept]
      .filter((job) => job !== current)
      .map(
        ({ name, isDone }) =>
          `Note: the earlier ${name} call ${isDone ? "has news" : "is still running"}. Call the more tool for its result.`,
      );
  }
}

const allJobs = new WeakMap<Workspace, Jobs>();

/** They go with the workspace, since over HTTP a server lives for one request. */
export function jobsOf(workspace: Workspace): Jobs {
  const jobs = allJobs.get(workspace) ?? new Jobs(workspace);
  allJobs.set(workspace, jobs);
  return jobs;
}
