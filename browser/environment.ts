// A session's environment and routes, applied to every process of its tabs and to its workers.
import type { Protocol } from "devtools-protocol";
import type { Call } from "../rpc/call.js";
import { type EnvironmentOptions, environment, type ProxyOptions } from "../rpc/methods/environment.js";
import { invalidParams } from "../rpc/validate.js";
import type { CdpSession } from "./cdp/connection.js";
import { clientHintsOf } from "./client-hints.js";
import { type Answer, Interceptor, type PausedRequest, type Rules } from "./network/interceptor.js";
import { Routes } from "./network/routes.js";
import type { UrlPolicy } from "./network/url-policy.js";
import { requireKnownPermissions } from "./permissions.js";

/** Another tab of the session may be too busy to confirm that its requests are now paused. */
const SWITCH_MS = 1000;

/** Throws on what the browser would refuse in one tab and not another. An empty text goes back to the browser's own. */
export function checkedEnvironment(options: EnvironmentOptions): EnvironmentOptions {
  const { timezoneId, permissions = [], httpCredentials } = options;
  const locale = options.locale?.trim().replace(/\..*/, "").replaceAll("_", "-");
  const resolved = (param: string, example: string, read: () => string): string => {
    try {
      return read();
    } catch {
      throw invalidParams(`Param "${param}" is not one that is known. Write it as ${example}.`);
    }
  };
  requireKnownPermissions(permissions);
  const origin = httpCredentials?.origin;
  const all = {
    ...options,
    locale: locale && resolved("locale", "de-DE", () => new Intl.Locale(locale).toString()),
    timezoneId:
      timezoneId &&
      resolved(
        "timezoneId",
        "Europe/Oslo",
        () => new Intl.DateTimeFormat("en", { timeZone: timezoneId.trim() }).resolvedOptions().timeZone,
      ),
    httpCredentials: httpCredentials && {
      ...httpCredentials,
      origin: origin && resolved("httpCredentials.origin", "https://example.com", () => new URL(origin).origin),
    },
  };
  return Object.fromEntries(Object.entries(all).filter(([name, value]) => name in environment && value !== undefined));
}

interface Login {
  origin: string;
  username: string;
  password: string;
}

interface Target {
  session: CdpSession;
  kind: "page" | "worker";
  interceptor: Interceptor;
  /** Turns the Network domain on for good. */
  needNetwork(): void;
  initScript?: Promise<string>;
  isRouted?: boolean;
}

export class Environment implements Rules {
  readonly routes: Routes;
  readonly #targets = new Set<Target>();
  readonly #offered = new Set<Login>();

  constructor(
    private readonly options: EnvironmentOptions,
    private readonly proxy: ProxyOptions | undefined,
    private readonly policy: UrlPolicy,
    redact: (text: string) => string,
  ) {
    this.routes = new Routes(redact);
  }

