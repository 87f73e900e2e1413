// What a CDP session is told before its page may run. A browser may lack any of it.
import type { Protocol } from "devtools-protocol";
import type { Report } from "../../injected/wire.js";
import type { Viewport } from "../../rpc/shapes.js";
import type { Signal } from "../../rpc/signal.js";
import { AUTO_ATTACH, detach } from "../cdp/attachment.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";
import type { Environment } from "../environment.js";
import type { FrameTree } from "../frames/tree.js";
import { BINDING, takeEarlyReply, WORLD_NAME } from "../frames/world.js";
import { CLIPBOARD_BINDING, type SessionClipboard } from "../input/devices/clipboard.js";
import type { NetworkLog } from "../network/log.js";
import type { ContextOptions, TabSettings } from "../settings.js";
import type { CookieBytes } from "../storage/cookie-bytes.js";
import type { ConsoleLog } from "./console.js";

/** Filled in by the build: an expression that evaluates to the exports of injected/main-world/index.ts. */
declare const MAIN_WORLD_BUNDLE: string;

/** Through this, injected/secrets/watch.ts tells what a password field now holds. */
const SECRET_BINDING = "tabwireSecretEdit";

const mainWorldScript = ({ isShared }: SessionClipboard): string =>
  `${MAIN_WORLD_BUNDLE}.install(...${JSON.stringify([WORLD_NAME, CLIPBOARD_BINDING, isShared])})`;

/** The parts of a tab that listen to each of its processes. */
export interface Watchers {
  readonly settings: TabSettings;
  readonly owner: { readonly cookieBytes: CookieBytes };
  watchWrites(session: CdpSession): void;
  readonly frames: FrameTree;
  readonly console: ConsoleLog;
  readonly network: NetworkLog;
  readonly clipboard: SessionClipboard;
  readonly environment: Environment;
  readonly reports: Signal<Report>;
  readonly fileChoosers: Signal<Protocol.Page.FileChooserOpenedEvent>;
}

/** Sends all set-up in one burst while the target is paused, then resumes it: at once, or when `held` has settled. */
export async function setUpSession(
  watchers: Watchers,
  session: CdpSession,
  more: () => Promise<unknown>[] = () => [],
  held?: Promise<unknown>,
): Promise<void> {
  const resume = (): Promise<unknown> => session.send("Runtime.runIfWaitingForDebugger");
  const { settings, frames, console, network, reports, fileChoosers, clipboard, environment } = watchers;
  session.on("Target.attachedToTarget", ({ sessionId, targetInfo: { type, targetId, parentFrameId } }) => {
    const child = session.connection.session(sessionId, session);
    if (type === "iframe") return frames.addRemote(targetId, child, parentFrameId, () => setUpSession(watchers, child));
    if (type !== "worker") return detach(child);
    network.watchWorker(child, targetId).catch(ignore);
    watchers.watchWrites(child);
    environment.attach(child, "worker", () => network.keepOn());
    child.send("Runtime.runIfWaitingForDebugger").catch(ignore);
  });
  session.on(
    "Runtime.bindingCalled",
    ({ name, payload }) => name === BINDING && !takeEarlyReply(payload) && reports.emit(JSON.parse(payload)),
  );
  session.on(
    "Runtime.bindingCalled",
    ({ name, payload }) => name === SECRET_BINDING && settings.secrets.edited(JSON.parse(payload)),
  );
  watchers.owner.cookieBytes.watch(session);
  watchers.watchWrites(session);
  session.on("Page.fileChooserOpened", (event) => fileChoosers.emit(event));
  await Promise.allSettled([
    session.send("Page.enable"),
    frames.watch(session),
    session.send("Page.setLifecycleEventsEnabled", { enabled: true }),
    console.watch(session),
    network.watch(session),
    session.send("Runtime.addBinding", { name: BINDING, executionContextName: WORLD_NAME }),
    session.send("Runtime.addBinding", { name: SECRET_BINDING, executionContextName: WORLD_NAME }),
    clipboard.watch(session),
    session.send("Page.addScriptToEvaluateOnNewDocument", { source: mainWorldScript(clipboard), runImmediately: true }),
    environment.attach(session, "page", () => network.keepOn()),
    session.send("Target.setAutoAttach", AUTO_ATTACH),
    ...more(),
    held ? held.then(resume) : resume(),
  ]);
}

/** A window smaller than the viewport cuts off what a person and the screencast see. */
async function fitWindow(session: CdpSession, width: number, height: number): Promise<unknown> {
  const { windowId } = await session.send("Browser.getWindowForTarget", {});
  return session.send("Browser.setContentsSize", { windowId, width, height });
}

/** With `isChange`, it also undoes what an earlier viewport set. */
export function resize(
  session: CdpSession,
  { width, height, scale = 1, touch = false }: Viewport,
  { isChange, ownsWindow }: { isChange: boolean; ownsWindow: boolean },
): Promise<unknown>[] {
  const commands: Promise<unknown>[] = [
    session.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: scale, mobile: false }),
  ];
  if (touch || isChange) commands.push(session.send("Emulation.setTouchEmulationEnabled", { enabled: touch }));
  if (ownsWindow) commands.push(fitWindow(session, width, height));
  return commands;
}

export function emulate(session: CdpSession, { viewport, attach }: ContextOptions): Promise<unknown>[] {
  const sizing = viewport ? resize(session, viewport, { isChange: false, ownsWindow: !attach }) : [];
  // Focus would wake a tab that the user's browser has discarded, so there discard.ts gives it.
  return attach ? sizing : [emulateFocus(session, true), ...sizing];
}

/** Without focus, a tab that is not in front runs no animation frames. */
export const emulateFocus = (session: CdpSession, enabled: boolean): Promise<unknown> =>
  session.send("Emulation.setFocusEmulationEnabled", { enabled });
