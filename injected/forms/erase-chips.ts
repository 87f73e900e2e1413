// Chips that have no button go with Backspace in the empty search field, the last one first.
import type { PageAction } from "../act/action.js";
import type { Routine } from "../act/routine.js";
import { contains } from "../dom/nodes.js";
import type { Chosen } from "./chosen.js";
import type { Dropdown } from "./dropdown.js";
import { sendTo, takeFocus } from "./focus.js";

const MAX_PRESSES = 200;
const ANSWER_MS = 150;
/** In some fields the first press only marks the chip. */
const MAX_IDLE_PRESSES = 2;

/** Presses until no unwanted chip is left, or the key does nothing. Returns whether any chip went. */
export async function* eraseChips(action: PageAction, box: Dropdown, chosen: Chosen): Routine<boolean> {
  // Listed first: they are known by their likeness to a wanted chip, which may be the first to go.
  const others = [...chosen.otherChips.filter(({ remover }) => !remover).map(({ text }) => text), ...chosen.doubtfulTexts];
  const hasOthers = (): boolean => others.some((text) => box.display.texts.includes(text));
  let hasErased = false;
  for (let presses = 0, idle = 0; presses < MAX_PRESSES && idle < MAX_IDLE_PRESSES && hasOthers(); presses++) {
    const field = box.searchField;
    if (field?.value !== "" || !contains(box.control, field)) break;
    const before = chosen.state;
    takeFocus(field);
    yield* sendTo(action, field, { press: ["Backspace"] });
    const hasGone = await action.until(ANSWER_MS, () => chosen.state !== before);
    idle = hasGone ? 0 : idle + 1;
    hasErased ||= hasGone;
  }
  return hasErased;
}
