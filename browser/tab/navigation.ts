import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError, withoutLogin } from "../../rpc/errors.js";
import { type Hint, type HintPart, hintText } from "../../rpc/hint.js";
import type { Result } from "../../rpc/methods/index.js";
import type { LoadState } from "../../rpc/shapes.js";
import { deliverOne } from "../cdp/deliver.js";
import { hasFault, ignore, unlessUnsupported } from "../cdp/errors.js";
import type { Tab } from "./tab.js";

export type Arrival = Result<"page.navigate">;

/** How long the events that follow a command's answer may take. */
const AFTERMATH_MS = 2000;
const GIVE_LOGIN = { give: "httpCredentials", to: "session.configure" };
const PROXY_HINT = [
  "The proxy wants a login, or refused this one. ",
  { give: "proxy", to: "session.open" },
  ", with proxy.username and proxy.password.",
];
const LOGIN_HINTS: Record<number, HintPart[] | undefined> = {
  401: ["The server wants a login. If it uses HTTP authentication, ", GIVE_LOGIN, "."],
  407: PROXY_HINT,
};
const FAILURE_HINTS: [RegExp, Hint][] = [
  [/ERR_CERT_/, ["If you trust the site all the same, ", { give: "ignoreHTTPSErrors", to: "session.configure" }, "."]],
  [/INVALID_AUTH_CREDENTIALS/, [...PROXY_HINT, " If it is the server that asks, ", GIVE_LOGIN, "."]],
  [/PROXY|TUNNEL|SOCKS/, "Check the session's proxy: its server, and its proxy.username and proxy.password."],
  [/INTERNET_DISCONNECTED/, ["If the session was set offline, change that with ", { method: "session.configure" }, "."]],
];
const loginHint = (status: number | null): string | undefined => hintText(LOGIN_HINTS[status ?? 0] ?? []) || undefined;
const PAGE_FACTS = `[document.title, performance.getEntriesByType?.("navigation")[0]?.responseStatus]`;

/** For an engine whose pages do not know their own status. */
const loggedStatus = ({ network, frames }: Tab): number | undefined =>
  network.exchanges.findLast(({ loaderId, entry }) => loaderId === frames.main.loaderId && entry.type === "document")?.entry
    .status;

/** Read in the isolated world where there is one, since a page can shadow `document.title`. */
async function pageFacts(tab: Tab): Promise<{ title: string; status: number | null }> {
  const contextId = await tab.frames.main.world.isolatedContext().catch(unlessUnsupported);
  const facts = await tab.cdp
    .send("Runtime.evaluate", { expression: PAGE_FACTS, contextId, returnByValue: true })
    .catch(unlessUnsupported);
  const [title, status] = facts?.result.value ?? [];
  return { title: title ?? "", status: (status ?? loggedStatus(tab)) || null };
}

export async function arrive(tab: Tab, call: Call, waitUntil: LoadState): Promise<Arrival> {
  const { main } = tab.frames;
  for (;;) {
    call.progress.waitingFor = `the page to reach "${waitUntil}"`;
    await tab.changed.until(call, () => main.hasReached(waitUntil));
    if (main.failed) return failedPage(tab);
    const documents = main.documents;
    const facts = await call.race(pageFacts(tab)).catch((error: unknown) => {
      if (!hasFault(error, "context-gone")) throw error;
    });
    // Otherwise the page has redirected itself.
    if (facts && documents === main.documents) return { url: main.url, ...facts, hint: loginHint(facts.status) };
  }
}

/** Chromium shows its own error page for an error status with no body, which is still the server's answer. */
function failedPage(tab: Tab, errorText: string | undefined = tab.network.lastDocument?.error): Arrival {
  const { url } = tab.frames.main;
  const status = tab.network.lastDocument?.status ?? null;
  if (errorText?.includes("HTTP_RESPONSE_CODE_FAILURE")) return { url, title: "", status, hint: loginHint(status) };
  // A full browser gives up on a challenge where the headless shell shows the server's page.
  if (errorText?.includes("INVALID_AUTH_CREDENTIALS") && !tab.settings.proxy)
    return { url, title: "", status: 401, hint: loginHint(401) };
  if (errorText?.includes("BLOCKED_BY_CLIENT"))
    throw tab.settings.policy.refusal(`The page led to ${quoted(url)}, which may not be opened.`);
  throw new TabwireError(
    "NAVIGATION_FAILED",
    `Could not load ${quoted(url)}: ${errorText ?? "the browser shows its error page"}.`,
    { hint: FAILURE_HINTS.find(([pattern]) => pattern.test(errorText ?? ""))?.[1] },
  );
}

