// What the page script needs of a browser and Lightpanda lacks. It is bundled on its own, and is sent to no other
// browser. All but `inPage` runs in the isolated world, so the page sees none of it.
import { replace } from "./main-world/replace.js";
import type { Lacked, Reply, SocketNews } from "./wire.js";

declare const tabwireReport: (report: string) => void;

function define(owner: object, members: object): void {
  Object.defineProperties(owner, Object.getOwnPropertyDescriptors(members));
}

/**
 * Lightpanda has no layout. It gives each node a row of this height, in document order, and a point belongs to the last
 * element whose box holds it. So the first row of an element's box is the one place where no other element can be.
 */
const ROW = 5;
/** Its rows run far down and to the right. All of them are taken to be on screen, so that nothing needs scrolling to. */
const SCREEN = 1e7;
const FRAME_SIZE = [300, 150];

/** A person's click on one of these lands on what it holds, which may be where the page listens. */
const FILLED_BY_CONTENT = "a, button, [role]:not([role$=dialog], [role=presentation], [role=none])";

/** Goes down for as long as an element holds one that is shown, and nothing else. */
function innermostOf(element: Element): Element {
  const [only, another] = [...element.childNodes].filter(
    (node) => node instanceof Element || (node instanceof Text && node.data.trim()),
  );
  const takesPointer = only instanceof HTMLElement && !another && only.checkVisibility({ visibilityProperty: true });
  return takesPointer && getComputedStyle(only).pointerEvents !== "none" ? innermostOf(only) : element;
}

function standInForLayout(): void {
  const { getBoundingClientRect } = Element.prototype;
  function boxOf(element: Element): DOMRect {
    const { x, y, width, height } = getBoundingClientRect.call(element);
    // The snapshot gives a frame's address only where the frame is large enough to matter.
    if (element instanceof HTMLIFrameElement && width > 0) return new DOMRect(x, y, ...FRAME_SIZE);
    const inner = Element.prototype.matches.call(element, FILLED_BY_CONTENT) ? innermostOf(element) : element;
    return inner === element ? new DOMRect(x, y, width, Math.min(height, ROW)) : boxOf(inner);
  }
  define(Element.prototype, {
    getBoundingClientRect(this: Element) {
      return boxOf(this);
    },
    getClientRects(this: Element) {
      return [boxOf(this)].filter(({ width, height }) => width + height > 0);
    },
  });
  // A text's own box would cost a walk of the document, and say no more than that its element is shown.
  define(Range.prototype, { getBoundingClientRect: () => new DOMRect(0, 0, ROW, ROW) });
  define(window, { innerWidth: SCREEN, innerHeight: SCREEN, tabwireLacksLayout: true });

  /** Lightpanda's input goes into shadow roots, but only the document can be asked what is at a point. */
  function innermostAt(root: ShadowRoot, x: number, y: number): Element | null {
    const isThere = (element: Element): boolean => {
      const { left, top, right, bottom } = getBoundingClientRect.call(element);
      return x >= left && x <= right && y >= top && y <= bottom && getComputedStyle(element).pointerEvents !== "none";
    };
    return [...root.querySelectorAll("*")].findLast(isThere) ?? null;
  }
  define(ShadowRoot.prototype, {
    elementFromPoint(this: ShadowRoot, x: number, y: number) {
      return innermostAt(this, x, y);
    },
    elementsFromPoint: () => [],
  });
}

const each = (names: string, value: string): [string, string][] => names.split(" ").map((name) => [name, value]);

