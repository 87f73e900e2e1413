// Runs a script: takes each step that it asks for, and turns how it ended into a result or an error.
import { LRUCache } from "lru-cache";
import * as v from "valibot";
import { type Call, withDeadline } from "../../rpc/call.js";
import { jsonObject } from "../../rpc/define.js";
import { TabwireError } from "../../rpc/errors.js";
import type { Limits } from "../../rpc/limits.js";
import { isTabMethod, METHOD_NAMES, METHODS, type ParsedParams, type Result } from "../../rpc/methods/index.js";
import { shortNameOf } from "../../rpc/short-names.js";
import type { Request } from "../../rpc/validate.js";
import type { Answer, Failure, Limit, Step } from "./messages.js";
import { Sandbox } from "./sandbox.js";

export interface ScriptHost {
  readonly limits: Limits;
  parse(tab: string, method: string, params: Record<string, unknown>): Request;
  run(request: Request, call: Call): Promise<unknown>;
  /** With no secret in it. */
  redacted(error: TabwireError): TabwireError;
  logged(line: string): void;
}

/** An older error that a script throws again is reported by its text alone. */
const KEPT_ERRORS = 50;

const GLOBALS = "A script runs outside the page. Its globals are tab, args, console and use. The steps that ran are not undone.";

const STEPS = METHOD_NAMES.filter((method) => isTabMethod(method) && method !== "tab.script");
const HANDLE = Object.fromEntries(STEPS.map((method) => [shortNameOf(method), method]));
const SETTLING = new Set<string>(METHOD_NAMES.filter((method) => "settle" in METHODS[method].params.entries));

const line = v.fallback(v.optional(v.number()), undefined);
const stepShape = v.object({ tab: v.string(), method: v.string(), params: jsonObject, line });

const EXCESSES: Record<Limit | "maxScriptSteps", (limit: number) => string> = {
  maxScriptCpuMs: (ms) => `computed for over ${ms} ms`,
  maxScriptMemoryBytes: (bytes) => `needed over ${bytes} bytes of memory`,
  maxScriptOutputBytes: (bytes) => `logged and returned over ${bytes} bytes`,
  maxScriptSteps: (count) => `asked for over ${count} steps`,
};

function overLimit(limit: keyof typeof EXCESSES, limits: Limits): TabwireError {
  return new TabwireError("LIMIT_EXCEEDED", `The script ${EXCESSES[limit](limits[limit])} (${limit}).`, {
    hint: "Look for a loop that never ends, or split the job. The steps that ran are not undone.",
  });
}

function takeStep(host: ScriptHost, call: Call, { tab, method, params }: Step): Promise<unknown> {
  const request = host.parse(tab, method, SETTLING.has(method) ? { settle: true, ...params } : params);
  call.progress.waitingFor = `its step ${request.name}`;
  return withDeadline(Math.min(request.params.timeoutMs, Math.ceil(call.remainingMs)), (own) => host.run(request, own), call);
}

export async function runScript(
  host: ScriptHost,
  call: Call,
  { tab, source, args = {} }: ParsedParams<"tab.script">,
): Promise<Result<"tab.script">> {
  const { limits } = host;
  const { soFar } = call.progress;
  const logs: string[] = [];
  const errors = new LRUCache<number, TabwireError>({ max: KEPT_ERRORS });
  const errorOf = ({ limit, step = -1, message }: Failure): TabwireError =>
    limit
      ? overLimit(limit, limits)
      : (errors.get(step) ??
        new TabwireError("SCRIPT_FAILED", message, { hint: /^ReferenceError/.test(message) ? GLOBALS : undefined }));
  const bounds = {
    cpuMs: limits.maxScriptCpuMs,
    memoryBytes: limits.maxScriptMemoryBytes,
    outputBytes: limits.maxScriptOutputBytes,
  };
  soFar.logs = logs;
  call.throwIfAborted();
  const sandbox = new Sandbox({ source, args, tab, methods: HANDLE, ...bounds }, call, (text) => {
    logs.push(text);
    host.logged(text);
  });
  try {
    for (let number = 0, answer: Answer | undefined; ; number++) {
      const pause = await sandbox.next(answer);
      if ("value" in pause) return { value: pause.value, logs };
      if ("failure" in pause) {
        soFar.line = v.parse(line, pause.failure.line);
        throw errorOf(pause.failure);
      }
      const { success, output: step } = v.safeParse(stepShape, pause.step);
      if (!success) throw new TabwireError("SCRIPT_FAILED", "The script asked for a step that has no object of params.");
      soFar.line = step.line;
      if (number >= limits.maxScriptSteps) throw overLimit("maxScriptSteps", limits);
      try {
        answer = { result: await takeStep(host, call, step) };
      } catch (error) {
        if (call.reason || !(error instanceof TabwireError)) throw error;
        const shown = host.redacted(error);
        errors.set(number, shown);
        answer = { error: { ...shown.toJSON(), kind: shown.kind }, step: number };
      }
      soFar.line = undefined;
    }
  } catch (error) {
    // To run it again would repeat every step, so the input of them all counts.
    const { inputSent } = call.progress;
    throw error instanceof TabwireError ? error.with({ inputSent, ...(inputSent !== "no" && { retryable: false }) }) : error;
  } finally {
    sandbox.end();
  }
}
