// This runs inside QuickJS, and gives a script its globals. It is bundled to a string. A script can tamper with all of it,
// so nothing here keeps a promise: the gateway checks each step as it would any client's.
import type { Answer, Failure, Pause, Setup, Step } from "./messages.js";
import { unheardErrors, watched, watchPromises } from "./rejections.js";

interface Pending {
  step: Step;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

export interface Runner {
  run(body: () => Promise<unknown>): void;
  fail(error: unknown): void;
  answer(json: string): void;
  /** What the script waits for, or how it ended, as JSON. */
  pause(): string;
}

const { parse, stringify } = JSON;

const lineOf = (error: unknown): number | undefined =>
  Number(/\bscript:(\d+)/.exec(error instanceof Error ? String(error.stack) : "")?.[1]) || undefined;

/** JSON would make an empty object of each of these. */
function plain(_: string, value: unknown): unknown {
  if (value instanceof Promise) throw new TypeError("A promise stands where a value should. Put await before it.");
  if (value instanceof Error) return { ...value, message: value.message };
  return value instanceof Map ? Object.fromEntries(value) : value instanceof Set ? [...value] : value;
}

function plainParam(name: string, value: unknown): unknown {
  if (typeof value === "function") throw new TypeError(`The param ${stringify(name)} is a function. Give its code as a text.`);
  // JSON would drop it, and the target would then fit more than was meant.
  const missing = name === "find" && Object.entries(value ?? {}).find(([, text]) => text === undefined);
  if (missing) throw new TypeError(`The ${missing[0]} of find is undefined. Give it a text, or leave it out.`);
  return plain(name, value);
}

function textOf(value: unknown): string {
  try {
    return typeof value === "object" && !(value instanceof Error) ? stringify(value, plain) : String(value);
  } catch {
    return String(value);
  }
}

export function install(json: string, log: (line: string) => void): Runner {
  const { args, tab, methods }: Pick<Setup, "args" | "tab" | "methods"> = parse(json);
  const queue: Pending[] = [];
  const stepErrors = new WeakMap<object, Failure>();
  let returned: { value: unknown } | undefined;
  let failure: Failure | undefined;

  function fail(error: unknown): void {
    failure ??= stepErrors.get(error as object) ?? { message: textOf(error), line: lineOf(error) };
  }

  function take(id: string, method: string, params: unknown = {}): Promise<unknown> {
    if (typeof params !== "object" || !params || Array.isArray(params))
      throw new TypeError(`${method} takes one object of params, such as {ref: 7} or {url: "…"}.`);
    // Copied now, since a loop may change the object before the step's turn.
    const step = { tab: id, method, params: parse(stringify(params, plainParam)), line: lineOf(new Error()) };
    return watched(new Promise((resolve, reject) => queue.push({ step, resolve, reject })));
  }

  function use(id: unknown): object {
    if (typeof id !== "string") throw new TypeError("use takes a tab's id, such as effects.popup.tab.");
    const calls = Object.entries(methods).map(([name, method]) => [name, (params: unknown) => take(id, method, params)]);
    const unknown = (name: string) => (): never => {
      throw new TypeError(`A tab has no method ${stringify(name)}. It has: ${Object.keys(methods).join(", ")}.`);
    };
    // QuickJS would say only "not a function". The language itself asks any object for `then` and `toJSON`.
    return new Proxy(
      { id, ...Object.fromEntries(calls) },
      {
        get: (handle, name) =>
          handle[name] ?? (typeof name !== "string" || /^(then|toJSON)$/.test(name) ? undefined : unknown(name)),
      },
    );
  }

  const write = (...values: unknown[]): void => log(values.map(textOf).join(" "));
  const console = { log: write, info: write, warn: write, error: write, debug: write, table: write, dir: write };
  watchPromises();
  Object.assign(globalThis, { tab: use(tab), args, use, console });

  return {
    fail,
    run(body) {
      const keep = (value: unknown): void => {
        returned = { value: parse(stringify(value, plain) ?? "null") };
      };
      body().then(keep).catch(fail);
    },
    answer(json) {
      const answer: Answer = parse(json);
      const { step, resolve, reject } = queue.shift() as Pending;
      if ("result" in answer) return resolve(answer.result);
      const error = Object.assign(new Error(answer.error.message), answer.error, { name: "TabwireError" });
      stepErrors.set(error, { message: textOf(error), line: step.line, step: answer.step });
      reject(error);
    },
    pause() {
      // Or the script would go on as if all had worked.
      for (const error of unheardErrors()) fail(error);
      const step = queue[0]?.step;
      const stalled = { failure: { message: "The script waits for a promise that nothing will settle." } };
      return stringify((failure ? { failure } : step ? { step } : (returned ?? stalled)) satisfies Pause);
    },
  };
}
