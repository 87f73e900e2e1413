// The CSV that we write. A spreadsheet runs a cell that starts like a formula, so such a cell gets a leading apostrophe.
import { stringify } from "csv-stringify/sync";

/** A spreadsheet knows UTF-8 by it. */
export const BYTE_ORDER_MARK = "\ufeff";

/** Apostrophes of its own before that get one more, so that reading can always take one off. */
const LIKE_FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^-\p{Sc}?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?(?:\s?[%\p{Sc}])?$/u;

const isGuarded = (text: string): boolean => LIKE_FORMULA.test(text) && !NEGATIVE_NUMBER.test(text);

/** A cell as it was before `csvLines` wrote it. */
export const unguarded = (cell: string): string => (cell.startsWith("'") && isGuarded(cell.slice(1)) ? cell.slice(1) : cell);

/** Where a spreadsheet splits at semicolons or tabs, what follows one outside quotes would be a cell of its own. */
export const csvLines = (rows: string[][]): string =>
  stringify(
    rows.map((cells) => cells.map((cell) => (isGuarded(cell) ? `'${cell}` : cell))),
    { quoted_match: /[;\t\r|]|^\s|\s$/ },
  );
