// Tells cheaply whether a snapshot would still read as it did. A change that this misses is not lost: an action's own
// snapshot is always taken, so it would only be listed among that action's changes.

import { domVersion } from "../changes/mutations.js";
import { focusedElement } from "../dom/nodes.js";
import { allRoots, seemedFlat } from "../dom/query.js";
import { ruleCount, sheetsOf } from "../styles/sheets.js";

const ids = new WeakMap<object, number>();
let lastId = 0;

function idOf(element: Element | undefined): number {
  if (element && !ids.has(element)) ids.set(element, ++lastId);
  return (element && ids.get(element)) ?? 0;
}

function hovered(): Element | undefined {
  let element: Element | undefined;
  for (
    let inner = document.querySelector(":root:hover");
    inner;
    inner = Element.prototype.querySelector.call(inner, ":scope > :hover")
  )
    element = inner;
  return element;
}

const stateOf = (field: HTMLInputElement & HTMLSelectElement): unknown[] =>
  field.selectedOptions
    ? [...field.selectedOptions].map((option) => option.index)
    : [field.value, field.checked, field.indeterminate];

/** What can change with no mutation, as one number. */
function digest(): number {
  const roots = seemedFlat() ? [document] : allRoots();
  const fieldsIn = (root: Document | ShadowRoot): Element[] =>
    root === document
      ? ["input", "textarea", "select"].flatMap((tag) => [...document.getElementsByTagName(tag)])
      : [...root.querySelectorAll("input, textarea, select")];
  const text = JSON.stringify([
    [innerWidth, innerHeight, location.href, document.documentElement?.scrollHeight, document.getAnimations().length],
    [idOf(focusedElement()), idOf(hovered()), roots.length],
    roots.map((root) => sheetsOf(root).map(ruleCount)),
    roots.map((root) => fieldsIn(root).map((field) => stateOf(field as HTMLInputElement & HTMLSelectElement))),
  ]);
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

export const stamp = (): string => `${domVersion()}:${digest()}`;
