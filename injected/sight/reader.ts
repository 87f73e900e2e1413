// Reads the page's text as a person sees it. Snapshots, Markdown, tables, `find` and `wait` all read through here.
import { generatedText, mayGenerateText } from "../aria/generated.js";
import { nameOf } from "../aria/names.js";
import { isWidget, roleOf } from "../aria/roles.js";
import { styleOf } from "../dom/layout.js";
import {
  attr,
  attributeNamesOf,
  firstChildOf,
  fold,
  hasAttrs,
  inherited,
  is,
  parentOf,
  squash,
  tagOf,
  textContentOf,
} from "../dom/nodes.js";
import { always, probe, styleProbe } from "../dom/probes.js";
import { isInline, type Visitor, walk } from "../dom/walk.js";
import type { SightOptions } from "../wire.js";
import { colourOf } from "./colour.js";
import { raisedMark } from "./raised.js";
import { hasInk, isSetApart, type Sight, sightOf, sightOfText } from "./sight.js";

export interface TextVisitor<State> extends Omit<Visitor<State>, "text"> {
  /** White space comes as seen. Text that CSS draws has no node. */
  text(text: string, state: State, sight: Sight, node?: Text): void;
  /** The name of a picture or an icon that a person sees, unless the words beside it say the same. */
  icon?(name: string, state: State, element: Element): void;
  /** Struck text comes between `~~`, so that an old price cannot pass for the new one. */
  marksStruck?: boolean;
}

/** A tooltip often waits in a pseudo-element, faded out or shrunk to nothing. */
function isDrawn(style: CSSStyleDeclaration): boolean {
  const isShrunk = Number.parseFloat(style.fontSize) < 2 || style.transform.startsWith("matrix(0, 0, 0,");
  const isShut = style.overflow !== "visible" && [style.width, style.height].some((side) => Number.parseFloat(side) <= 1);
  return style.opacity !== "0" && colourOf(style.color)[3] > 0 && !isShrunk && !isShut;
}

const [drawnBefore, drawnAfter] = ["::before", "::after"].map((pseudo) =>
  styleProbe((_, element) => {
    const style = getComputedStyle(element, pseudo);
    const text = generatedText(style);
    if (!hasInk(text) || !isDrawn(style)) return "";
    return style.display === "inline" ? text : ` ${text} `;
  }),
) as [(element: Element) => string, (element: Element) => string];

/** The line is drawn through all that is within the element, though the style is not inherited. */
const isUnderStroke = inherited(false, (element, above: boolean): boolean => {
  const mayBeStyled =
    /^(del|s|strike)$/.test(tagOf(element)) || attributeNamesOf(element).some((name) => /^(class|style|data-)/.test(name));
  return above || (mayBeStyled && styleOf(element).textDecorationLine.includes("line-through"));
});
const isStruck = styleProbe((_, holder) => isUnderStroke(holder), always);

const MAX_BESIDE_ICON = 200;

/** Whether `text` has `part` in it as whole words, in any case. "Unpaid" does not have "paid". */
export function hasWords(text: string, part: string): boolean {
  const spaced = (each: string): string => ` ${squash(fold(each).replace(/[^\p{L}\p{N}]/gu, " $& "))} `;
  return text === part || spaced(text).includes(spaced(part));
}

export const iconName = probe((_, element) => {
  const name = nameOf(element);
  if (!name || sightOf(element) !== "seen") return "";
  const parent = parentOf(element);
  const isSaid = parent && textContentOf(parent).length < MAX_BESIDE_ICON && hasWords(seenText(parent), name);
  return isSaid ? "" : name;
}, Boolean);

function mayBeIcon(element: Element): boolean {
  if (roleOf(element) === "img") return true;
  const isNamed = hasAttrs(element) && (attr(element, "title") ?? attr(element, "aria-label")) !== null;
  return (
    isNamed && !isWidget(element) && (firstChildOf(element) === null || (isInline(element) && !hasInk(textContentOf(element))))
  );
}

