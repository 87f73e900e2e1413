// Remembers what changed with each action, so that a ref can survive its own client's doing.
import { roleOf } from "../aria/roles.js";
import { byTag, childrenOf, closest, isLive, parentOf, positionAmong, tagOf, within } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";
import { fieldBehind } from "./edits.js";
import { faceOf } from "./face.js";
import { type Face, type Piece, type RecordKind, textOf } from "./fingerprint.js";
import { plainLabel } from "./look-alikes.js";
import { type Place, readRecord, rowAround } from "./readers.js";
import { isSameFace, type OwnChange } from "./rules.js";

const MAX_CHANGES_KEPT = 64;
const MAX_PEERS = 12;
const MAX_CONTROLS = 50;
const MAX_PEER_HOPS = 4;
const EDITABLE_ROLES = /^(checkbox|radio|switch|option|slider|spinbutton|menuitemcheckbox|menuitemradio)$/;

interface Change {
  client: string | undefined;
  time: number;
  isEdit: boolean;
  /** The history of the element that was acted on, which stands for it across redraws. */
  actor: History;
}

type RecordChange = Change & { before: Piece[]; after: Piece[] };

/** One record as it read before the input: on which path, and how deep. */
interface Reading {
  index: number;
  depth: number;
  kind: RecordKind;
  changes: RecordChange[];
  before: Piece[];
}

/** What is kept for an element. If the page redraws it during an action, the one in its place takes this over. */
interface History {
  /** The kinds of record that some fingerprint reads here, and the changes in each. */
  records: Map<RecordKind, RecordChange[]>;
  faces: (Change & { before: Face; after: Face })[];
}

const histories = new WeakMap<Element, History>();

function historyOf(element: Element): History {
  const history = histories.get(element) ?? { records: new Map(), faces: [] };
  histories.set(element, history);
  return history;
}

/** From now on, an action within the element notes what it does to this reading of it. */
export function follow(root: Element, kind: RecordKind): void {
  const { records } = historyOf(root);
  if (!records.has(kind)) records.set(kind, []);
}

/** An element and its ancestors, outermost first, each with its position, by which a redrawn one is found again. */
class Path {
  readonly elements: Element[] = [];
  readonly #positions: number[];

  constructor(element: Element) {
    for (let each: Element | undefined = element; each; each = parentOf(each)) this.elements.unshift(each);
    this.#positions = this.elements.map((each, depth) => positionAmong(childrenOf(this.elements[depth - 1] ?? each), each));
  }

  /** The elements that are in these places now. */
  successors(): (Element | undefined)[] {
    let above: Element | undefined;
    return this.elements.map((element, depth) => {
      const inPlace = above && childrenOf(above)[this.#positions[depth] as number];
      above = isLive(element)
        ? element
        : inPlace && tagOf(inPlace) === tagOf(element) && !histories.has(inPlace)
          ? inPlace
          : undefined;
      if (above && above !== element) histories.set(above, historyOf(element));
      return above;
    });
  }
}

/** The labels of the controls beside it. If they change too, the list has moved on, and it is no toggle that flipped. */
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

function keep<T>(changes: T[], change: T): void {
  if (changes.push(change) > MAX_CHANGES_KEPT) changes.shift();
}

/** Reads the records round an element just before input reaches it. The function returned reads them again afterwards. */
export function watchEffects(element: Element, client: string | undefined, types: boolean): () => void {
  const field = fieldBehind(element);
  const isEdit = types || !!field || !!closest(element, (each) => EDITABLE_ROLES.test(roleOf(each)));
  const change: Change = { client, time: performance.now(), isEdit, actor: historyOf(element) };
  const paths = [element, ...(field ? [field] : [])].map((each) => new Path(each));
  const placeIn = (elements: (Element | undefined)[], depth: number): Place | undefined => {
    const [root, child = root] = [elements[depth], elements[depth + 1]];
    return root && child && { root, child };
  };
  const readings: Reading[] = [];
  paths.forEach(({ elements }, index) => {
    elements.forEach((root, depth) => {
      if (index > 0 && paths[0]?.elements[depth] === root) return;
      histories.get(root)?.records.forEach((changes, kind) => {
        readings.push({ index, depth, kind, changes, before: readRecord({ kind }, placeIn(elements, depth) as Place) });
      });
    });
  });
  const peers = peersOf(element);
  const faces = controlsNear(element, isEdit).map((control) => ({ control, before: faceOf(control) }));
  return () => {
    endPass();
    const successors = paths.map((path) => path.successors());
    for (const { index, depth, kind, changes, before } of readings) {
      const place = placeIn(successors[index] ?? [], depth);
      const after = place && readRecord({ kind }, place);
      if (after && textOf(after) !== textOf(before)) keep(changes, { ...change, before, after });
    }
    for (const { control, before } of faces) {
      const now = control === element ? successors[0]?.at(-1) : control;
      if (!now || !isLive(now) || isSameFace(faceOf(now), before)) continue;
      const peersNow = control === element ? peersOf(now) : peers;
      if (peers.every((label) => peersNow.includes(label))) keep(historyOf(now).faces, { ...change, before, after: faceOf(now) });
    }
  };
}

/** An edit may relabel the buttons and fields of its form: "Close" becomes "Close with comment". */
function controlsNear(element: Element, isEdit: boolean): Element[] {
  const form = isEdit ? closest(element, (each) => /^(form|dialog)$/.test(roleOf(each))) : undefined;
  const controls = form ? within(form, "button, input, textarea").filter((each) => each !== element && !rowAround(each)) : [];
  return [element, ...controls.slice(-MAX_CONTROLS)];
}

function own<T>(
  changes: (Change & { before: T; after: T })[] = [],
  element: Element,
  client: string | undefined,
  since: number,
): OwnChange<T>[] {
  return changes
    .filter((change) => change.client === client && change.time >= since)
    .map(({ actor, isEdit, before, after }) => ({
      by: isEdit ? "edit" : actor === histories.get(element) ? "itself" : "click",
      before,
      after,
    }));
}

export const ownChanges = (
  element: Element,
  root: Element,
  kind: RecordKind,
  client: string | undefined,
  since: number,
): OwnChange<Piece[]>[] => own(histories.get(root)?.records.get(kind), element, client, since);

export const ownFaceChanges = (element: Element, client: string | undefined, since: number): OwnChange<Face>[] =>
  own(histories.get(element)?.faces, element, client, since);
