// The bundle's entry. The gateway holds the object that `install` returns, and calls nothing else.
import { aim, describePoint, pointIntoFrame, pointsThroughFrame, refuseUnseen } from "./act/aim.js";
import { aimDrop, confirmDrop, dragState, watchDrag } from "./act/drag.js";
import { arm, disarm, shield } from "./act/guard.js";
import { quiet } from "./act/quiet.js";
import { afterWheel, beforeWheel, scroll } from "./act/scrolling.js";
import { adoptListeners } from "./aria/clickable.js";
import { adoptFrame, showsFrame } from "./dom/frames.js";
import { adoptClosedRoot, documentOf, isElement } from "./dom/nodes.js";
import { endPass, nextFrames } from "./dom/pass.js";
import { countNodes } from "./dom/query.js";
import { beginCheck, beginFill, confirmChecked, confirmFill, endFill, focus, isChecked } from "./forms/fields.js";
import { adoptFileInput, holdFileInput, setFiles } from "./forms/files.js";
import { confirmListbox, listboxStep, selectNative } from "./forms/listbox.js";
import { Obstacle } from "./obstacle.js";
import { find, shows } from "./read/find.js";
import { get } from "./read/get.js";
import { markdown } from "./read/markdown.js";
import { annotate, box, boxes, scrollBack } from "./read/picture.js";
import { snapshot } from "./read/snapshot.js";
import { trackEdits } from "./refs/edits.js";
import { issuedRefs, sweep } from "./refs/table.js";
import { reportDownloads } from "./report.js";
import type { Adoption, PageApi, Reply } from "./wire.js";

const api: PageApi = {
  countNodes,
  snapshot,
  markdown,
  find,
  get,
  shows,
  box,
  boxes,
  scrollBack,
  annotate,
  refuse(kind, message, diagnostics) {
    throw new Obstacle(kind, message, () => diagnostics);
  },
  view: () => ({ x: scrollX, y: scrollY, w: innerWidth, h: innerHeight, pixelRatio: devicePixelRatio }),
  showsFrame,
  frames: nextFrames,
  aim,
  aimDrop,
  confirmDrop,
  refuseUnseen,
  describePoint,
  pointsThroughFrame,
  pointIntoFrame,
  arm,
  shield,
  disarm,
  watchDrag,
  dragState,
  focus,
  beginFill,
  confirmFill,
  endFill,
  selectNative,
  listboxStep,
  confirmListbox,
  beginCheck,
  isChecked,
  confirmChecked,
  holdFileInput,
  setFiles,
  scroll,
  beforeWheel,
  afterWheel,
  quiet,
};

/** Replies in one JSON string, which CDP carries much faster than an object. */
async function call(method: keyof PageApi, args: unknown[], explain: boolean): Promise<string> {
  let reply: Reply<unknown>;
  endPass();
  try {
    reply = { value: await (api[method] as (...args: unknown[]) => unknown)(...args.map((arg) => arg ?? undefined)) };
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    reply = { obstacle: error.report(explain) };
  } finally {
    sweep();
    endPass();
  }
  return JSON.stringify({ ...reply, issued: issuedRefs() });
}

function adopt(what: Adoption, ...given: (Node | null)[]): void {
  // CDP also reports nodes of this document's same-process child frames.
  const nodes = given.filter((node): node is Node => !!node && documentOf(node) === document);
  const elements = nodes.filter(isElement);
  const [first] = elements;
  if (what === "closedRoots") for (const root of nodes) adoptClosedRoot(root as ShadowRoot);
  else if (!first) return;
  else if (what === "fileInput") adoptFileInput(first);
  else if ("frame" in what) adoptFrame(what.frame, first);
  else adoptListeners(elements, what.listening);
}

export function install(): object {
  trackEdits();
  reportDownloads();
  return { call, adopt };
}
