// Which commands may go to a page, a frame or a worker, and how each stands to other clients of its tab.
import { isPasteKey } from "../../browser/input/devices/keyboard.js";
import type { Key } from "../../browser/input/devices/keys.js";
import type { TabSettings } from "../../browser/settings.js";
import type { Tab } from "../../browser/tab/tab.js";
import { isObject, type Params, refusal } from "./message.js";

/**
 * - `passive` reads, or answers what the browser asked. It always goes at once.
 * - `setting` lasts while the driver is attached. Under another's lease it waits, unnoticed, since drivers send these to connect.
 * - `script` and `action` take their turn on the tab, and another's lease refuses them.
 * - `shared` changes what all tabs have in common, so a lease on any of them refuses it.
 */
export type Kind = "passive" | "setting" | "script" | "action" | "shared";

const anyOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join("|")})$`);

/** On a page's CDP session these reach no further than its browser context. Any other domain is refused. */
const DOMAINS = anyOf(`
  Accessibility Animation Audits CacheStorage Console CSS Debugger DeviceOrientation DOM DOMDebugger DOMSnapshot DOMStorage
  Emulation Fetch HeapProfiler IndexedDB Input Inspector IO LayerTree Log Media Network Overlay Page Performance
  PerformanceTimeline Profiler Runtime Schema Security ServiceWorker WebAudio WebAuthn WebMCP`);

/** The first that fits decides. What fits none is an action. */
const KINDS: [RegExp, Kind | undefined][] = [
  // These reach the whole browser, outlast the driver, or load an address where no request can be paused.
  [
    anyOf(`Emulation.(add|update|remove|setPrimary)Screen Emulation.setVirtualTimePolicy Page.setWebLifecycleState
      Network.loadNetworkResource`),
    undefined,
  ],
  [
    anyOf(`Network.(setCookies?|deleteCookies|clearBrowser\\w+) Page.deleteCookie Storage.clearDataFor(Origin|StorageKey)
      (DOMStorage|IndexedDB|CacheStorage).(set|remove|delete|clear)\\w*`),
    "shared",
  ],
  [
    anyOf(`Emulation.(set|clear)\\w+ Network.(set|emulate|override)\\w+ Fetch.enable Security.setIgnoreCertificateErrors
      Page.set(FontFamilies|FontSizes|BypassCSP|InterceptFileChooserDialog)`),
    "setting",
  ],
  [anyOf("Runtime.(evaluate|callFunctionOn|runScript) Debugger.evaluateOnCallFrame"), "script"],
  [
    anyOf(`\\w+.(enable|disable) \\w+.(get|can|describe|query|request|resolve|search|capture|collect|release|take)\\w* (Fetch|IO).\\w+
      DOM.(performSearch|discardSearchResults|pushNode\\w+) Debugger.resume
      Runtime.(runIfWaitingForDebugger|awaitPromise|addBinding|removeBinding)
      Page.(createIsolatedWorld|setLifecycleEventsEnabled|removeScriptToEvaluateOnNewDocument|(start|stop)Screencast|screencastFrameAck)`),
    "passive",
  ],
];

const OF_STORAGE = anyOf("Storage.(clearDataFor(Origin|StorageKey)|getStorageKey(ForFrame)?|getUsageAndQuota)");

/** Drivers add a script of no code to each page, only to have a world of their own in every document. */
const addsNoCode = (method: string, { source }: Params): boolean =>
  method === "Page.addScriptToEvaluateOnNewDocument" && /^(\/\/.*)?$/.test(String(source).trim());

/** Undefined for a command that is refused. */
export function kindOf(method: string, params: Params): Kind | undefined {
  if (!DOMAINS.test(method.slice(0, method.indexOf("."))) && !OF_STORAGE.test(method)) return undefined;
  if (addsNoCode(method, params)) return "passive";
  const found = KINDS.find(([names]) => names.test(method));
  return found ? found[1] : "action";
}

function namesFiles(method: string, params: Params): boolean {
  const { files } = method === "Input.dispatchDragEvent" && isObject(params.data) ? params.data : params;
  return Array.isArray(files) && files.length > 0;
}

/** Throws where a command names an address or a file that the session may not open. Returns the params to send. */
export function checked(method: string, params: Params, { policy }: TabSettings): Params {
  if (method === "Page.navigate") return { ...params, url: policy.resolve(String(params.url)) };
  if (namesFiles(method, params) && !policy.opensFiles)
    throw refusal(
      method,
      "it names files on the browser's machine. Give their content, or start the gateway with --allow-scheme file.",
    );
  return params;
}

const KEY_CODES: Record<string, string | undefined> = { 86: "KeyV", 45: "Insert" };

function pastes({ type, windowsVirtualKeyCode, modifiers, commands }: Params): boolean {
  if (Array.isArray(commands) && commands.some((name) => /^(paste|yank)/i.test(String(name)))) return true;
  return type !== "keyUp" && isPasteKey({ code: KEY_CODES[String(windowsVirtualKeyCode)] } as Key, Number(modifiers));
}

/** The browser's clipboard may hold another session's text, so a key that would paste it enters this session's instead. */
export function pastedText(method: string, params: Params, tab: Tab | undefined): string | undefined {
  return method === "Input.dispatchKeyEvent" && pastes(params) ? tab?.clipboard.forPasteKey?.text : undefined;
}
