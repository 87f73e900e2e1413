import { define } from "./define.js";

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

export function standInForStyles(): void {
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