/** While a navigation is pending, Chromium holds back every command to the page, so one that is given up on is stopped. */
async function stoppingIfAborted(tab: Tab, call: Call, navigate: () => Promise<Arrival>): Promise<Arrival> {
  const { documents } = tab.frames.main;
  call.progress.waitingFor = "the server to answer, or the old page to let go";
  const stopListening = call.onAbort(({ kind }) => {
    if ((kind === "TIMEOUT" || kind === "CANCELLED") && tab.frames.main.documents === documents)
      tab.cdp.send("Page.stopLoading").catch(ignore);
  });
  try {
    return await navigate();
  } finally {
    stopListening();
  }
}

export function navigate(tab: Tab, call: Call, written: string, waitUntil: LoadState): Promise<Arrival> {
  const url = tab.settings.policy.resolve(written);
  return stoppingIfAborted(tab, call, async () => {
    const { main } = tab.frames;
    const { documents } = main;
    const { lastDownload } = tab.state;
    const { loaderId, errorText, isDownload } = await deliverOne(call, () => tab.cdp.send("Page.navigate", { url }));
    const committed = (): boolean => main.documents > documents;
    if (isDownload && (await tab.changed.until(call, () => tab.state.lastDownload !== lastDownload, AFTERMATH_MS))) {
      return { ...(await arrive(tab, call, "commit")), download: tab.state.lastDownload };
    }
    if (errorText === "net::ERR_ABORTED") {
      throw new TabwireError(
        "NAVIGATION_FAILED",
        `Loading ${quoted(url)} was aborted: it has no content, or another navigation took over.`,
      );
    }
    if (errorText) {
      await tab.changed.until(call, () => committed() && main.hasReached("load"), AFTERMATH_MS);
      return failedPage(tab, tab.settings.explainFailure(tab.url, errorText));
    }
    if (loaderId) await tab.changed.until(call, () => main.loaderId === loaderId || (committed() && !main.navigation));
    else await tab.changed.until(call, () => main.url === withoutLogin(url) || committed(), AFTERMATH_MS);
    return arrive(tab, call, waitUntil);
  });
}

/** Back, forward and reload: their commands answer before anything has happened. */
function travel(tab: Tab, call: Call, waitUntil: LoadState, send: () => Promise<unknown>): Promise<Arrival> {
  return stoppingIfAborted(tab, call, async () => {
    const { main } = tab.frames;
    const allMoves = (): number => tab.frames.all().reduce((sum, frame) => sum + frame.urlChanges, 0);
    const [moves, movesInFrames] = [main.urlChanges, allMoves()];
    const writes = tab.owner.writes?.watchAction(tab, call);
    try {
      await writes?.begin(undefined);
      await deliverOne(call, send);
      await tab.changed.until(
        call,
        () => main.navigation || main.urlChanges > moves || allMoves() !== movesInFrames,
        AFTERMATH_MS,
      );
      await tab.changed.until(call, () => !main.navigation);
      if (main.urlChanges === moves) writes?.requireNavigationSent();
    } finally {
      writes?.stop();
    }
    return arrive(tab, call, waitUntil);
  });
}

export const reload = (tab: Tab, call: Call, waitUntil: LoadState): Promise<Arrival> =>
  travel(tab, call, waitUntil, () => tab.cdp.send("Page.reload", {}));

export async function goThroughHistory(tab: Tab, call: Call, step: 1 | -1, waitUntil: LoadState): Promise<Arrival> {
  const { entries, currentIndex } = await call.race(tab.cdp.send("Page.getNavigationHistory"));
  const entry = entries[currentIndex + step];
  if (!entry) {
    throw new TabwireError("NAVIGATION_FAILED", `There is no page to go ${step < 0 ? "back" : "forward"} to.`, {
      retryable: false,
      hint: ["Use ", { method: "page.navigate" }, "."],
    });
  }
  tab.settings.policy.resolve(entry.url);
  return travel(tab, call, waitUntil, () => tab.cdp.send("Page.navigateToHistoryEntry", { entryId: entry.id }));
}