/** Lightpanda knows these only from a style attribute. Half a page's colours or clipping would mislead, so none is used. */
const INITIAL_STYLE = Object.fromEntries([
  ...each("backdropFilter backgroundImage borderImageSource boxShadow clipPath content filter float maskImage", "none"),
  ...each("rotate scale stroke textShadow textTransform transform translate", "none"),
  ...each("borderBottomWidth borderLeftWidth borderRightWidth borderTopWidth borderTopLeftRadius", "0px"),
  ...each("marginLeft marginRight paddingLeft paddingTop webkitTextStrokeWidth", "0px"),
  ...each("color fill webkitTextFillColor borderBottomColor borderLeftColor borderTopColor", "rgb(0, 0, 0)"),
  ...each("backfaceVisibility contentVisibility overflow overflowX overflowY", "visible"),
  ...each("clip height left top width zIndex", "auto"),
  ...each("colorScheme fontStyle mixBlendMode", "normal"),
  ...each("fillOpacity zoom", "1"),
  ...Object.entries({
    backgroundClip: "border-box",
    backgroundColor: "rgba(0, 0, 0, 0)",
    direction: "ltr",
    flexDirection: "row",
    fontFamily: "serif",
    fontSize: "16px",
    fontWeight: "400",
    position: "static",
    transformStyle: "flat",
    transitionDuration: "0s",
    verticalAlign: "baseline",
    writingMode: "horizontal-tb",
  }),
]);

/** From the HTML standard's own style sheet, for the elements that Lightpanda calls blocks. */
const DISPLAYS = new Map([
  ...each(
    "abbr bdi bdo cite code data del dfn img ins kbd label mark output picture q s samp small sub sup svg time var",
    "inline",
  ),
  ...each("button input meter progress select textarea", "inline-block"),
  ...each("td th", "table-cell"),
  ...Object.entries({ table: "table", tr: "table-row", tbody: "table-row-group", li: "list-item", slot: "contents" }),
]);

