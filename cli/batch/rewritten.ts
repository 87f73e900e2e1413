// Whether a key that is new may be a finished row's key, as a spreadsheet saved it again. The old key is kept only as a hash.
import { replaceNumbers } from "../../flows/proof/wording.js";

/** A spreadsheet keeps 15 digits, and writes zeros for the rest. */
const CUT_SHORT = /^-?\d{15}0+$/;
/** Most numbers were always so, but one may be left of "1,004" or of a date. A "?" may be a letter that the encoding lacks. */
const SELDOM_REWRITTEN = /^-?\d+$|[?\ufffd]/;
/** Letters that touch digits make an id, such as "A17", and so do letters before them that name no month, as in "INV-7". */
const hasOwnWords = (key: string): boolean =>
  /[\p{Ll}\p{Lu}]/u.test(replaceNumbers(key.replace(/\d+/g, " 1 ").replace(/[\p{P}\s]+/gu, " "), ""));

/** A spreadsheet rewrites only what it takes for a number, a date or a time, and what it writes is one of those too. */
export function mayBeRewritten(key: string, hasCellsOfGoneRow: boolean): boolean {
  if (CUT_SHORT.test(key)) return true;
  if (SELDOM_REWRITTEN.test(key)) return hasCellsOfGoneRow;
  return /\d/.test(key) && !hasOwnWords(key);
}
