// Knows Lightpanda when it answers, and turns its dialect of CDP into Chromium's, so that no other code need know of it.
import type { Protocol } from "devtools-protocol";
import type { Lacked, SocketNews } from "../../injected/wire.js";
import { quoted, withoutLogin } from "../../rpc/errors.js";
import type { CdpSession, Dialect, Incoming } from "../cdp/connection.js";
import { CdpError, ignore } from "../cdp/errors.js";
import { BINDING, WORLD_NAME } from "../frames/world.js";
import { lackOf } from "./capabilities.js";
import type { Engine } from "./engine.js";

/** Filled in by the build: an expression that evaluates to the exports of injected/stand-ins/. */
declare const STAND_INS_BUNDLE: string;

/** Starts the names of the events between the stand-ins' two worlds. No page can guess it. */
const CHANNEL = `${WORLD_NAME} stand-in`;
/** Its default for --cdp-max-message-size. A longer message closes the connection, and the session's page goes with that. */
const MAX_COMMAND_BYTES = 1024 * 1024;
/** It announces a page that does not exist, for drivers that wait for a first one. */
const PLACEHOLDER_SESSION = "STARTUP";
/** Not by `setTimeout`, which pages often replace. */
const NEXT_TASK = `new Promise((done) => AbortSignal.timeout(0).addEventListener("abort", () => done()))`;

/** The parts of its events that are looked at here. */
interface Facts {
  sessionId?: string;
  frameId?: string;
  frame?: Protocol.Page.Frame;
  context?: Protocol.Runtime.ExecutionContextDescription;
  targetInfo?: Protocol.Target.TargetInfo;
  url?: string;
  type?: string;
  message?: string;
  payload?: string;
  name?: string;
  timestamp?: number;
  response?: Protocol.Network.Response;
}

const dismissed = ({ type, message = "" }: Facts): Lacked => ({
  message: `The page opened a dialog (${type}), which Lightpanda dismissed by itself: ${quoted(message)}`,
  hint: ["See what the page did next with ", { method: "page.snapshot" }, ". Accepting a dialog needs a gateway on Chromium."],
});

const openedUnseen = ({ url = "" }: Facts): Lacked => ({
  message: `The page opened ${quoted(withoutLogin(url))} in a new window, which Lightpanda cannot show.`,
  hint: ["Go there in this tab with ", { method: "page.navigate" }, "."],
});

const NO_DOWNLOAD: Lacked = {
  message: "The server sent a file to download, which Lightpanda cannot keep. The tab now shows an empty page.",
  hint: ["Return with ", { method: "page.back" }, ". Downloads need a gateway on Chromium."],
};

const isAttachment = (response: Facts["response"]): boolean =>
  Object.entries(response?.headers ?? {}).some(([name, value]) => /^content-disposition:\s*attachment/i.test(`${name}:${value}`));

/** Starts a report in which the stand-ins tell of a WebSocket. */
const SOCKET = "socket";

function socketEvent({ sessionId }: Incoming, report: string): Incoming {
  const { event, id, text }: SocketNews = JSON.parse(report.slice(SOCKET.length));
  const params = { sessionId, requestId: id, response: { opcode: 1, payloadData: text } };
  return { sessionId, method: `Network.webSocket${event}`, params };
}

class LightpandaDialect implements Dialect {
  /** The one page of the connection. Its top frame has the same id. */
  #page: { id: string; session: CdpSession } | undefined;

  constructor(private readonly root: CdpSession) {}

  pageScript(install: string): string {
    return `${STAND_INS_BUNDLE}.around("${CHANNEL}", () => ${install})`;
  }

  beforeCommand(method: string, text: string): void {
    if (Buffer.byteLength(text) > MAX_COMMAND_BYTES)
      throw new CdpError("too-large", `Lightpanda takes no command of over ${MAX_COMMAND_BYTES} bytes (${method}).`, false);
  }

  /** It answers every command that is waiting before it starts a navigation, but runs no timer until it has. */
  afterInput(page: CdpSession): Promise<unknown> {
    return page.send("Runtime.evaluate", { expression: NEXT_TASK, awaitPromise: true }).catch(ignore);
  }

  translate(event: Incoming): Incoming | undefined {
    const { method } = event;
    const facts: Facts = event.params ?? {};
    const { frame } = facts;
    if (method === "Target.attachedToTarget") return this.#attached(facts) ? event : undefined;
    if (method === "Page.javascriptDialogOpening") return this.#report(dismissed(facts));
    if (facts.name === BINDING && facts.payload?.startsWith(SOCKET)) return socketEvent(event, facts.payload);
    // A window that the page opens is no target. It is told of as a frame with no parent, which would pass for the top one.
    const frameId = facts.frameId ?? frame?.id ?? facts.context?.auxData?.frameId;
    if (frameId && frameId !== this.#page?.id)
      return method === "Page.frameRequestedNavigation" ? this.#report(openedUnseen(facts)) : undefined;
    if (facts.type === "Document" && isAttachment(facts.response)) this.#report(NO_DOWNLOAD);
    // Its console counts seconds from the machine's start.
    if (method === "Runtime.consoleAPICalled" || method === "Runtime.exceptionThrown") facts.timestamp = Date.now();
    // Its error page has the address that failed, and only the lack of an origin gives it away.
    if (frame?.securityOrigin === "://" && /^https?:/.test(frame.url)) frame.unreachableUrl = frame.url;
    return event;
  }

  #attached({ targetInfo, sessionId }: Facts): boolean {
    if (!targetInfo || !sessionId || sessionId === PLACEHOLDER_SESSION) return false;
    const session = this.root.connection.session(sessionId);
    this.#page = { id: targetInfo.targetId, session };
    // Without the sheets, what they hide would be read and clicked. Frames stay off, since input is not known to reach them.
    session.sendRaw("LP.configureLoading", { externalStylesheets: true, subFrame: false }).catch(ignore);
    const source = `${STAND_INS_BUNDLE}.inPage("${CHANNEL}")`;
    session.send("Page.addScriptToEvaluateOnNewDocument", { source, runImmediately: true }).catch(ignore);
    return true;
  }

  /** Tells the tab in the way that the stand-ins do from the page. */
  #report(lacked: Lacked): undefined {
    this.#page?.session.dispatch("Runtime.bindingCalled", { name: BINDING, payload: JSON.stringify({ lacked }) });
  }
}

/** Undefined for any other browser. `Browser.getVersion` cannot tell, since Lightpanda gives a Chrome's name there. */
export async function meetLightpanda(root: CdpSession): Promise<Engine | undefined> {
  const { version } = ((await root.sendRaw("LP.version", {}).catch(ignore)) ?? {}) as { version?: string };
  if (!version) return undefined;
  root.connection.dialect = new LightpandaDialect(root);
  return {
    product: `Lightpanda/${version}`,
    notice:
      "The browser is Lightpanda, which lays nothing out: text that is covered, clipped or off screen is read as if it were seen, and a covered control can be clicked.",
    policyRefusal:
      "A URL policy does not hold in Lightpanda. Leave out --allow-domain and --block-domain, give --allow-private if --host is not loopback, and use Lightpanda's own --block-urls and --block-private-networks.",
    driverRefusal: "Lightpanda sends each of a page's events to one listener only, so no other driver can join a session there.",
    whenBusy: "Each session takes one of Lightpanda's connections. Close a session, or raise its --cdp-max-connections.",
    lackOf,
  };
}
