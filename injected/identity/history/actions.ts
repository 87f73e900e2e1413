// Remembers what changed with each action, so that a ref can survive its own client's doing.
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

function effectsAt(element: Element, subject: Subject): Effect[] {
  const history = histories.get(element) ?? new Map<Subject, Effect[]>();
  histories.set(element, history);
  return history.get(subject) ?? (history.set(subject, []).get(subject) as Effect[]);
}

/** From now on, each action notes what it does to these records. */
export function follow(element: Element, { records }: Fingerprint): void {
  for (const record of records) {
    if (record.kind === "landmark") followLandmark(rootOf(element, record));
    else effectsAt(rootOf(element, record), record.kind);
  }
}

/** An element and its ancestors, outermost first. The function gives those that are in their places later, after a redraw. */
function pathTo(element: Element): [Element[], () => (Element | undefined)[]] {
  const path: Element[] = [];
  for (let each: Element | undefined = element; each; each = parentOf(each)) path.unshift(each);
  const positions = path.map((each, depth) => positionAmong(childrenOf(path[depth - 1] ?? each), each));
  const successors = (): (Element | undefined)[] => {
    let above: Element | undefined;
    return path.map((old, depth) => {
      const [copy, history] = [above && childrenOf(above)[positions[depth] as number], histories.get(old)];
      above = isLive(old)
        ? old
        : copy && tagOf(copy) === tagOf(old) && (histories.get(copy) ?? history) === history
          ? copy
          : undefined;
      if (above && history) histories.set(above, history);
      return above;
    });
  };
  return [path, successors];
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

/** Reads the last action's records again, if it has had no effect on them yet and nothing has been done since. */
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
  let now: (Element | undefined)[][] = paths.map(([path]) => path);
  const [time, peers, label] = [performance.now(), peersOf(element), appearanceOf(element).label];
  let readings: { effects: Effect[]; by: OwnChange["by"]; before: Piece[]; read(): Piece[] | undefined }[] = [];
  const watch = (effects: Effect[], again: () => Piece[] | undefined, cause: OwnChange["by"] = by): unknown =>
    readings.push({ effects, by: cause, before: again() ?? [], read: again });
  const keptPeers = (actor: Element | undefined): boolean => !!actor && peers.every((each) => peersOf(actor).includes(each));
  watch(effectsAt(element, "self"), () => (keptPeers(now[0]?.at(-1)) ? read("self", now[0]?.at(-1)) : undefined));
  for (const [index, [path]] of paths.entries()) {
    for (const [depth, root] of path.entries()) {
      const subjects = index > 0 && paths[0]?.[0][depth] === root ? [] : (histories.get(root) ?? []);
      for (const [subject, effects] of subjects)
        if (subject !== "self") watch(effects, () => read(subject, now[index]?.[depth], now[index]?.[depth + 1]));
    }
  }
  if (by !== "click") {
    for (const control of controlsNear(element)) watch(effectsAt(control, "self"), () => read("self", control));
    for (const box of boxesBeside(now[0] as Element[])) watch(effectsAt(box, "box"), () => read("box", box), "editBeside");
  }
  const note = (isLate: boolean): void => {
    now = paths.map(([, successors]) => successors());
    readings = readings.filter(({ effects, by, before, read }) => {
      const after = read();
      if (!after || textOf(after) === textOf(before)) return true;
      const actorLabels = `${label}\n${appearanceOf(now[0]?.at(-1) ?? element).label}`;
      const effect = { by, before, after, actorLabels, client, time, actor: histories.get(element) as History, isLate };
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
