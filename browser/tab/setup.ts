import { clipped } from "../../rpc/ring.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";
import { probe } from "../cdp/probe.js";
import { AUTO_ATTACH, letGo } from "../targets.js";
import type { Tab } from "./tab.js";
import { BINDING, WORLD_NAME } from "./world.js";

const MAX_DIALOG_TEXT = 10_000;
const BLOCKED_AFTER_MS = 500;

/** Sends all set-up in one burst while the target is paused, then resumes it. A browser may lack any of it. */
async function setUpFrames(tab: Tab, session: CdpSession, more: () => Promise<unknown>[] = () => []): Promise<void> {
  session.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
    const child = session.connection.session(sessionId, session);
    if (targetInfo.type !== "iframe") {
      // A worker's script is requested by the page, but finishes in the worker.
      tab.network.finish(targetInfo.targetId);
      letGo(child);
      return;
    }
    const frame = tab.frames.moveTo(targetInfo.targetId, child, targetInfo.parentFrameId);
    child.on("Inspector.targetCrashed", () => frame.leaveDocument());
    frame.ready = setUpFrames(tab, child);
  });
  session.on("Runtime.bindingCalled", ({ name, payload }) => name === BINDING && tab.reports.emit(JSON.parse(payload)));
  session.on("Page.fileChooserOpened", (event) => tab.fileChoosers.emit(event));
  session.on("Page.windowOpen", ({ url }) => {
    tab.lastWindow = { url };
  });
  await Promise.allSettled([
    session.send("Page.enable"),
    tab.frames.watch(session),
    session.send("Page.setLifecycleEventsEnabled", { enabled: true }),
    tab.console.watch(session),
    tab.network.watch(session),
    session.send("Runtime.addBinding", { name: BINDING, executionContextName: WORLD_NAME }),
    session.send("Target.setAutoAttach", AUTO_ATTACH),
    ...more(),
    session.send("Runtime.runIfWaitingForDebugger"),
  ]);
}

function emulate(tab: Tab, session: CdpSession): Promise<unknown>[] {
  const { viewport } = tab.context.options;
  // Without focus, a tab that is not in front runs no animation frames.
  const commands = [session.send("Emulation.setFocusEmulationEnabled", { enabled: true })];
  if (viewport) {
    const { width, height, scale: deviceScaleFactor = 1 } = viewport;
    commands.push(session.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor, mobile: false }));
  }
  if (viewport?.touch) commands.push(session.send("Emulation.setTouchEmulationEnabled", { enabled: true }));
  return commands;
}

/** Related tabs may share one renderer, and CDP does not say which do. One that stops answering does. */
function findBlocked(asking: Tab): void {
  const { dialog } = asking;
  for (const other of asking.context.tabs) {
    if (other === asking || !(other.opener || asking.opener)) continue;
    probe(other.cdp, BLOCKED_AFTER_MS, () => {
      if (asking.dialog !== dialog) return;
      other.blockedBy = asking;
      other.interrupt();
    }).then(() => {
      other.blockedBy = undefined;
    });
  }
}

export function setUpPage(tab: Tab, session: CdpSession): Promise<void> {
  session.on("Page.javascriptDialogOpening", ({ type, message: whole, defaultPrompt, frameId }) => {
    const message = clipped(whole, MAX_DIALOG_TEXT);
    tab.dialog = { type, message, defaultPrompt, frameId };
    tab.emit({ type: "dialog", data: { type, message } });
    tab.interrupt();
    findBlocked(tab);
  });
  session.on("Page.javascriptDialogClosed", ({ result }) => {
    if (tab.dialog?.type === "beforeunload" && !result) tab.frames.abandonNavigations();
    tab.dialog = undefined;
    tab.changed.emit();
  });
  session.on("Inspector.targetCrashed", () => tab.markCrashed());
  session.on("Inspector.targetReloadedAfterCrash", () => {
    tab.crashed = false;
  });
  tab.frames.restart(session);
  tab.screencast.watch(session);
  return setUpFrames(tab, session, () => emulate(tab, session)).catch(ignore);
}
