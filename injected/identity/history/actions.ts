// Remembers what changed with each action, so that a ref can survive its own client's doing.
import { nameOf } from "../../aria/names.js";
import { roleOf } from "../../aria/roles.js";
import { byTag, childrenOf, closest, isLive, parentOf, positionAmong, tagOf, within } from "../../dom/nodes.js";
import { endPass } from "../../dom/pass.js";
import { type Fingerprint, hasText, type Piece, type RecordKind, textOf } from "../fingerprint.js";
import { appearanceOf } from "../read/element.js";
import { plainLabel } from "../read/look-alikes.js";
import { readRecord, rootOf, rowAround } from "../read/record-text.js";
import type { OwnChange } from "../rules/change.js";
import { fieldBehind } from "./edits.js";
import { followLandmark, noteLandmarks } from "./routes.js";

const MAX_CHANGES_KEPT = 64;
const MAX_PEERS = 12;
const MAX_CONTROLS = 50;
const MAX_PEER_HOPS = 4;
/** How long after a click that did not wait its first effect may come. */
const LATE_MS = 5000;
const EDITABLE_ROLES = /^(checkbox|radio|switch|slider|spinbutton|menuitemcheckbox|menuitemradio)$/;

/** A kind of record, or the element's own appearance. */
type Subject = RecordKind | "self";
/** `actor` is the history of the element that was acted on, which stands for it across redraws. */
type Effect = OwnChange & { client: string | undefined; time: number; actor: History; isLate: boolean };
/** What is read at an element, and what actions did to that. An element that an action redraws hands it to its copy. */
type History = Map<Subject, Effect[]>;

const histories = new WeakMap<Element, History>();

const historyOf = (element: Element): History =>
  histories.get(element) ?? (histories.set(element, new Map()).get(element) as History);
const effectsAt = (element: Element, subject: Subject): Effect[] =>
  historyOf(element).get(subject) ?? (historyOf(element).set(subject, []).get(subject) as Effect[]);
const isAmong = (labels: string[], others: string[]): boolean => labels.every((label) => others.includes(label));

/** From now on, each action notes what it does to these records. */
export function follow(element: Element, { records }: Fingerprint): void {
  for (const record of records) {
    if (record.kind === "landmark") followLandmark(rootOf(element, record));
    else effectsAt(rootOf(element, record), record.kind);
  }
}

/** An element and its ancestors, outermost first. */
function pathTo(element: Element): Element[] {
  const path: Element[] = [];
  for (let each: Element | undefined = element; each; each = parentOf(each)) path.unshift(each);
  return path;
}

/** For each element of the path that was redrawn, the one that is now at its position, which takes over its history. */
function copiesOn(path: Element[], positions: number[]): [Element, Element][] {
  let above: Element | undefined;
  return path.flatMap((old, depth) => {
    const copy = isLive(old) ? old : above && childrenOf(above)[positions[depth] as number];
    const history = histories.get(old);
    above = copy && tagOf(copy) === tagOf(old) && (histories.get(copy) ?? history) === history ? copy : undefined;
    if (above && history) histories.set(above, history);
    return above && above !== old ? [[old, above]] : [];
  });
}

/** The labels of the controls beside it. Play that becomes Pause leaves them alone, while a list that moves on does not. */
function peersOf(element: Element): string[] {
  let box = parentOf(element);
  for (let hops = 0; box && hops < MAX_PEER_HOPS; hops++, box = parentOf(box)) {
    const alike: Element[] = [];
    const all = byTag(box, tagOf(element));
    for (let index = 0, peer = all[0]; peer && index < MAX_PEERS; peer = all[++index])
      if (peer !== element && roleOf(peer) === roleOf(element)) alike.push(peer);
    if (alike.length > 0) return alike.filter((peer) => !peer.contains(element) && !element.contains(peer)).map(plainLabel);
  }
  return [];
}

/** An edit may relabel the buttons and fields of its form: "Close" becomes "Close with comment". */
function controlsNear(element: Element): Element[] {
  const form = closest(element, (each) => /^(form|dialog)$/.test(roleOf(each)));
  return form
    ? within(form, "button, input, textarea")
        .filter((each) => each !== element && !rowAround(each))
        .slice(-MAX_CONTROLS)
    : [];
}

/** The small boxes next to the path, such as a bar above a table that counts the ticked rows. */
function boxesBeside(path: Element[]): Element[] {
  const branchesOf = (parent: Element): Element[] =>
    (Array.prototype.slice.call(childrenOf(parent), 0, MAX_PEERS) as Element[]).filter((child) => !path.includes(child));
  return path
    .flatMap(branchesOf)
    .flatMap((child) => [child, ...branchesOf(child)])
    .filter((each) => histories.get(each)?.has("box"));
}

