import type { Compound } from "../../rpc/shapes.js";
import { isPassword } from "../aria/password.js";
import { fieldValue } from "../aria/values.js";
import { compoundOf } from "../compound.js";
import { isVisible } from "../dom/layout.js";
import {
  attributesOf,
  concealedEditors,
  cut,
  is,
  isConcealed,
  isElement,
  isText,
  renderedChildren,
  squash,
  tagOf,
  textContentOf,
  within,
} from "../dom/nodes.js";
import { visibleText } from "../dom/walk.js";
import { Obstacle } from "../obstacle.js";
import { resolve } from "../refs/target.js";
import type { PageApi } from "../wire.js";

interface TreeNode {
  tag: string;
  attrs: Record<string, string>;
  text?: string;
  compound?: Compound;
  children: TreeNode[];
  truncated?: true;
}

/** Frameworks copy a field's value into its `value` attribute, passwords included. */
function safeAttributes(element: Element, maxLength: number = Number.POSITIVE_INFINITY): Record<string, string> {
  const attributes = [...attributesOf(element)].filter(({ name }) => name !== "value" || !isPassword(element));
  return Object.fromEntries(attributes.map(({ name, value }) => [name, cut(value, maxLength)]));
}

function safeHtml(element: Element): string {
  const allIn = (root: Element): Element[] => [root, ...within(root, "*")];
  const secret = allIn(element).map((each) => isPassword(each) || isConcealed(each));
  let source = element;
  if (secret.includes(true)) {
    // A copy in a document with no window loads nothing and runs nothing.
    source = document.implementation.createHTMLDocument().importNode(element, true);
    for (const field of allIn(source).filter((_, index) => secret[index])) {
      field.removeAttribute("value");
      field.replaceChildren();
    }
  }
  return Reflect.get(Element.prototype, "outerHTML", source) as string;
}

function treeOf(element: Element, depth: number, budget: { nodes: number }): TreeNode {
  budget.nodes--;
  const compound = compoundOf(element);
  const nodes = compound || /^(script|style)$/.test(tagOf(element)) ? [] : renderedChildren(element);
  const text = cut(
    squash(
      nodes
        .filter(isText)
        .map((node) => node.data)
        .join(" "),
    ),
    1000,
  );
  const tree: TreeNode = {
    tag: tagOf(element),
    attrs: safeAttributes(element, 500),
    text: text || undefined,
    compound,
    children: [],
  };
  for (const child of nodes.filter(isElement)) {
    if (depth === 0 || budget.nodes <= 0) return { ...tree, truncated: true };
    tree.children.push(treeOf(child, depth - 1, budget));
  }
  return tree;
}

function readValue(element: Element): unknown {
  if (isPassword(element)) {
    throw new Obstacle("FORBIDDEN", "A password field's value never leaves the page.").withHint(
      "A snapshot shows whether it is filled.",
    );
  }
  if (is(element, "select")) return element.multiple ? [...element.selectedOptions].map((option) => option.value) : element.value;
  return fieldValue(element) ?? (is(element, "input") || is(element, "option") ? element.value : null);
}

function readText(element: Element): unknown {
  if (is(element, "textarea")) return readValue(element);
  const holdsSecret = [...concealedEditors].some((editor) => element.contains(editor) || editor.contains(element));
  return isVisible(element) || holdsSecret ? visibleText(element) : squash(textContentOf(element));
}

export const get: PageApi["get"] = (target, what, { maxDepth, maxNodes }) => {
  const { element, match } = resolve(target);
  const readers: Record<string, () => unknown> = {
    text: () => readText(element),
    value: () => readValue(element),
    html: () => safeHtml(element),
    attributes: () => safeAttributes(element),
    tree: () => treeOf(element, maxDepth, { nodes: maxNodes }),
  };
  return { value: readers[what]?.(), match };
};
