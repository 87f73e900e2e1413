// Selects some of the text in a field or an editor.
import { proven, readBack, unproven } from "../act/proof.js";
import { notReady, subjectOf } from "../act/readiness.js";
import type { Routine } from "../act/routine.js";
import { scrollIntoView } from "../act/scrolling.js";
import type { Target } from "../act/target.js";
import { isPassword } from "../aria/password.js";
import { findText, matchesIn } from "../dom/find-text.js";
import { editorAround } from "../dom/layout.js";
import { cut, rootOf, squash } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import type { Conclusion } from "../wire.js";
import { copyAll, dispatchClipboard } from "./editor.js";
import { isTextControl, sendTo, takeFocus, takesText } from "./focus.js";

const MAX_PRESSES = 5000;
const REDRAW_MS = 200;

function occurrence<T>(element: Element, found: T[], text: string, nth: number | undefined): T {
  const one = found[nth ?? 0];
  const counted = `${subjectOf(element)} has the text ${JSON.stringify(cut(text, 100))} ${found.length} times`;
  if (one === undefined)
    throw new Obstacle("ELEMENT_NOT_FOUND", `${counted}${found.length > 0 ? `, so no nth ${nth}` : ""}.`, () => ({
      similarElements: [],
    }));
  if (found.length === 1 || nth !== undefined) return one;
  throw new Obstacle("AMBIGUOUS_TARGET", `${counted}.`, () => ({ candidates: [] })).withHint([
    { give: "nth" },
    " to say which, from 0.",
  ]);
}

/** An editor that draws its own text keeps its own selection too, which only the keys can move. */
async function* selectByKeys(target: Target, text: string, nth: number | undefined): Routine {
  const { element, action } = target;
  const whole = yield* copyAll(target, true);
  yield { press: ["ArrowLeft"], partial: true };
  if (whole === undefined) throw notReady("NOT_EDITABLE", element, "cannot take this", "it does not give its text");
  const { index, 0: found } = occurrence(element, matchesIn(whole, text), text, nth);
  const presses = (key: string, part: string): string[] => [...new Intl.Segmenter().segment(part)].map(() => key);
  if (index + found.length > MAX_PRESSES)
    throw notReady("NOT_EDITABLE", element, "cannot take this", `the text is past its first ${MAX_PRESSES} characters`);
  yield* sendTo(action, element, {
    press: [...presses("ArrowRight", whole.slice(0, index)), ...presses("Shift+ArrowRight", found)],
  });
}

function selectedIn(element: Element): string | undefined {
  if (editorAround(element)) return dispatchClipboard(element, "copy")?.getData("text/plain");
  if (isTextControl(element) && element.selectionStart !== null)
    return element.value.slice(element.selectionStart, element.selectionEnd ?? 0);
  // In Chromium a shadow root has a selection of its own.
  return String((rootOf(element) as Document).getSelection?.() ?? "");
}

export async function* selectText(target: Target, text: string, nth?: number): Routine<Conclusion<{ selected?: string }>> {
  const { element, action } = target;
  // Whether a text is found would give a password away, a letter at a time.
  if (isPassword(element)) throw notReady("NOT_EDITABLE", element, "cannot take this", "it holds a password");
  if (takesText(element)) takeFocus(element);
  // An editor that gets the focus puts its own selection back a moment later.
  await action.frames(2);
  if (editorAround(element)) yield* selectByKeys(target, text, nth);
  else {
    if (isTextControl(element)) {
      if (element.selectionStart === null)
        throw notReady("NOT_EDITABLE", element, "cannot take this", "a field of its type has no selection to set");
      const { index, 0: found } = occurrence(element, matchesIn(element.value, text), text, nth);
      element.setSelectionRange(index, index + found.length);
    } else {
      const { startContainer, startOffset, endContainer, endOffset } = occurrence(element, findText(element, text), text, nth);
      scrollIntoView(startContainer.parentElement ?? element, "nearest");
      getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
    }
    await action.frames(1);
    // A toolbar for the selection often waits for the key or the button that made it to be let go.
    yield { press: ["Shift"] };
  }
  await action.frames(1);
  return readBack(action, REDRAW_MS, () => {
    const selected = selectedIn(target.element);
    if (selected === undefined) return unproven({});
    // The browser gives the text as it is drawn, which may be in capitals.
    if (squash(selected).toLowerCase() === squash(text).toLowerCase()) return proven({ selected });
    return new Obstacle("INVALID_VALUE", `${subjectOf(element)} did not keep the selection.`, () => ({
      actual: cut(selected, 200),
    })).withHint("Click it, and try again.");
  });
}
