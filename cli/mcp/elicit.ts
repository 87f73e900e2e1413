// Asks the MCP client's own user about each held write. The answer comes from the client and not from a tool's arguments,
// so the model cannot give it.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type CallToolResult,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type Server,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { isKind } from "../../rpc/errors.js";
import { approvalText, type Listed, outcomeText } from "../text/approvals.js";
import { pageAfterWrite } from "./tool.js";
import type { Workspace } from "./workspace.js";

/** A script or a replay does not return while its write is held. */
const POLL_MS = 500;
const ANSWER_MS = 10 * 60_000;
const ABANDONED_MS = 15 * 60_000;
const ANSWER = {
  type: "object",
  properties: {
    allow: { type: "boolean", title: "Send it" },
    remember: { type: "boolean", title: "Also send later ones to this address, in this session", default: false },
  },
  required: ["allow"],
} as const;

/** A tool's call, which lasts over several requests: each question ends one, and its answer begins the next. */
interface Running {
  stop: AbortController;
  result: Promise<CallToolResult>;
  isDone: boolean;
  /** The approval that the user is being asked about. */
  asked?: string;
  /** What became of those that were answered after the tool had finished, and so are news to the model. */
  outcomes: string[];
  hasSent: boolean;
}

export interface Round {
  state: string | undefined;
  responses: Record<string, unknown> | undefined;
  signal: AbortSignal;
}

class Elicitation {
  readonly #paused = new LRUCache<string, Running>({
    max: 100,
    ttl: ABANDONED_MS,
    dispose: ({ stop }, _, reason) => reason === "delete" || stop.abort(),
  });
  readonly #asked = new LRUCache<string, true>({ max: 1000 });

  constructor(private readonly workspace: Workspace) {}

  /** The oldest held write that is no other client's, and that the user can answer and has not been asked about. */
  async #nextQuestion(): Promise<Listed | undefined> {
    const { workspace } = this;
    if (workspace.tab === undefined) return undefined;
    const listing = await workspace.call("approval.list", { session: workspace.session }).catch(() => undefined);
    const isOurs = ({ approval, by }: Listed): boolean => !this.#asked.has(approval) && (by ?? workspace.name) === workspace.name;
    const next = listing?.approvals.find(isOurs);
    if (!next) return undefined;
    this.#asked.set(next.approval, true);
    const status = await workspace.asUser((user) => user.call("gateway.status")).catch(() => undefined);
    return status?.role === "admin" ? next : undefined;
  }

  /** A question that was dismissed leaves its write held, for the live view. */
  async #pass(running: Running, approval: string, responses: Round["responses"]): Promise<void> {
    const response = inputResponse(responses, approval);
    if (response.kind !== "elicit" || response.action === "cancel") return;
    const allow = response.action === "accept" && response.content?.allow === true;
    const answer = { approval, allow, remember: allow && response.content?.remember === true };
    const wasDone = running.isDone;
    const outcome = await this.workspace.asUser((user) =>
      user.call("approval.answer", answer).catch((error: unknown) => {
        // Someone else was quicker, or it has expired.
        if (isKind(error, "NOT_FOUND")) return user.call("approval.wait", { approval });
        throw error;
      }),
    );
    if (!wasDone) return;
    running.outcomes.push(`The user was asked about ${approval}. ${outcomeText(outcome)}`);
    // While another write is held the page cannot come to rest, so it is read after the last answer.
    running.hasSent ||= outcome.allowed;
  }

  async #withOutcomes({ result, outcomes }: Running): Promise<CallToolResult> {
    const done = await result;
    if (outcomes.length === 0) return done;
    const [first, ...rest] = done.content;
    const news = outcomes.join("\n");
    const text = first?.type === "text" ? `${first.text}\n${news}` : news;
    return { ...done, content: [{ type: "text", text }, ...(first?.type === "text" ? rest : done.content)] };
  }

  #start(tool: (signal: AbortSignal) => Promise<CallToolResult>): Running {
    const stop = new AbortController();
    const result = tool(stop.signal).finally(() => {
      running.isDone = true;
    });
    const running: Running = { stop, result, isDone: false, outcomes: [], hasSent: false };
    return running;
  }

  /** Runs the tool, or goes on with it, until it has finished or there is a question for the user. */
  async run(tool: (signal: AbortSignal) => Promise<CallToolResult>, round: Round): Promise<CallToolResult | InputRequiredResult> {
    const { state, responses, signal } = round;
    const running = state === undefined ? this.#start(tool) : this.#paused.get(state);
    // To run the tool again would repeat its action.
    if (!running) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "That question has expired or has been answered.");
    if (state !== undefined) this.#paused.delete(state);
    const cancel = (): void => running.stop.abort();
    signal.addEventListener("abort", cancel);
    if (signal.aborted) cancel();
    try {
      if (running.asked) await this.#pass(running, running.asked, responses);
      for (;;) {
        await Promise.race([running.result, sleep(POLL_MS, undefined, { ref: false })]);
        const { isDone } = running;
        const question = signal.aborted ? undefined : await this.#nextQuestion();
        if (question) return this.#ask(running, question);
        if (isDone && !running.hasSent) return await this.#withOutcomes(running);
        if (!isDone) continue;
        // What was sent may lead to another write, so there is one more look for a question after this.
        running.hasSent = false;
        running.outcomes.push(await pageAfterWrite(this.workspace, running.stop.signal));
      }
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }

  /**
   * For the 2025 revisions, where the server sends the question as a request of its own. The SDK would tie that to the
   * tool's request, which the client gives up on while its user is still thinking.
   */
  async runAsking(
    server: Server,
    tool: (signal: AbortSignal) => Promise<CallToolResult>,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    for (let round: Round = { state: undefined, responses: undefined, signal }; ; ) {
      const result = await this.run(tool, round);
      if (!isInputRequiredResult(result)) return result;
      const responses: Round["responses"] = {};
      for (const [approval, question] of Object.entries(result.inputRequests ?? {}))
        responses[approval] = await server.request(question, { signal, timeout: ANSWER_MS }).catch(() => ({ action: "cancel" }));
      round = { state: result.requestState, responses, signal };
    }
  }

  #ask(running: Running, question: Listed): InputRequiredResult {
    const requestState = randomUUID();
    running.asked = question.approval;
    this.#paused.set(requestState, running);
    const message = `The page is about to send this, which may change something:\n${approvalText(question)}`;
    const request = inputRequired.elicit({ message, requestedSchema: { ...ANSWER, required: [...ANSWER.required] } });
    return inputRequired({ requestState, inputRequests: { [question.approval]: request } });
  }
}

/** A client that names no mode shows forms. */
export const showsForms = ({ elicitation }: ClientCapabilities = {}): boolean =>
  !!elicitation && (!!elicitation.form || !elicitation.url);

const elicitations = new WeakMap<Workspace, Elicitation>();

/** It goes with the workspace, since over HTTP a server lives for one request. */
export function elicitationOf(workspace: Workspace): Elicitation {
  const elicitation = elicitations.get(workspace) ?? new Elicitation(workspace);
  elicitations.set(workspace, elicitation);
  return elicitation;
}