function standInForStyles(): void {
  const computed = getComputedStyle.bind(window);
  const { checkVisibility } = Element.prototype;
  const localNameOf = (element: Element): string => Reflect.get(Element.prototype, "localName", element);
  class Style {
    readonly #element: Element;
    readonly #real: CSSStyleDeclaration;
    constructor(element: Element) {
      this.#element = element;
      this.#real = computed(element);
    }
    get display(): string {
      const { display } = this.#real;
      return (display === "block" && DISPLAYS.get(localNameOf(this.#element))) || display;
    }
    get visibility(): string {
      return this.#real.visibility;
    }
    get pointerEvents(): string {
      return this.#real.pointerEvents;
    }
    get cursor(): string {
      return this.#real.cursor || "auto";
    }
    /** Only this question takes the style sheets' opacity into account. */
    get opacity(): string {
      const isFaded = checkVisibility.call(this.#element) && !checkVisibility.call(this.#element, { opacityProperty: true });
      return isFaded ? "0" : "1";
    }
    get textDecorationLine(): string {
      const written = this.getPropertyValue("text-decoration") + this.getPropertyValue("text-decoration-line");
      return written.includes("line-through") || /^(s|del|strike)$/.test(localNameOf(this.#element)) ? "line-through" : "none";
    }
    get whiteSpace(): string {
      return this.#real.whiteSpace || (Element.prototype.closest.call(this.#element, "pre, textarea") ? "pre" : "normal");
    }
    getPropertyValue(name: string): string {
      return this.#real.getPropertyValue(name);
    }
  }
  Object.assign(Style.prototype, INITIAL_STYLE);
  define(window, { getComputedStyle: (element: Element) => new Style(element) });
  define(Document.prototype, {
    getAnimations: () => [],
    /** Its rules cannot be followed. A sheet that is new each time makes each snapshot ask for every style again. */
    get styleSheets() {
      return [{ cssRules: [], media: { mediaText: "" } }];
    },
    adoptedStyleSheets: [],
  });
  define(ShadowRoot.prototype, { getAnimations: () => [], styleSheets: [], adoptedStyleSheets: [] });
}

/**
 * Lightpanda hands a callback the page's own view of an event or a mutation, whichever world the callback is in. Its nodes
 * would equal none of ours, and the page could bend what they say. This world's own getters give this world's view.
 */
function standInForCallbacks(): void {
  const { addEventListener: add, removeEventListener: remove } = EventTarget.prototype;
  const wrappers = new WeakMap<EventListener, EventListener>();
  function wrapped(listener: EventListener): EventListener {
    const wrapper = wrappers.get(listener) ?? ((given: Event): void => listener(window.event ?? given));
    wrappers.set(listener, wrapper);
    return wrapper;
  }
  const listening = {
    addEventListener(this: EventTarget | undefined, type: string, listener: EventListener, options?: AddEventListenerOptions) {
      add.call(this ?? window, type, wrapped(listener), options);
    },
    removeEventListener(this: EventTarget | undefined, type: string, listener: EventListener, options?: EventListenerOptions) {
      remove.call(this ?? window, type, wrapped(listener), options);
    },
  };
  for (const owner of [EventTarget.prototype, window]) define(owner, listening);

  const fields = Object.keys(MutationRecord.prototype);
  const own = (record: MutationRecord): MutationRecord =>
    Object.fromEntries(fields.map((name) => [name, Reflect.get(MutationRecord.prototype, name, record)])) as MutationRecord;
  define(window, {
    MutationObserver: class extends MutationObserver {
      constructor(callback: MutationCallback) {
        super((records) =>
          callback(
            Array.from({ length: records.length }, (_, index) => own(records[index] as MutationRecord)),
            this,
          ),
        );
      }
    },
  });
}

class Lack extends Error {
  constructor(readonly lacked: Lacked) {
    super(lacked.message);
  }
}

const lacking = (what: string): Lacked => ({
  message: `Lightpanda cannot ${what}.`,
  hint: "Use a gateway on Chromium for this.",
});
const DOWNLOAD = lacking("download a file");
const RICH_TEXT = lacking("edit text outside an input or a textarea");

function isEditable(element: Element): boolean {
  const value = Element.prototype.closest.call(element, "[contenteditable]")?.getAttribute("contenteditable");
  return typeof value === "string" && value !== "false";
}

/** What a browser does with a key or a click once the page has let it, and Lightpanda leaves undone without a word. */
function leftUndone(event: Event, target: Element): Lacked | undefined {
  if (event.type === "auxclick")
    return (event as MouseEvent).button === 1 && Element.prototype.closest.call(target, "a[href]")
      ? lacking("open a second tab")
      : undefined;
  if (!(event instanceof KeyboardEvent)) {
    if (event.composedPath().some((node) => node instanceof HTMLAnchorElement && node.hasAttribute("download"))) return DOWNLOAD;
    return target.matches("input[type=file]") ? lacking("choose a file") : undefined;
  }
  const isText = [...event.key].length === 1 && !event.ctrlKey && !event.metaKey;
  if (isEditable(target)) return isText || /^(Backspace|Delete|Enter)$/.test(event.key) ? RICH_TEXT : undefined;
  const isStepped = target.matches("select, input[type=radio], input[type=range], input[type=number]");
  if ((isStepped && /^Arrow(Up|Down)$/.test(event.key)) || (isText && target.matches("select")))
    return {
      message: "Lightpanda does not change this control by its keys.",
      hint: ["Use ", { method: "input.select" }, ", ", { method: "input.check" }, " or ", { method: "input.fill" }, "."],
    };
  return undefined;
}

/** What the isolated world asks the page's own to do to an element, or to say of it. */
type Errand = "focus" | "blur" | "select" | "input" | "change" | "isModal";
type Ask = (errand: Errand, element: Element) => boolean;

const MAX_MESSAGE = 1000;

/** Lightpanda tells nothing of WebSockets. Settling needs their messages, and so does a flow, to know which press may save. */
function followSockets(tell: (news: SocketNews) => void): void {
  const ids = new WeakMap<WebSocket, string>();
  const news = (socket: WebSocket, event: SocketNews["event"], data: unknown): void =>
    tell({ event, id: ids.get(socket) ?? "", text: typeof data === "string" ? data.slice(0, MAX_MESSAGE) : "" });
  replace(WebSocket.prototype, "send", (real, self, args) => {
    const [socket, result] = [self as WebSocket, Reflect.apply(real, self, args)];
    if (!ids.has(socket)) {
      ids.set(socket, `socket ${Math.random()}`);
      socket.addEventListener("message", ({ data }) => news(socket, "FrameReceived", data));
      socket.addEventListener("close", () => news(socket, "Closed", ""));
    }
    news(socket, "FrameSent", args[0]);
    return result;
  });
}

/**
 * Runs in the page's own world, before its scripts. An event that the isolated world sets off would have the page's
 * `onchange` and the like compiled there, out of reach of the page's own names. So such events are set off from here.
 */
export function inPage(channel: string): void {
  // The page may replace any of these later.
  const { apply } = Reflect;
  const { Event, CustomEvent, HTMLInputElement: Input, HTMLAnchorElement: Anchor, performance: mailbox } = window;
  const { dispatchEvent: dispatch } = EventTarget.prototype;
  const { focus, blur } = HTMLElement.prototype;
  const [selectInput, selectArea] = [Input.prototype.select, HTMLTextAreaElement.prototype.select];
  const currentEvent = Object.getOwnPropertyDescriptor(window, "event")?.get as () => MouseEvent;
  // Lightpanda's `:modal` matches nothing.
  const modals = new WeakSet<object>();
  for (const name of ["show", "showModal"]) {
    replace(HTMLDialogElement.prototype, name, (real, self, args) => {
      modals[name === "show" ? "delete" : "add"](self as object);
      return apply(real, self, args);
    });
  }
  // Scripts often download through a link that is in no document, whose click no listener on the window hears.
  replace(HTMLElement.prototype, "click", (real, self, args) => {
    if (self instanceof Anchor && self.hasAttribute("download")) apply(dispatch, mailbox, [new Event(`${channel} download`)]);
    return apply(real, self, args);
  });
  followSockets((news) => apply(dispatch, mailbox, [new CustomEvent(`${channel} socket`, { detail: JSON.stringify(news) })]));
  const errands: Record<Errand, (element: Element) => unknown> = {
    focus: (element) => apply(focus, element, []),
    blur: (element) => apply(blur, element, []),
    select: (element) => apply(element instanceof Input ? selectInput : selectArea, element, []),
    input: (element) => apply(dispatch, element, [new Event("input", { bubbles: true, composed: true })]),
    change: (element) => apply(dispatch, element, [new Event("change", { bubbles: true })]),
    isModal: (element) => modals.has(element),
  };
  for (const [errand, run] of Object.entries(errands)) {
    mailbox.addEventListener(`${channel} ${errand}`, (given) => {
      if (run(apply(currentEvent, window, []).relatedTarget as Element)) given.preventDefault();
    });
  }
}

/** Lightpanda's selectors know neither of these states. */
function standInForStates(ask: Ask): void {
  const { matches } = Element.prototype;
  const isModal = (element: Element): boolean => matches.call(element, "dialog[open]") && ask("isModal", element);
  const refused = new WeakSet<EventTarget>();
  addEventListener("invalid", (event) => refused.add(event.composedPath()[0] as EventTarget), true);
  define(Element.prototype, {
    matches(this: Element, selector: string) {
      if (selector === ":user-invalid") return refused.has(this) && matches.call(this, ":invalid");
      return (/^(dialog)?:modal$/.test(selector) && isModal(this)) || matches.call(this, selector);
    },
  });
  for (const { prototype } of [Document, DocumentFragment]) {
    const { querySelectorAll } = prototype;
    define(prototype, {
      querySelectorAll(this: ParentNode, selector: string) {
        const found = querySelectorAll.call(this, selector);
        if (!selector.startsWith("dialog:modal")) return found;
        return [...[...querySelectorAll.call(this, "dialog")].filter(isModal), ...found];
      },
    });
  }
  const { elementFromPoint } = Document.prototype;
  define(Document.prototype, {
    /** Lightpanda lets the pointer through to what is inert, or behind a modal dialog. */
    elementFromPoint(this: Document, x: number, y: number) {
      const found = elementFromPoint.call(this, x, y);
      const dialogs = [...this.getElementsByTagName("dialog")].filter(isModal);
      if (!found || Element.prototype.closest.call(found, "[inert]")) return found && this.body;
      return dialogs.length === 0 || dialogs.some((dialog) => dialog.contains(found)) ? found : dialogs.at(-1);
    },
  });
}

function standInForInput(channel: string, ask: Ask): void {
  define(HTMLElement.prototype, {
    get isContentEditable() {
      return isEditable(this as unknown as Element);
    },
    // Every verb that enters text begins by giving the focus, so it is refused before any input.
    focus(this: Element) {
      if (isEditable(this)) throw new Lack(RICH_TEXT);
      ask("focus", this);
    },
    blur(this: Element) {
      ask("blur", this);
    },
    dispatchEvent(this: Element, { type }: Event) {
      if (type !== "input" && type !== "change") throw new Lack(RICH_TEXT);
      return ask(type, this);
    },
  });
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) {
    define(prototype, {
      select(this: Element) {
        ask("select", this);
      },
    });
  }
  define(Selection.prototype, {
    /** The page script uses it only to put the caret at the end of an email or number field, which has no range to set. */
    modify() {
      const field = document.activeElement;
      if (!(field instanceof HTMLInputElement) || !field.value) return;
      const { type } = field;
      field.type = "text";
      field.setSelectionRange(field.value.length, field.value.length);
      field.type = type;
    },
  });
  // Lightpanda takes any text for a colour, and makes black of those that it does not know.
  const { supports } = CSS;
  const isColour = (text: string): boolean =>
    ["#000000", "#ffffff"].some((before) => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
      pen.fillStyle = before;
      pen.fillStyle = text;
      return pen.fillStyle !== before;
    });
  define(CSS, { supports: (name: string, value: string) => (name === "color" ? isColour(value) : supports(name, value)) });
  performance.addEventListener(`${channel} download`, () => tabwireReport(JSON.stringify({ lacked: DOWNLOAD })));
  define(Document.prototype, {
    /** The page script uses it only to put back the text of a field that refused a new one. */
    execCommand(command: string, _: boolean, data: string) {
      const field = document.activeElement;
      if (command !== "insertText" || !(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false;
      field.value = data;
      return field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true, inputType: command, data }));
    },
  });
  for (const type of ["keydown", "click", "auxclick"]) {
    addEventListener(type, (event) => {
      const [target] = event.composedPath();
      const lacked = !event.defaultPrevented && target instanceof Element && leftUndone(event, target);
      if (lacked) tabwireReport(JSON.stringify({ lacked }));
    });
  }
}

interface PageScript {
  call(json: string): Promise<string>;
}

/** Puts the stand-ins in place, and then installs the page script among them. */
export function around(channel: string, install: () => PageScript): PageScript {
  const ask: Ask = (errand, relatedTarget) =>
    !performance.dispatchEvent(new MouseEvent(`${channel} ${errand}`, { relatedTarget, cancelable: true }));
  standInForLayout();
  standInForStyles();
  standInForCallbacks();
  standInForStates(ask);
  standInForInput(channel, ask);
  performance.addEventListener(`${channel} socket`, (event) => tabwireReport(`socket${(event as CustomEvent<string>).detail}`));
  const script = install();
  const refusal = (error: unknown): string => {
    if (!(error instanceof Lack)) throw error;
    const reply: Reply<never> = { obstacle: { kind: "UNSUPPORTED", transient: false, ...error.lacked } };
    return JSON.stringify(reply);
  };
  return { ...script, call: (json) => script.call(json).catch(refusal) };
}
