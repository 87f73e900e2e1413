import { attr, closest, is, tagOf } from "../dom/nodes.js";

const ACTIVATED_TAGS = /^(a|area|input|label|select|option|summary|audio|video|object|embed)$/;

function isActivated(element: Element): boolean {
  if (!is(element, "button")) return ACTIVATED_TAGS.test(tagOf(element));
  return (
    (!!element.form && element.type !== "button") || (attr(element, "popovertarget") ?? attr(element, "commandfor")) !== null
  );
}

/**
 * Whether the browser itself may act on a click there, after the page's listeners: follow a link, send a form, and so on.
 * A custom element may hold a link in a closed shadow root.
 */
export const mayHaveDefaultAction = (clicked: Element): boolean =>
  tagOf(clicked).includes("-") || !!closest(clicked, isActivated);
