// What Lightpanda can do. It answers most commands that it cannot carry out with success, so its word is not taken:
// a method is listed only once it has been seen to work there, and any other is refused.

import type { Lacked } from "../../injected/wire.js";
import type { MethodName } from "../../rpc/methods/index.js";
import type { Viewport } from "../../rpc/shapes.js";
import type { Request } from "../../rpc/validate.js";
import { parseChord } from "../input/devices/keys.js";

type Params = Record<string, unknown>;
/** Gives the reason where the call cannot be made. */
type Rule = (params: Params, tabs: number) => Lacked | undefined;

const USE_CHROMIUM = "Use a gateway on Chromium for this.";
const lack = (reason: string, hint: Lacked["hint"] = USE_CHROMIUM): Lacked => ({ message: `Lightpanda ${reason}.`, hint });

const PICTURES = lack("draws nothing as a page styles it, so it has no true pictures or PDFs", [
  "Read the page with ",
  { method: "page.snapshot" },
  " or ",
  { method: "page.read" },
  ".",
]);
const LAYOUT = lack("lays nothing out, so it has no screen to scroll, drag on or read from", [
  "Read the whole page with ",
  { method: "page.snapshot" },
  ", and act on any ref in it as it is.",
]);
const CLIPBOARD = lack("has no clipboard and no undo", ["Enter the text with ", { method: "input.fill" }, "."]);
const TOUCH = lack("has no touch input", ["Leave touch out, and use ", { method: "input.click" }, "."]);
const PERSON = lack("has no live view for a person to work in");
const SECOND_TAB = lack("holds one tab in a session", [
  "Use ",
  { method: "page.navigate" },
  " in the tab that is open, or start another session with ",
  { method: "session.open" },
  ".",
]);

/** Methods that are refused for a reason worth telling. */
const REASONS: Partial<Record<MethodName, Lacked>> = {
  "page.screenshot": PICTURES,
  "page.pdf": PICTURES,
  "input.scroll": LAYOUT,
  "input.drag": LAYOUT,
  "input.paste": CLIPBOARD,
  "clipboard.read": CLIPBOARD,
  "clipboard.write": CLIPBOARD,
  "tab.help": PERSON,
  "input.tap": TOUCH,
  "dialog.answer": lack("dismisses each dialog by itself, so none is ever open"),
};

/** Params that are refused in whichever method has them. */
const PARAMS: Record<string, Lacked | undefined> = {
  frame: lack("sessions load no frames", ["Open the frame's address with ", { method: "page.navigate" }, "."]),
  modifiers: lack("drops the modifier keys of a click"),
  secret: lack("is not known to keep one origin's scripts out of another's pages, so no named secret is entered there"),
  person: PERSON,
  pickers: PERSON,
};

const isGiven = (value: unknown): boolean => value !== undefined && value !== false && !(Array.isArray(value) && !value.length);

const works: Rule = () => undefined;

const without =
  (param: string, reason: Lacked): Rule =>
  (params) =>
    isGiven(params[param]) ? reason : undefined;

const withSettings =
  (...known: string[]): Rule =>
  (params) => {
    const taken = [...known, "timeoutMs", "idempotencyKey", "keepFailure"];
    if ((params.viewport as Viewport | undefined)?.touch) return TOUCH;
    const param = Object.keys(params).find((name) => !taken.includes(name) && isGiven(params[name]));
    return param ? lack(`does not support "${param}"`, "Leave it out, or use a gateway on Chromium.") : undefined;
  };

const withoutClipboardKeys: Rule = ({ key }) => {
  const chord = parseChord(String(key));
  const has = (pattern: RegExp): boolean => chord.some(({ code }) => pattern.test(code));
  return has(/^Insert$/) || (has(/^(Control|Meta)/) && has(/^Key[CVXYZ]$/)) ? CLIPBOARD : undefined;
};

/** A rule for writes is taken here, and then refused as in every browser that the gateway did not launch. */
const SETTINGS = ["viewport", "writes", "allowWrites"];

const METHODS: Partial<Record<MethodName, Rule>> = {
  "session.open": withSettings("name", "create", "client", "idleMs", "recordNetwork", ...SETTINGS),
  "session.configure": withSettings("session", ...SETTINGS),
  "session.close": works,
  "tab.open": (_, tabs) => (tabs > 0 ? SECOND_TAB : undefined),
  "tab.list": works,
  "tab.close": works,
  "tab.wait": (params) => (params.for === "popup" ? SECOND_TAB : undefined),
  "tab.lease": works,
  "tab.release": works,
  "tab.run": works,
  "tab.script": works,
  "tab.replay": works,
  "recording.start": works,
  "recording.stop": works,
  "page.navigate": works,
  "page.back": works,
  "page.forward": works,
  "page.reload": works,
  "page.snapshot": without("viewport", LAYOUT),
  "page.find": works,
  "page.get": works,
  "page.read": works,
  "page.table": without("scroll", LAYOUT),
  "page.evaluate": works,
  "page.wait": works,
  "page.console": works,
  "page.network": works,
  "input.click": works,
  "input.hover": works,
  "input.fill": works,
  "input.type": works,
  "input.press": withoutClipboardKeys,
  "input.select": works,
  "input.check": works,
  "approval.list": works,
  "events.subscribe": ({ types }) => ((types as string[] | undefined)?.includes("screencast") ? PICTURES : undefined),
  "events.unsubscribe": works,
  "cdp.send": ({ method }) => (/^Page\.(captureScreenshot|printToPDF)$/.test(String(method)) ? PICTURES : undefined),
};

export function lackOf({ name, params: given }: Request, tabs: number): Lacked | undefined {
  const [rule, params] = [METHODS[name], { ...given } as Params];
  if (!rule) return REASONS[name] ?? lack(`does not support ${name}`);
  const refused = Object.keys(PARAMS).find((param) => isGiven(params[param]));
  return refused ? PARAMS[refused] : rule(params, tabs);
}
