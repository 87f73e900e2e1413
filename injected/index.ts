// The bundle's entry. The gateway holds the object that `install` returns, and calls nothing else.

import { actionNamed, endAction } from "./act/action.js";
import { describePoint, pointIntoFrame, pointsOutOfFrame } from "./act/aim.js";
import { noteListening } from "./aria/clickable.js";
import { trackInput } from "./changes/mutations.js";
import { hearOfListeners, joinWatcher } from "./dom/discovery.js";
import { adoptFrame, showsFrame } from "./dom/frames.js";
import { restoreListeners } from "./dom/listeners.js";
import { adoptClosedRoot, documentOf, isElement } from "./dom/nodes.js";
import { endPass, nextFrames } from "./dom/pass.js";
import { markPath } from "./dom/probes.js";
import { areRootsWatched, countNodes, forgetRoots } from "./dom/query.js";
import { describeFrame, fitting, identify, nearlyFitting, pointOn } from "./identity/describe-for-flow.js";
import { trackEdits } from "./identity/history/edits.js";
import { Obstacle } from "./obstacle.js";
import { readingApi } from "./read/api.js";
import { get } from "./read/get.js";
import { takePicker } from "./read/picker.js";
import { annotate, box, boxes, legibleText, passwords, scrollBack, thumbnail } from "./read/picture.js";
import { snapshot } from "./read/snapshot.js";
import { stamp } from "./read/stamp.js";
import { recordTextOf } from "./refs/describe.js";
import { described } from "./refs/described.js";
import { issuedRefs, promisedRefs, sweep, takeFingerprints } from "./refs/table.js";
import { resolve } from "./refs/target.js";
import { shortened } from "./reply.js";
import { replyEarly, reportDownloads } from "./report.js";
import { hide } from "./secrets/redaction.js";
import { noteCaller } from "./secrets/selectors.js";
import { newTexts } from "./secrets/texts.js";
import { knowSecrets, maskFields, watchSecretFields } from "./secrets/watch.js";
import { steps } from "./steps.js";
import type { Adoption, PageApi, PageRequest, Reply } from "./wire.js";

const api: PageApi = {
  catchUp: () => ({ roots: areRootsWatched(), listeners: hearOfListeners() }),
  countNodes,
  snapshot,
  stamp,
  ...readingApi,
  get,
  box,
  boxes,
  recordOf: (target) => recordTextOf(resolve(target, { onSuccess() {} }).element),
  scrollBack,
  annotate,
  thumbnail,
  legibleText,
  knowSecrets,
  newTexts,
  hide,
  maskFields,
  identify,
  fitting,
  nearlyFitting,
  described,
  pointOn,
  describeFrame,
  passwords,
  takePicker,
  refuse(kind, message, diagnostics) {
    throw new Obstacle(kind, message, () => diagnostics);
  },
  view: () => ({ x: scrollX, y: scrollY, w: innerWidth, h: innerHeight, pixelRatio: devicePixelRatio }),
  showsFrame,
  frames: nextFrames,
  hasFocus: () => document.hasFocus(),
  describePoint,
  pointsOutOfFrame,
  pointIntoFrame,
  endAction(id, succeeded) {
    endAction(id, succeeded);
    return window.closed;
  },
};

function run({ method, args: given, action: id }: PageRequest): unknown {
  const action = id === undefined ? undefined : actionNamed(id);
  const args = given.map((arg) => (action ? action.revive(arg) : arg) ?? undefined);
  return Reflect.apply(Reflect.get(action ? steps : api, method), undefined, args);
}

/** With more new refs than this, the reply goes ahead while their fingerprints are taken. */
const EARLY_REPLY_REFS = 30;

/** Takes and gives one JSON string, which CDP carries much faster than an object. */
async function call(json: string): Promise<string> {
  const request: PageRequest = JSON.parse(json);
  let reply: Reply<unknown>;
  noteCaller(!!request.isAdmin);
  restoreListeners();
  endPass();
  try {
    try {
      reply = { value: await run(request) };
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      reply = { obstacle: error.report(request.explain) };
    }
    const text = shortened(JSON.stringify({ ...reply, issued: issuedRefs() }), request);
    return promisedRefs() > EARLY_REPLY_REFS && replyEarly(request.id, text) ? "" : text;
  } finally {
    takeFingerprints();
    sweep();
    endPass();
  }
}

function adopt(what: Adoption, ...given: (Node | null)[]): void {
  // CDP also reports nodes of this document's same-process child frames.
  const nodes = given.filter((node): node is Node => !!node && documentOf(node) === document);
  const elements = nodes.filter(isElement);
  const [first] = elements;
  forgetRoots();
  for (const element of elements) markPath(element);
  endPass();
  if (what === "closedRoots") for (const root of nodes) adoptClosedRoot(root as ShadowRoot);
  else if (!first) return;
  else if ("chooserOf" in what) actionNamed(what.chooserOf).adopted = first;
  else if ("frame" in what) adoptFrame(what.frame, first);
  else for (const element of elements) noteListening(element, what.listening ?? undefined);
}

export function install(channel: string): object {
  joinWatcher(channel, noteListening);
  trackEdits();
  trackInput();
  reportDownloads();
  watchSecretFields();
  return { call, adopt };
}