/** Within a frame that no person can see, nothing is seen. */
export const sightWithin = (sight: Sight, { inUnseenFrame }: SightOptions): Sight => (inUnseenFrame ? "unseen" : sight);

/** Whether a read with these options gives text of that sight. */
export const keepsFor =
  (options: SightOptions) =>
  (sight: Sight): boolean =>
    options.unseen || sightWithin(sight, options) !== "unseen";

/** Visits what is rendered, in reading order, and leaves out unseen text unless the options ask for it. */
export function readText<State>(root: Element, initial: State, visitor: TextVisitor<State>, options: SightOptions = {}): void {
  /** The last text, while the next may run on from it. */
  let last = "";
  let lastNode: Text | undefined;
  let wasRaised = false;
  const keeps = keepsFor(options);
  const say = (text: string, state: State, sight: Sight, node?: Text): void => {
    if (!keeps(sight)) return;
    visitor.text(text, state, sightWithin(sight, options), node);
    if (sight === "unseen") return;
    last = text;
    lastNode = node;
  };
  // What is out of the flow, such as a hidden decimal point, does not part the digits round it.
  const breaksRun = (element: Element): boolean =>
    !isInline(element) && !(/\d$/.test(last) && styleOf(element).position === "absolute");
  const sayDrawn = (text: string, element: Element, state: State): void => {
    if (text) say(text, state, sightOf(element));
  };
  walk(root, initial, {
    entersCollapsed: options.unseen,
    enter(element, parent, visible, above) {
      const state = visitor.enter(element, parent, visible, above);
      if (breaksRun(element) || is(element, "br")) last = "";
      if (state === undefined) return undefined;
      if (visitor.icon && visible && !options.inUnseenFrame && mayBeIcon(element) && iconName(element))
        visitor.icon(iconName(element), state, element);
      if (mayGenerateText(element)) sayDrawn(drawnBefore(element), element, state);
      return state;
    },
    text(node, state, holder) {
      const { data } = node;
      if (hasInk(data)) {
        // A footnote's raised 1, and the 5 after it, are not 15.
        const mark =
          raisedMark(last, holder, data) || ((wasRaised && /^\d/.test(data)) || (last && isSetApart(lastNode, node)) ? " " : "");
        const text = visitor.marksStruck && isStruck(holder) ? data.replace(/\S(.*\S)?/gs, " ~~$&~~ ") : data;
        say(mark + text, state, sightOfText(node, holder), node);
        wasRaised = mark.trim() !== "";
      } else {
        visitor.text(data, state, "seen", node);
        last = "";
      }
    },
    leave(element, state, parent) {
      if (mayGenerateText(element)) sayDrawn(drawnAfter(element), element, state);
      if (breaksRun(element)) last = "";
      visitor.leave?.(element, state, parent);
    },
  });
}

type Piece = { text: string; sight: Sight };

/** All of the element's text, seen or not, with a space round each block. */
export function piecesOf(root: Element): Piece[] {
  const pieces: Piece[] = [];
  const boundary = (element: Element): true => {
    if (!isInline(element) || is(element, "br")) pieces.push({ text: " ", sight: "seen" });
    return true;
  };
  readText(
    root,
    true,
    { enter: boundary, leave: boundary, text: (text, _, sight) => pieces.push({ text, sight }) },
    { unseen: true },
  );
  return pieces;
}

export const joined = (pieces: Piece[], keeps: (sight: Sight) => boolean): string =>
  squash(pieces.map(({ text, sight }) => (keeps(sight) || !hasInk(text) ? text : "")).join(""));

/** The element's text as one line. By default it is only what a person sees. */
export const seenText = (root: Element, keeps: (sight: Sight) => boolean = (sight) => sight === "seen"): string =>
  joined(piecesOf(root), keeps);
