// Whether a person can see anything of a whole element, such as a control, whose text may be unseen beside an icon that is not.
import { FIELD_ROLES, roleOf } from "../aria/roles.js";
import { surfaceOf } from "../dom/layout.js";
import { parentOf, textContentOf, within } from "../dom/nodes.js";
import { always, probe } from "../dom/probes.js";
import { distance } from "./colour.js";
import { seenText } from "./reader.js";
import { hasInk, sightOf } from "./sight.js";
import { surroundingsOf, WHITE } from "./surroundings.js";

const drawsMoreThanText = probe((style, element) => {
  const [own, behind] = [element, parentOf(element) ?? element].map((each) => surroundingsOf(each).background);
  return (
    style.backgroundImage !== "none" ||
    style.borderTopWidth !== "0px" ||
    distance(own ?? WHITE, behind ?? WHITE) > 0 ||
    ["::before", "::after"].some((pseudo) => getComputedStyle(element, pseudo).content !== "none") ||
    within(element, "*").some((part) => !hasInk(textContentOf(part)) || part instanceof SVGElement)
  );
}, always);

/** A field that is itself transparent, or shrunk to a caret, stands in the box that is drawn for it. */
const isInDrawnBox = probe((style, field) => {
  const parent = parentOf(field);
  const hasBox = !!parent && parent !== document.body && sightOf(parent) === "seen";
  return (
    hasBox &&
    ((surroundingsOf(field).fader === field && style.position === "absolute") || /^(combobox|slider)$/.test(roleOf(field)))
  );
});

export function isUnseen(element: Element): boolean {
  if (FIELD_ROLES.has(roleOf(element))) return sightOf(surfaceOf(element)) !== "seen" && !isInDrawnBox(element);
  if (!hasInk(textContentOf(element))) return sightOf(element) !== "seen";
  return seenText(element) === "" && (sightOf(element) !== "seen" || !drawsMoreThanText(element));
}