  get #intercepts(): boolean {
    return (
      this.routes.size + this.#offered.size > 0 ||
      this.policy.isNarrowed ||
      !!this.options.httpCredentials ||
      !!this.proxy?.username
    );
  }

  answer(paused: PausedRequest): Answer {
    const { url } = paused.request;
    if (!this.policy.permits(url)) return { fail: "BlockedByClient" };
    const login = this.options.httpCredentials;
    const sendsLogin = login?.send === "always" && !!login.origin && new URL(url).origin === login.origin;
    const authorization = sendsLogin && `Basic ${Buffer.from(`${login.username}:${login.password}`).toString("base64")}`;
    return this.routes.answer(paused) ?? (authorization ? { headers: { authorization } } : undefined);
  }

  login({ source, origin }: Protocol.Fetch.AuthChallenge): { username: string; password: string } | undefined {
    const { username, password = "" } = this.proxy ?? {};
    if (source === "Proxy") return username ? { username, password } : undefined;
    const login = [...this.#offered].findLast((each) => each.origin === origin) ?? this.options.httpCredentials;
    return login && (!login.origin || login.origin === origin) ? login : undefined;
  }

  /** Answers that origin's challenges with the login while the work runs. */
  async offering<T>(call: Call, login: Login, work: () => Promise<T>): Promise<T> {
    this.#offered.add(login);
    try {
      await call.within(SWITCH_MS, this.update());
      return await call.race(work());
    } finally {
      this.#offered.delete(login);
      this.update();
    }
  }

  /** Sends all at once, so that it can go in the burst before a paused target runs. */
  attach(session: CdpSession, kind: Target["kind"], needNetwork: () => void): Promise<unknown> {
    for (const each of this.#targets) if (each.session.ended) this.#targets.delete(each);
    const target = { session, kind, interceptor: new Interceptor(session, this), needNetwork };
    this.#targets.add(target);
    return this.#apply(target, this.options);
  }

  /** With no changes, it only brings interception into line with the routes. */
  async update(changes: EnvironmentOptions = {}): Promise<void> {
    Object.assign(this.options, changes);
    await Promise.all([...this.#targets].map((target) => this.#apply(target, changes)));
  }

  get permissions(): string[] | undefined {
    return this.options.permissions;
  }

  /** Some overrides hold for a whole process, which refuses the same from a second target. So no failure here is an error. */
  #apply(target: Target, changes: EnvironmentOptions): Promise<unknown> {
    const { session, kind, interceptor } = target;
    const {
      locale,
      timezoneId,
      userAgent,
      colorScheme,
      geolocation,
      offline,
      extraHTTPHeaders: headers,
      ignoreHTTPSErrors,
      initScript,
    } = changes;
    const [isPage, isRouted] = [kind === "page", this.routes.size > 0];
    const reroutes = isRouted !== !!target.isRouted;
    target.isRouted = isRouted;
    if (headers || offline || isRouted || (!isPage && (locale || userAgent))) target.needNetwork();
    const identity = {
      userAgent: this.options.userAgent ?? "",
      acceptLanguage: this.options.locale || undefined,
      userAgentMetadata: this.options.userAgent ? clientHintsOf(this.options.userAgent) : undefined,
    };
    const speeds = { latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
    return Promise.allSettled([
      (locale ?? userAgent) !== undefined &&
        session.send(isPage ? "Emulation.setUserAgentOverride" : "Network.setUserAgentOverride", identity),
      locale !== undefined && session.send("Emulation.setLocaleOverride", { locale: locale || undefined }),
      timezoneId !== undefined && session.send("Emulation.setTimezoneOverride", { timezoneId }),
      isPage &&
        colorScheme &&
        session.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: colorScheme }] }),
      isPage &&
        geolocation !== undefined &&
        session.send("Emulation.setGeolocationOverride", geolocation ? { accuracy: 0, ...geolocation } : {}),
      offline !== undefined && session.send("Network.emulateNetworkConditions", { offline, ...speeds }),
      headers && session.send("Network.setExtraHTTPHeaders", { headers }),
      ignoreHTTPSErrors !== undefined && session.send("Security.setIgnoreCertificateErrors", { ignore: ignoreHTTPSErrors }),
      isPage && initScript !== undefined && this.#replaceInitScript(target, initScript),
      // What a cache or a service worker answers is never paused.
      reroutes && session.send("Network.setCacheDisabled", { cacheDisabled: isRouted }),
      reroutes && isPage && session.send("Network.setBypassServiceWorker", { bypass: isRouted }),
      interceptor.switchTo(this.#intercepts),
    ]);
  }

  async #replaceInitScript(target: Target, source: string): Promise<void> {
    const { session, initScript: old } = target;
    target.initScript = session.send("Page.addScriptToEvaluateOnNewDocument", { source }).then(({ identifier }) => identifier);
    await target.initScript;
    if (old) await session.send("Page.removeScriptToEvaluateOnNewDocument", { identifier: await old });
  }
}
