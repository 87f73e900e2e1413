// The requests that a session's clients have asked to block or mock.
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import type { Answer, PausedRequest } from "./interceptor.js";

const MAX_ROUTES = 1000;
const MAX_BODY_CHARS = 64_000_000;

type Route = ParsedParams<"network.route">;

/** `*` stands for anything. Matched piece by piece, since a regular expression could backtrack for ever. */
export function urlFits(url: string, pattern: string): boolean {
  const pieces = pattern.split("*");
  if (pieces.length === 1) return url.includes(pattern);
  let at = 0;
  for (const piece of pieces) {
    at = url.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return url.startsWith(pieces[0] as string) && url.endsWith(pieces.at(-1) as string);
}

/** Tries patterns on the URL as a client is shown it, lest one tell whether a guess is part of a secret there. A whole secret fits its mark. */
export function shownUrlTest(url: string, redact: (text: string) => string): (pattern: string) => boolean {
  const shown = redact(url);
  return (pattern) =>
    urlFits(shown, pattern) ||
    (shown !== url &&
      urlFits(
        shown,
        pattern
          .split("*")
          .map((piece) => redact(piece))
          .join("*"),
      ));
}

/** The browser calls a paused fetch an XHR, so the two cannot be told apart here. */
const typeOf = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/^fetch$/, "xhr");

const headerOf = (headers: Record<string, string>, name: string): string | undefined =>
  Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];

export class Routes {
  readonly #routes = new Map<string, Route>();
  #lastId = 0;

  constructor(private readonly redact: (text: string) => string) {}

  get size(): number {
    return this.#routes.size;
  }

  add(route: Route): string {
    const chars = [route, ...this.#routes.values()].reduce((sum, { fulfill }) => sum + (fulfill?.body.length ?? 0), 0);
    if (this.#routes.size >= MAX_ROUTES || chars > MAX_BODY_CHARS) {
      const message = `A session may have ${MAX_ROUTES} routes, with ${MAX_BODY_CHARS} characters of bodies.`;
      throw new TabwireError("LIMIT_EXCEEDED", message, { hint: ["Remove some with ", { method: "network.unroute" }, "."] });
    }
    this.#routes.set(`route${++this.#lastId}`, { ...route });
    return `route${this.#lastId}`;
  }

  remove(id: string | undefined): void {
    if (id === undefined) this.#routes.clear();
    // One that has served its times has gone by itself.
    else if (!this.#routes.delete(id) && !(Number(/^route(\d+)$/.exec(id)?.[1]) <= this.#lastId))
      throw new TabwireError("NOT_FOUND", `There is no route ${quoted(id)}.`, { hint: "Leave route out to remove all." });
  }

  answer({ request, resourceType }: PausedRequest): Answer {
    if (this.#routes.size === 0) return undefined;
    const asked = request.method === "OPTIONS" ? headerOf(request.headers, "access-control-request-method") : undefined;
    const fitsUrl = shownUrlTest(request.url, this.redact);
    const fits = (route: Route): boolean =>
      fitsUrl(route.url) &&
      (route.method ?? asked ?? request.method).trim().toUpperCase() === (asked ?? request.method) &&
      (!!asked || typeOf(route.resourceType ?? resourceType) === typeOf(resourceType));
    const [id, route] = [...this.#routes].findLast(([, each]) => fits(each)) ?? [];
    if (!id || !route || (asked && !route.fulfill)) return undefined;
    // A mock is meant for the page that asks, whichever site that is on.
    const origin = headerOf(request.headers, "origin");
    const allowed = origin ? { "access-control-allow-origin": origin, "access-control-allow-credentials": "true" } : undefined;
    if (asked) {
      const names = headerOf(request.headers, "access-control-request-headers") ?? "";
      return {
        fulfill: {
          status: 204,
          body: "",
          headers: { ...allowed, "access-control-allow-methods": asked, "access-control-allow-headers": names },
        },
      };
    }
    if (route.times !== undefined && --route.times === 0) this.#routes.delete(id);
    if (!route.fulfill) return { fail: "Failed" };
    const own = Object.entries(route.fulfill.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
    const type = resourceType === "Document" ? { "content-type": "text/html; charset=utf-8" } : undefined;
    return { fulfill: { ...route.fulfill, headers: { ...allowed, ...type, ...Object.fromEntries(own) } } };
  }
}
