// The person's mouse and fingers.
import type { Params } from "../client/browser.js";
import type { Point } from "../rpc/shapes.js";
import { AT_ONCE, sendWithPickers, travel } from "./control.js";
import { byId } from "./dom.js";
import { endText, focusKeys } from "./keyboard.js";
import { inControl, state, update } from "./state.js";

type Step = Params<"input.pointer">["events"][number];

const BUTTONS = ["left", "middle", "right"] as const;
const SIDE_BUTTONS: Record<number, "back" | "forward" | undefined> = { 3: "back", 4: "forward" };
const TAP_SLOP_PX = 8;
const LINE_PX = 40;

const stage = byId("stage");
const isLive = (): boolean => inControl() && !!state.size && !state.shown?.dialog;

function pointOf({ clientX, clientY }: MouseEvent): Point {
  const [box, { width = 1, height = 1 } = {}] = [byId("picture").getBoundingClientRect(), state.size];
  return { x: ((clientX - box.x) / box.width) * width, y: ((clientY - box.y) / box.height) * height };
}

/** Ctrl and a Mac's Command mean the same, and the tab's browser may run on another system than the person's. */
const modifiersOf = ({ ctrlKey, metaKey, altKey, shiftKey }: MouseEvent): string[] =>
  [(ctrlKey || metaKey) && "ControlOrMeta", altKey && "Alt", shiftKey && "Shift"].filter((name) => typeof name === "string");

const pass = (events: Step[], modifiers: string[] = []): Promise<void> =>
  sendWithPickers((tab, options) => tab.pointer({ events, modifiers, ...AT_ONCE, ...options }));

let waiting: Step | undefined;
/** The keys that are held in a drag. */
let dragModifiers: string[] = [];
let isSending = false;

/** Moves and turns of the wheel come faster than a page takes them, so those that wait are made into one. */
async function passMerged(step: Step): Promise<void> {
  const isMoreWheel = step.type === "wheel" && waiting?.type === "wheel";
  if (isMoreWheel) waiting = { ...step, dx: (waiting?.dx ?? 0) + (step.dx ?? 0), dy: (waiting?.dy ?? 0) + (step.dy ?? 0) };
  else if (waiting?.type !== "wheel") waiting = step;
  if (isSending) return;
  isSending = true;
  for (let next: Step | undefined = waiting; next; next = waiting) {
    waiting = undefined;
    await pass([next], dragModifiers);
  }
  isSending = false;
}

function onButton(event: MouseEvent, type: "down" | "up"): void {
  if (!isLive()) return;
  event.preventDefault();
  const [button, way] = [BUTTONS[event.button], SIDE_BUTTONS[event.button]];
  if (way && type === "up") travel(way);
  if (!button) return;
  if (type === "down") {
    endText();
    update({ picker: undefined });
    focusKeys();
  }
  waiting = undefined;
  dragModifiers = [];
  pass([{ type, button, count: Math.min(event.detail || 1, 3), ...pointOf(event) }], modifiersOf(event));
}

/** One finger scrolls the remote page or taps it. Two are left to the browser, which zooms and pans the picture. */
function passTouches(): void {
  let touch: { start: PointerEvent; at: Point; last: Point; isSwipe: boolean } | undefined;
  stage.onpointerdown = (event) => {
    if (!isLive()) return;
    // With capture, a release outside the picture still arrives.
    stage.setPointerCapture(event.pointerId);
    if (event.pointerType !== "touch") return;
    // No mouse events follow.
    event.preventDefault();
    touch = event.isPrimary ? { start: event, at: pointOf(event), last: pointOf(event), isSwipe: false } : undefined;
  };
  stage.onpointermove = (event) => {
    if (!isLive()) return;
    dragModifiers = event.buttons ? modifiersOf(event) : [];
    if (event.pointerType !== "touch") passMerged({ type: "move", ...pointOf(event) });
    if (!touch) return;
    const [{ start, at, last }, now] = [touch, pointOf(event)];
    touch.isSwipe ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > TAP_SLOP_PX;
    if (!touch.isSwipe) return;
    touch.last = now;
    passMerged({ type: "wheel", ...at, dx: last.x - now.x, dy: last.y - now.y });
  };
  stage.onpointerup = () => {
    if (touch && !touch.isSwipe) {
      endText();
      update({ picker: undefined });
      pass([
        { type: "move", ...touch.at },
        { type: "down", ...touch.at },
        { type: "up", ...touch.at },
      ]);
    }
    touch = undefined;
  };
  stage.onpointercancel = () => {
    touch = undefined;
  };
}

export function passPointer(): void {
  stage.onmousedown = (event) => onButton(event, "down");
  stage.onmouseup = (event) => onButton(event, "up");
  stage.oncontextmenu = () => !inControl();
  stage.onwheel = (event) => {
    if (!isLive() || event.ctrlKey) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
    passMerged({ type: "wheel", dx: event.deltaX * unit, dy: event.deltaY * unit, ...pointOf(event) });
  };
  passTouches();
}
