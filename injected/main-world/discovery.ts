// Notes listeners and shadow roots as the page makes them. CDP can list both, but takes up to 90 ms each time.
// The isolated world asks for the news (injected/dom/discovery.ts), and gets each node as an event's `relatedTarget`,
// which is the one way to pass a node between worlds without touching the page.
import { type Listening, listeningFor, PRESS_EVENTS } from "../../lib/listening.js";
import { getterOf, replace, replaceProperty } from "./replace.js";

// The page may replace any of these later.
const { apply } = Reflect;
const { MouseEvent, Element } = window;
const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
const { preventDefault } = Event.prototype;
const [ownerDocument, performanceOf] = [getterOf(Node.prototype, "ownerDocument"), getterOf(window, "performance")];

/** Stands for the listener of an `on…` property, of which there is only one. */
const HANDLER = {};

/** Nodes that the isolated world has not been told of. They are held weakly, since it may never ask. */
class News<T extends Node> {
  #nodes: WeakRef<T>[] = [];
  readonly #has = new WeakSet<T>();
  #sweepAt = 1000;

  add(node: T): void {
    if (this.#has.has(node)) return;
    this.#has.add(node);
    if (this.#nodes.push(new WeakRef(node)) < this.#sweepAt) return;
    this.#nodes = this.#nodes.filter((each) => each.deref());
    this.#sweepAt = this.#nodes.length * 2 + 1000;
  }

  /** A node of a template or a frame is kept back, in case it moves into this document. */
  tell(to: (node: T) => void): void {
    this.#nodes = this.#nodes.filter((each) => {
      const node = each.deref();
      if (!node || apply(ownerDocument, node, []) !== document) return !!node;
      this.#has.delete(node);
      to(node);
      return false;
    });
  }
}

interface Registration {
  listener: unknown;
  capture: boolean;
}

class Notes {
  readonly pressable = new News<Element>();
  readonly roots = new News<ShadowRoot>();
  /** The page has used a way of making shadow roots that cannot be followed, such as parsing or cloning them. */
  mayMissRoots = false;
  readonly #listeners = new WeakMap<Element, Map<string, Registration[]>>();

  listeningOf(element: Element): Listening | undefined {
    const types = this.#listeners.get(element);
    return types && listeningFor(types);
  }

  /** Returns whether that changed anything: the browser, too, takes a listener only once. */
  set(element: Element, type: string, given: Registration, isAdded: boolean): boolean {
    const types = this.#listeners.get(element) ?? new Map<string, Registration[]>();
    const all = types.get(type) ?? [];
    const index = all.findIndex(({ listener, capture }) => listener === given.listener && capture === given.capture);
    if (index >= 0 === isAdded) return false;
    const before = listeningFor(types);
    if (isAdded) all.push(given);
    else all.splice(index, 1);
    if (all.length > 0) types.set(type, all);
    else types.delete(type);
    this.#listeners.set(element, types);
    if (listeningFor(types) !== before) this.pressable.add(element);
    return true;
  }
}

function isElement(target: unknown): target is Element {
  // An element that another frame made is no instance of this frame's class.
  return target instanceof Element || (target as Node | undefined)?.nodeType === 1;
}

function registrationOf(listener: unknown, options: unknown): Registration {
  return { listener, capture: !!(typeof options === "object" ? (options as EventListenerOptions | null)?.capture : options) };
}

function watchListeners(notes: Notes): void {
  replace(EventTarget.prototype, "addEventListener", (real, self, args) => {
    const [type, listener, options] = args;
    if (!listener || !isElement(self)) return apply(real, self, args);
    const registration = registrationOf(listener, options);
    const { once, signal }: AddEventListenerOptions = (typeof options === "object" && options) || {};
    if (!signal?.aborted && notes.set(self, String(type), registration, true) && (once || signal)) {
      const forget = (): unknown => notes.set(self, String(type), registration, false);
      // It goes in first, so that the page's listener cannot stop it.
      if (once) apply(real, self, [type, forget, { once, signal, capture: registration.capture, passive: true }]);
      if (signal) apply(real, signal, ["abort", forget, { once: true }]);
    }
    return apply(real, self, args);
  });
  replace(EventTarget.prototype, "removeEventListener", (real, self, args) => {
    if (isElement(self)) notes.set(self, String(args[0]), registrationOf(args[1], args[2]), false);
    return apply(real, self, args);
  });
  for (const { prototype } of [HTMLElement, SVGElement, window.MathMLElement].filter(Boolean)) {
    for (const type of PRESS_EVENTS) {
      replaceProperty(prototype, `on${type}`, "set", (real, self, args) => {
        apply(real, self, args);
        notes.set(self as Element, type, { listener: HANDLER, capture: false }, typeof args[0] === "function");
      });
    }
  }
}

function watchRoots(notes: Notes): void {
  replace(Element.prototype, "attachShadow", (real, self, args) => {
    const root = apply(real, self, args) as ShadowRoot;
    notes.roots.add(root);
    notes.mayMissRoots ||= root.clonable;
    return root;
  });
  const parsers: [object, ...string[]][] = [
    [Element.prototype, "setHTML", "setHTMLUnsafe"],
    [ShadowRoot.prototype, "setHTML", "setHTMLUnsafe"],
    [Document, "parseHTML", "parseHTMLUnsafe"],
    [Document.prototype, "write", "writeln"],
  ];
  for (const [owner, ...names] of parsers) {
    for (const name of names) {
      replace(owner, name, (real, self, args) => {
        notes.mayMissRoots = true;
        return apply(real, self, args);
      });
    }
  }
}

/** A frame of the same origin can make the top document's nodes, and give them listeners, so it adds to the top's notes. */
function notesOfTop(channel: string): Notes | undefined {
  const asked: { notes?: Notes } = {};
  try {
    apply(dispatch, apply(performanceOf, top, []), [new CustomEvent(`${channel} notes`, { detail: asked })]);
  } catch {
    // Another origin's.
  }
  return asked.notes;
}

function answerQuestions(channel: string, notes: Notes): void {
  const mailbox = performance;
  const on = (name: string, listener: (event: Event) => void): unknown =>
    apply(listen, mailbox, [`${channel} ${name}`, listener]);
  const tell = (name: string, relatedTarget: Node): unknown =>
    apply(dispatch, mailbox, [new MouseEvent(`${channel} ${name}`, { relatedTarget })]);
  const detailOf = getterOf(CustomEvent.prototype, "detail");
  on("notes", (event) => Object.assign(apply(detailOf, event, []) as object, { notes }));
  on("listeners", (event) => {
    notes.pressable.tell((element) => tell(`listens ${notes.listeningOf(element) ?? "none"}`, element));
    apply(preventDefault, event, []);
  });
  on("roots", (event) => {
    notes.roots.tell((root) => tell("root", root));
    if (!notes.mayMissRoots) apply(preventDefault, event, []);
  });
}

/** Only a top document that no script has yet run in is watched. Any other gives no answer, and is left to CDP. */
export function watchListenersAndRoots(channel: string): void {
  const isFirst = window === top && !document.documentElement;
  const notes = isFirst ? new Notes() : window === top ? undefined : notesOfTop(channel);
  if (!notes) return;
  if (isFirst) answerQuestions(channel, notes);
  watchListeners(notes);
  watchRoots(notes);
}
