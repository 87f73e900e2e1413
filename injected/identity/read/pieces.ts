// Reads what a part of the page says about itself, as a list of pieces of text.
import { isEditingHost, roleOf } from "../../aria/roles.js";
import { editorHolding } from "../../dom/editor-text.js";
import { area, displayOf, rectOf } from "../../dom/layout.js";
import {
  attr,
  attributeNamesOf,
  childrenOf,
  cut,
  firstChildOf,
  hasAttrs,
  is,
  isElement,
  isText,
  matches,
  referencedBy,
  renderedChildren,
  squash,
  tagOf,
  textContentOf,
  within,
} from "../../dom/nodes.js";
import { passMap, perPass } from "../../dom/pass.js";
import { hasLetters, type Piece } from "../fingerprint.js";
import { holdsValue, valueBeforeEditing } from "../history/edits.js";

const MAX_PIECE = 300;
const MAX_DEPTH = 60;

/** A row is read with its hidden text, so that what shows on hover is no change. A pane is read without. */
const MODES = {
  row: { maxPieces: 60, maxVisits: 600 },
  pane: { maxPieces: 150, maxVisits: 2500 },
  /** Enough to tell whether a box is small. */
  box: { maxPieces: 13, maxVisits: 150 },
  /** A calendar's heading, which is often a button or a live region. */
  opening: { maxPieces: 8, maxVisits: 80 },
  landmark: { maxPieces: 40, maxVisits: 400 },
};
type Mode = keyof typeof MODES;

const FEEDBACK_ROLES = /^(alert|status|timer|tooltip|log|marquee|progressbar)$/;
/** These hold records or commands of their own. */
const SELF_CONTAINED_ROLES = /^(grid|treegrid|listbox|menu|menubar|tree|tablist|tabpanel|navigation|toolbar|dialog|alertdialog)$/;
const CONTROL_ROLES = /^(button|menuitem|menuitemcheckbox|menuitemradio|tab|switch|checkbox|radio|slider)$/;
const CONTROLS = "a[href], button, input, select, textarea, [role=button], [role=checkbox]";

const holders = passMap<Piece, Element>();

/** The element that a piece was read from, in this pass. */
export const holderOf = (piece: Piece): Element | undefined => holders().get(piece);

/** The pieces that follow another with no space or line break between them in the markup. */
const forerunners = passMap<Piece, Piece>();

export const runsOn = (left: Piece, right: Piece): boolean => forerunners().get(right) === left;

export const isHeading = (element: Element): boolean =>
  /^(h[1-6]|legend)$/.test(tagOf(element)) || attr(element, "role") === "heading";
export const isRowByRole = (element: Element): boolean =>
  /^(row|listitem|article|treeitem)$/.test(roleOf(element)) || /^(tr|li)$/.test(tagOf(element));

export function pieceOf(raw: string, kind: Piece["kind"], holder: Element, belowField?: true): Piece[] {
  const text = squash(raw);
  if (!text) return [];
  const piece = { text: cut(text, MAX_PIECE), kind, belowField };
  holders().set(piece, holder);
  return [piece];
}

/** Attributes such as data-id, by which an application itself tells its records apart. */
export function keysOf(element: Element): Piece[] {
  const names = attributeNamesOf(element).filter((name) => /-(id|key|uuid)$/.test(name) && name !== "data-test-id");
  return names.length === 0 ? [] : names.flatMap((name) => pieceOf(attr(element, name) ?? "", "key", element));
}

const messagesIn = perPass((root: Element): Element[] =>
  // The browser finds a lone attribute several times faster than it matches a list of selectors.
  [...within(root, "[aria-describedby]"), ...within(root, "[aria-errormessage]")]
    .filter((element) => matches(element, "input, select, textarea, [role=textbox], [role=combobox]"))
    .flatMap((field) => [...referencedBy(field, "aria-describedby"), ...referencedBy(field, "aria-errormessage")]),
);

const isFeedback = (element: Element, root: Element): boolean =>
  FEEDBACK_ROLES.test(roleOf(element)) ||
  /^(polite|assertive)$/.test(attr(element, "aria-live") ?? "") ||
  (attr(element, "id") !== null && messagesIn(root).includes(element));

/** Feedback that may say what a button will act on: a form's output, or a warning in a dialog. */
const isSubject = (element: Element, root: Element): boolean =>
  (is(element, "output") || (roleOf(element) === "alert" && roleOf(root).endsWith("dialog"))) && element.checkVisibility();

/** A custom dropdown's text is its choice, which is a value like any field's. */
const showsChoice = (element: Element): boolean =>
  hasAttrs(element) && (/^(combobox|textbox)$/.test(attr(element, "role") ?? "") || attr(element, "aria-haspopup") === "listbox");

/** A button that holds nothing but its label. */
const isPlainButton = (element: Element): boolean =>
  is(element, "button") &&
  element.childElementCount === 0 &&
  !attributeNamesOf(element).some((name) => name === "role" || name === "datetime" || name === "contenteditable");

