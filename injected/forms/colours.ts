// Colours, and the popups that pick one.
import type { PageAction } from "../act/action.js";
import type { Routine } from "../act/routine.js";
import { isInteractive } from "../aria/clickable.js";
import { styleOf } from "../dom/layout.js";
import { attr, closest, contains, is, within } from "../dom/nodes.js";
import { refOf } from "../refs/table.js";
import { pressEnter } from "./enter.js";
import { insertion, selectContent, sendTo, takeFocus } from "./focus.js";
import { isShown } from "./popup.js";
import { announceChange } from "./values.js";

/** As #rrggbb. Undefined for a text that is no opaque colour. */
export function colourOf(written: string): string | undefined {
  const text = /^([\da-f]{3}){1,2}$/i.test(written) ? `#${written}` : written;
  const pen = CSS.supports("color", text) && new OffscreenCanvas(1, 1).getContext("2d");
  if (!pen) return undefined;
  pen.fillStyle = text;
  return /^#/.test(pen.fillStyle) ? pen.fillStyle : undefined;
}

/** The elements in the root that are painted in the colour. */
export const paintedIn = (root: Element, colour: string): Element[] =>
  [root, ...within(root, "*")].filter((each) => isShown(each) && colourOf(styleOf(each).backgroundColor) === colour);

/** Enters the colour in the popup's field for a hex code, or clicks its swatch. False where it has neither. */
export async function* pickColour(action: PageAction, popup: Element, colour: string): Routine<boolean> {
  const inputs = within(popup, "input").filter((each) => is(each, "input") && !each.readOnly) as HTMLInputElement[];
  const field = inputs.find(
    (input) =>
      isShown(input) &&
      (input.type === "color" || /^#?[\da-f]{6}([\da-f]{2})?$/i.test(input.value) || /^#/.test(input.placeholder)),
  );
  if (field?.type === "color") {
    field.value = colour;
    announceChange(field);
  } else if (field) {
    takeFocus(field);
    selectContent(field);
    yield* sendTo(action, field, insertion(/^[\da-f]/i.test(field.value) ? colour.slice(1) : colour));
    if (isShown(field)) yield* pressEnter(action, field);
  } else {
    const named = within(popup, "[aria-label], [title]").filter(
      (each) => isShown(each) && colourOf(attr(each, "aria-label") ?? attr(each, "title") ?? "") === colour,
    );
    const [swatch] = [...named, ...paintedIn(popup, colour).filter((each) => each !== popup)];
    if (!swatch) return false;
    const button = closest(swatch, isInteractive);
    yield { click: { ref: refOf(button && button !== popup && contains(popup, button) ? button : swatch) } };
  }
  return true;
}