function read(subject: Subject, root: Element | undefined, child = root): Piece[] | undefined {
  if (!root || !child || !isLive(root)) return undefined;
  if (subject !== "self") return readRecord({ kind: subject }, { root, child });
  return Object.values(appearanceOf(root)).map((text) => ({ text: text ?? "", kind: "control" }));
}

/** One subject, as it read before the input. `child` is the root's child on the way to the element. */
type Reading = { subject: Subject; root: Element; child?: Element; by: OwnChange["by"]; before: Piece[] };

function readingsAround(element: Element, paths: Element[][], by: OwnChange["by"]): Reading[] {
  const onPaths = new Map(paths.toReversed().flatMap((path) => path.map((root, depth) => [root, path[depth + 1]] as const)));
  const subjects: Omit<Reading, "before">[] = [{ subject: "self", root: element, by }];
  for (const [root, child] of onPaths)
    for (const subject of histories.get(root)?.keys() ?? []) if (subject !== "self") subjects.push({ subject, root, child, by });
  for (const root of by === "click" ? [] : controlsNear(element)) subjects.push({ subject: "self", root, by });
  for (const root of by === "click" ? [] : boxesBeside([...onPaths.keys()]))
    subjects.push({ subject: "box", root, by: "editBeside" });
  return subjects.map((each) => ({ ...each, before: read(each.subject, each.root, each.child) ?? [] }));
}

/** Reads the last click's records again, where it has had no effect on them yet. The next action or a timer drops it. */
let noteLateEffects: (() => void) | undefined;
let lateTimer: number | undefined;

/**
 * Reads the records round an element just before input reaches it. The function returned reads them again afterwards.
 * With `mayComeLate`, the action did not wait for the page, whose answer may still be on its way.
 */
export function watchRecords(element: Element, client: string | undefined, types: boolean): (mayComeLate?: boolean) => void {
  noteLateEffects = undefined;
  noteLandmarks();
  const field = fieldBehind(element);
  const isIn = (roles: RegExp): unknown => closest(element, (each) => roles.test(roleOf(each)));
  const by = types || field || isIn(EDITABLE_ROLES) ? "edit" : isIn(/^(option|gridcell)$/) ? "pick" : "click";
  const paths = (field ? [element, field] : [element]).map(pathTo);
  const positions = paths.map((path) => path.map((each, depth) => positionAmong(childrenOf(path[depth - 1] ?? each), each)));
  const [time, peers, label, actor] = [performance.now(), peersOf(element), nameOf(element), historyOf(element)];
  let readings = readingsAround(element, paths, by);
  const note = (isLate: boolean): void => {
    const copies = new Map(paths.flatMap((path, index) => copiesOn(path, positions[index] as number[])));
    const now = (old: Element): Element => copies.get(old) ?? old;
    readings = readings.filter(({ subject, root, child, by, before }) => {
      const after = read(subject, now(root), child && now(child));
      if (!after || textOf(after) === textOf(before)) return true;
      if (root === element && subject === "self" && !isAmong(peers, peersOf(now(root)))) return false;
      const effects = effectsAt(now(root), subject);
      const effect = { by, before, after, actorLabels: `${label}\n${nameOf(now(element))}`, client, time, actor, isLate };
      if (effects.push(effect) > MAX_CHANGES_KEPT) effects.shift();
      return false;
    });
  };
  return (mayComeLate) => {
    endPass();
    note(false);
    if (!mayComeLate || by !== "click") return;
    noteLateEffects = () => note(true);
    clearTimeout(lateTimer);
    lateTimer = setTimeout(() => {
      endPass();
      noteLateEffects?.();
      noteLateEffects = undefined;
      endPass();
    }, LATE_MS);
  };
}

/** What came late may have had another cause, so it counts only for a second click on the same control, such as a pager's Next. */
export function ownChanges(
  element: Element,
  root: Element,
  subject: Subject,
  client: string | undefined,
  since: number,
): OwnChange[] {
  noteLateEffects?.();
  return (histories.get(root)?.get(subject) ?? []).flatMap((effect) => {
    const isItself = effect.by === "click" && effect.actor === histories.get(element);
    const counts = effect.client === client && effect.time >= since && (!effect.isLate || (isItself && subject !== "row"));
    return counts ? [isItself ? { ...effect, by: "itself" } : effect] : [];
  });
}

export const cameWithEdit = (root: Element, kind: RecordKind, text: string): boolean =>
  !!histories
    .get(root)
    ?.get(kind)
    ?.some(({ by, before, after }) => by !== "click" && hasText(after, text) && !hasText(before, text));
