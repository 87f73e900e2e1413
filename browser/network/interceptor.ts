// The one place that pauses requests. The URL policy, writes, credentials, routes and the storage tab each give it their rules.
import { STATUS_CODES } from "node:http";
import type { Protocol } from "devtools-protocol";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";

export type PausedRequest = Protocol.Fetch.RequestPausedEvent;

export interface Mock {
  status?: number;
  headers?: Record<string, string>;
  /** In place of `headers`, for bytes that are not UTF-8: "Name: value" lines with a zero between. */
  rawHeaders?: Buffer;
  body: string;
  base64?: boolean;
}

/** Undefined lets the request go as it is. */
export type Answer = { fail: Protocol.Network.ErrorReason } | { fulfill: Mock } | { headers: Record<string, string> } | undefined;

export interface Rules {
  /** With "later" the request stays paused until the interceptor is given its answer. */
  answer(request: PausedRequest): Answer | "later";
  login?(challenge: Protocol.Fetch.AuthChallenge): { username: string; password: string } | undefined;
}

const MAX_ASKED = 1000;

const entriesOf = (headers: Record<string, string> = {}): Protocol.Fetch.HeaderEntry[] =>
  Object.entries(headers).map(([name, value]) => ({ name, value }));

export class Interceptor {
  #isOn = false;
  /** Challenges that have been given a login. A second one means that it was wrong. */
  readonly #asked = new Set<string>();

  constructor(
    private readonly session: CdpSession,
    private readonly rules: Rules,
  ) {
    session.on("Fetch.requestPaused", (request) => {
      const answer = rules.answer(request);
      if (answer !== "later") this.answer(request, answer).catch(ignore);
    });
    session.on("Fetch.authRequired", (event) => this.#logIn(event).catch(ignore));
  }

  /** Pausing slows every request, so it is on only while a rule needs it. */
  async switchTo(on: boolean): Promise<void> {
    if (on === this.#isOn) return;
    this.#isOn = on;
    const terms = { patterns: [{ urlPattern: "*" }], handleAuthRequests: !!this.rules.login };
    await (on ? this.session.send("Fetch.enable", terms) : this.session.send("Fetch.disable"));
  }

  answer(request: PausedRequest, answer: Answer): Promise<unknown> {
    const [{ session }, { requestId }] = [this, request];
    if (!answer || "headers" in answer)
      return session.send("Fetch.continueRequest", {
        requestId,
        headers: answer && entriesOf({ ...request.request.headers, ...answer.headers }),
      });
    if ("fail" in answer) return session.send("Fetch.failRequest", { requestId, errorReason: answer.fail });
    const { status = 200, headers, rawHeaders, body, base64 } = answer.fulfill;
    return session.send("Fetch.fulfillRequest", {
      requestId,
      responseCode: status,
      responsePhrase: STATUS_CODES[status] ?? "Unknown",
      ...(rawHeaders ? { binaryResponseHeaders: rawHeaders.toString("base64") } : { responseHeaders: entriesOf(headers) }),
      body: Buffer.from(body, base64 ? "base64" : "utf8").toString("base64"),
    });
  }

  #logIn({ requestId, authChallenge }: Protocol.Fetch.AuthRequiredEvent): Promise<unknown> {
    const key = `${requestId} ${authChallenge.source}`;
    const login = this.#asked.has(key) ? undefined : this.rules.login?.(authChallenge);
    if (this.#asked.size >= MAX_ASKED) this.#asked.delete(this.#asked.values().next().value as string);
    this.#asked.add(key);
    const authChallengeResponse = login
      ? ({ response: "ProvideCredentials", username: login.username, password: login.password } as const)
      : ({ response: "CancelAuth" } as const);
    return this.session.send("Fetch.continueWithAuth", { requestId, authChallengeResponse });
  }
}
