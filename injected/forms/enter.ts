import type { PageAction } from "../act/action.js";
import type { Routine } from "../act/routine.js";
import { sendTo } from "./focus.js";

/** Enter, for the field alone. The browser sends the field's form on `keypress`, so that is cancelled. */
export async function* pressEnter(action: PageAction, field: Element, partial?: boolean): Routine {
  const stop = new AbortController();
  addEventListener("keypress", (event) => event.preventDefault(), { signal: AbortSignal.any([stop.signal, action.signal]) });
  yield* sendTo(action, field, { press: ["Enter"], partial });
  stop.abort();
}