/** Where a box with a key holds nothing but a code editor, the lines are its value, which is typed in and coloured anew. */
function isOwnEditorsLines(element: Element, root: Element): boolean {
  if (attr(element, "aria-hidden") !== "true" || keysOf(root).length === 0 || isRowByRole(root)) return false;
  const editor = childrenOf(element).length > 0 && editorHolding(element);
  return !!editor && area(rectOf(root)) <= area(rectOf(editor)) * 1.05;
}

function read(root: Element, mode: Mode): Piece[] {
  const { maxPieces, maxVisits } = MODES[mode];
  const pieces = [...keysOf(root)];
  const keepsControls = mode === "row" || mode === "opening";
  let visits = 0;
  let isNamed = false;
  let belowField: true | undefined;
  let unfinished: Piece | undefined;
  const add = (raw: string, kind: Piece["kind"], holder: Element): void => {
    // An editor's text is being worked on, while a short field of a pane may hold the name of its record.
    const keepsValue =
      mode === "row" || mode === "landmark" || (mode !== "opening" && !is(holder, "textarea") && !isEditingHost(holder));
    const isDropped = kind === "control" ? !keepsControls : kind === "value" && !keepsValue;
    if (kind === "value" && mode === "pane" && holdsValue(holder)) belowField = true;
    if (!raw || isDropped || pieces.length >= maxPieces) return;
    const [piece] = pieceOf(raw, kind, holder, belowField);
    if (piece) pieces.push(piece);
    if (kind !== "key" && kind !== "address") {
      if (piece && unfinished && /^\S/.test(raw)) forerunners().set(piece, unfinished);
      unfinished = /\S/.test(raw.slice(-1)) ? piece : undefined;
    }
    isNamed ||= (kind === "text" || kind === "heading") && hasLetters(raw);
  };
  const isPassedOver = (element: Element): boolean => {
    if (/^(script|style|svg|template|noscript)$/.test(tagOf(element))) return true;
    if (mode === "opening") return isRowByRole(element);
    if (isFeedback(element, root) || isOwnEditorsLines(element, root)) return true;
    if (mode === "row") return isNamed && (isRowByRole(element) || SELF_CONTAINED_ROLES.test(roleOf(element)));
    if (SELF_CONTAINED_ROLES.test(roleOf(element)) || attr(element, "aria-hidden") === "true" || displayOf(element) === "none")
      return true;
    return isRowByRole(element) && !!Element.prototype.querySelector.call(element, CONTROLS);
  };
  const enter = (element: Element, kind: Piece["kind"], depth: number): void => {
    if (is(element, "input") && element.type === "hidden") {
      if (/(^|[_[.-]|[a-z](?=I))(id|key|uuid)\]?$/i.test(element.name)) add(element.value, "key", element);
    } else if (mode !== "row" && isSubject(element, root)) add(textContentOf(element).slice(0, MAX_PIECE * 2), "value", element);
    else if (isPassedOver(element)) return;
    else if (holdsValue(element)) add(valueBeforeEditing(element).slice(0, MAX_PIECE * 2), "value", element);
    else if (is(element, "img"))
      add(
        element.alt || (mode === "row" ? (attr(element, "src") ?? "").slice(-MAX_PIECE) : ""),
        element.alt ? kind : "control",
        element,
      );
    // "3 minutes ago" changes by itself, and the time that it stands for does not.
    else if (attr(element, "datetime")) add(attr(element, "datetime") ?? "", kind, element);
    else if (!showsChoice(element) && depth < MAX_DEPTH) {
      const inner =
        kind !== "text" ? kind : isHeading(element) ? "heading" : CONTROL_ROLES.test(roleOf(element)) ? "control" : kind;
      visit(element, inner, depth + 1);
      // Rows may differ only in where their links lead.
      if (mode === "row" && is(element, "a")) add(attr(element, "href") ?? "", "address", element);
    }
  };
  const visit = (element: Element, kind: Piece["kind"], depth: number): void => {
    let run = "";
    for (const child of renderedChildren(element)) {
      if (pieces.length >= maxPieces || visits > maxVisits) break;
      if (isText(child)) run += child.data;
      if (!isElement(child)) continue;
      add(run, kind, element);
      run = "";
      visits++;
      // A pane drops its buttons' labels, and is read twice for each action in it, so skipping them early saves time.
      if (keepsControls || kind === "heading" || !isPlainButton(child)) enter(child, kind, depth);
      // What has no text of its own, such as a line break, an icon or a field, stands between words.
      if (!firstChildOf(child) || is(child, "button") || tagOf(child) === "svg") unfinished = undefined;
    }
    add(run, kind, element);
  };
  if (!showsChoice(root)) visit(root, "text", 0);
  return pieces;
}

const readers = Object.fromEntries(
  Object.keys(MODES).map((mode) => [mode, perPass((root: Element) => read(root, mode as Mode))]),
);

export const piecesOf = (root: Element, mode: Mode): Piece[] => (readers[mode] as (root: Element) => Piece[])(root);
