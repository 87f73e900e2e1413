// The two rules for a change to the whole page.
import { isRow } from "../fingerprint.js";
import { keepsStrongId, type Rule } from "./change.js";

/** A new address alone does not mean another record. Text that changed together with it does. */
export const newRouteProvesNothing: Rule = ({ kind, record }, { now }) =>
  kind === "route" || (record?.kind === "landmark" && now.keptTextWithRoute(record));

/** In another language every text differs, so the element's own id is all there is to go by. */
export const translation: Rule = (_, evidence) =>
  evidence.was.language !== evidence.now.language && keepsStrongId(evidence) && !evidence.was.records.some(isRow);
