import type { Protocol } from "devtools-protocol";
import { type Budget, clipped, Ring } from "../../lib/ring.js";
import { withoutLogin } from "../../rpc/errors.js";
import type { ConsoleEntry } from "../../rpc/shapes.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";

const MAX_TEXT = 2000;
const RELEASE_EVERY = 100;

function textOf({ value, unserializableValue, preview, description, type, subtype }: Protocol.Runtime.RemoteObject): string {
  if (value !== undefined) return String(value);
  if (!preview || (subtype && subtype !== "array")) return unserializableValue ?? description ?? type;
  const isArray = subtype === "array";
  const parts = preview.properties.map((property) => (isArray ? `${property.value}` : `${property.name}: ${property.value}`));
  if (preview.overflow) parts.push("…");
  return isArray ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}

export class ConsoleLog {
  readonly #entries: Ring<ConsoleEntry>;
  #seq = 0;
  #latest = 0;

  constructor(
    private readonly options: { capacity: number; logBudget: Budget; redact(text: string): string },
    private readonly onEntry: (entry: ConsoleEntry) => void,
  ) {
    this.#entries = new Ring(options.capacity, options.logBudget, ({ text, url = "" }) => text.length + url.length);
  }

  watch(session: CdpSession): Promise<unknown> {
    // Enabling replays the page's earlier messages, which after a reattach are already here.
    const seenUpTo = this.#latest;
    const add = (time: number, level: string, text: string, url: string | undefined): void => {
      if (time <= seenUpTo) return;
      this.#latest = Math.max(this.#latest, time);
      const entry = {
        seq: ++this.#seq,
        time: Math.round(time),
        level,
        text: clipped(text, MAX_TEXT),
        url: url ? clipped(withoutLogin(url), MAX_TEXT) : undefined,
      };
      this.#entries.push(entry);
      this.onEntry(entry);
      // Logged objects stay alive in the page for as long as CDP holds them.
      if (entry.seq % RELEASE_EVERY === 0) session.send("Runtime.releaseObjectGroup", { objectGroup: "console" }).catch(ignore);
    };
    session.on("Runtime.consoleAPICalled", ({ timestamp, type, args, stackTrace }) =>
      add(timestamp, type === "assert" ? "error" : type, args.map(textOf).join(" "), stackTrace?.callFrames[0]?.url),
    );
    session.on("Runtime.exceptionThrown", ({ timestamp, exceptionDetails: { text, exception, url } }) =>
      add(timestamp, "error", exception ? `${text} ${textOf(exception)}` : text, url),
    );
    session.on("oversized", ({ method }) => {
      if (method.startsWith("Runtime.")) add(Date.now(), "warning", "(a message too large to read was left out)", undefined);
    });
    return session.send("Runtime.enable");
  }

  list(filter = "", since = 0): ConsoleEntry[] {
    const wanted = filter.trim().toLowerCase();
    const level = wanted === "warn" ? "warning" : wanted;
    // A filter must not tell whether a guess is part of a secret.
    const fits = ({ text }: ConsoleEntry): boolean => !wanted || this.options.redact(text).toLowerCase().includes(wanted);
    return this.#entries.after(since).filter((entry) => entry.level === level || fits(entry));
  }

  release(): void {
    this.#entries.release();
  }
}
