import * as v from "valibot";
import { described } from "./define.js";
import { consoleEntry, dialog, hit, hitInRecord, networkEntry, point } from "./shapes.js";
import { approvalState, heldWrite, write } from "./writes.js";

const nothing = v.object({});
const place = v.object({ url: v.string(), opener: v.optional(v.string()) });
const who = v.object({ client: v.string() });

export const EVENTS = {
  action: described(
    v.object({
      method: v.string(),
      ok: v.boolean(),
      kind: v.optional(v.string()),
      message: v.optional(v.string()),
      point: v.optional(point),
      hit: v.optional(hit),
    }),
    "A client acted on a tab. The text typed is never included.",
  ),
  navigated: described(place, "The tab's URL changed."),
  "tab.opened": described(place, "A tab or popup opened."),
  "tab.closed": described(nothing, "A tab closed."),
  "tab.crashed": described(nothing, "A tab's renderer crashed. Navigating revives it."),
  "browser.lost": described(nothing, "The connection to the browser dropped."),
  "browser.restored": described(nothing, "The browser is back. Tabs that did not survive get tab.closed."),
  dialog: described(dialog, "A dialog opened."),
  download: described(
    v.object({
      download: v.string(),
      filename: v.string(),
      state: v.picklist(["started", "completed", "failed"]),
      size: v.optional(v.number()),
    }),
    "A download started or ended.",
  ),
  lease: described(
    v.object({ holder: v.nullable(v.string()), expiresAt: v.optional(v.number()) }),
    "A lease was taken, renewed or ended.",
  ),
  help: described(v.object({ message: v.string() }), "A client asks for a person, with tab.help."),
  approval: described(
    v.object({ ...heldWrite.entries, state: approvalState, hit: v.optional(hitInRecord), answeredBy: v.optional(v.string()) }),
    "A write is held (state pending), or is so no longer. approval.list has its body.",
  ),
  "write.denied": described(v.object({ ...write.entries, hit: v.optional(hitInRecord) }), "A write was denied unasked."),
  "client.joined": described(who, "A client joined the session."),
  "client.left": described(who, "A client's last connection left the session."),
  warning: described(
    v.object({ message: v.string() }),
    "Something was left undone, such as saving a profile whole, starting a screencast or opening a popup.",
  ),
  "session.closed": described(nothing, "The session has closed, and this is its last event."),
  script: described(v.object({ text: v.string() }), "A script logged a line."),
  replay: described(v.object({ step: v.number() }), "A replay starts a step. Sent only when named in types."),
  console: described(consoleEntry, "A console entry. Sent only when named in types."),
  network: described(networkEntry, "A request was answered or failed. Sent only when named in types."),
  screencast: described(
    v.object({ data: v.string(), width: v.number(), height: v.number() }),
    "A JPEG frame, with the viewport's size. Sent only when named with a tab; never replayed.",
  ),
};

export type EventType = keyof typeof EVENTS;
export const EVENT_TYPES = Object.keys(EVENTS) as EventType[];
export const OPT_IN_EVENTS: readonly EventType[] = ["console", "network", "screencast", "replay"];

export type EventData<T extends EventType> = v.InferOutput<(typeof EVENTS)[T]>;
export type EventBody = { [T in EventType]: { type: T; tab?: string; by?: string; data: EventData<T> } }[EventType];
export type TabwireEvent = { session: string; seq: number; time: number } & EventBody;
