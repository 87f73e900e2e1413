// Rows that a person adds to a table for other people: a total, units, a note. Run as data, a total would pay everything twice.
import { fold, isFilled, type Table, type TableRecord } from "./table.js";

const TOTAL =
  /^(((grand|sub)[ -]?)?tot(al|als|ale|aal|alt|aux)|sum|summ?[ae]|gesamt(summe)?|zwischensumme|razem|yhteensä|итого|всего|合计|总计|合計|합계)( ?\(.*\))? ?:?$/;
const AMOUNT = /^[-−(]?\p{Sc}? ?[-−]?\d[\d.,' \u00a0\u202f]*(?: ?[%\p{Sc}])?\)?$/u;
const BRACKETED = /^[([].*[)\]]$/;

/** "1,234.50" and "1.234,50" are the same. "1.234" may be either of two, and it is enough that all of a column is read alike. */
function amountOf(cell = ""): number | undefined {
  const text = cell.trim();
  if (!AMOUNT.test(text)) return undefined;
  const [, whole = "", part = ""] = /^(.*?)(?:[.,](\d{1,2}|\d{4,}))?$/.exec(text.replace(/[^\d.,]/g, "")) ?? [];
  return (/[-−(]/.test(text) ? -1 : 1) * Number(`${whole.replace(/\D/g, "")}.${part}0`);
}

function isUnit(text: string): boolean {
  if (BRACKETED.test(text) || /^[%°\p{Sc}]/u.test(text) || Intl.supportedValuesOf("currency").includes(text)) return true;
  const symbolOf = (unit: string): string => new Intl.NumberFormat("en", { style: "unit", unit }).format(2).replace(/^2\s*/, "");
  return Intl.supportedValuesOf("unit").some((unit) => symbolOf(unit) === text);
}

/** Right under the header: words in the columns of numbers, and either a unit among them or nothing in the other columns. */
function isUnitsRow({ cells }: TableRecord, rest: TableRecord[], columns: number[]): boolean {
  const isNumeric = (column: number): boolean => {
    const filled = rest.map((record) => record.cells[column]).filter(isFilled);
    return filled.length > 0 && filled.every((cell) => amountOf(cell) !== undefined);
  };
  const textsIn = (some: number[]): string[] => some.map((column) => cells[column]?.trim() ?? "").filter(Boolean);
  const numeric = columns.filter(isNumeric);
  const [units, others] = [textsIn(numeric), textsIn(columns.filter((column) => !numeric.includes(column)))];
  if (rest.length > 0 && [...units, ...others].every((text) => BRACKETED.test(text))) return true;
  if (units.length === 0 || units.some((text) => amountOf(text) !== undefined)) return false;
  return units.some(isUnit) || (numeric.length < columns.length && others.every((text) => text === "-"));
}

/** The first such row, and what it looks like. */
export function findOddRow({ header, records }: Table): { number: number; looksLike: string } | undefined {
  const columns = header.cells.flatMap((name, column) => (name ? column : []));
  const [first, ...rest] = records as [TableRecord, ...TableRecord[]];
  if (isUnitsRow(first, rest, columns)) return { number: first.number, looksLike: "a row of units" };
  const sums = columns.map(() => 0);
  /** The columns of text that every row so far has filled. */
  let named = columns;
  for (const [index, { number, cells }] of records.entries()) {
    const isLast = index === records.length - 1;
    const amounts = columns.map((column) => amountOf(cells[column]));
    const addsUp = amounts.some((amount, at) => !!amount && Math.abs(amount - (sums[at] as number)) < 0.006);
    const isNameless = index > 0 && named.length > 0 && named.every((column) => !isFilled(cells[column]));
    const hasGaps = index > 0 && named.some((column) => !isFilled(cells[column]));
    const isLabelled = index > 0 && TOTAL.test(fold(cells.find(isFilled) ?? ""));
    const isTotal = isLabelled ? isLast || addsUp || hasGaps : addsUp && (isNameless || (isLast && hasGaps && index > 2));
    if (isTotal || (isNameless && cells.some((cell) => cell.startsWith("=")))) return { number, looksLike: "a total" };
    if (columns.every((column) => fold(cells[column] ?? "") === fold(header.cells[column] ?? "")))
      return { number, looksLike: "the header again" };
    const isApart = index > 0 && number > (records[index - 1]?.number ?? 0) + 1;
    if (columns.length > 1 && cells.filter(isFilled).length === 1 && (isApart || /^#\s/.test(cells[0] ?? "")))
      return { number, looksLike: "a note" };
    for (const [at, amount] of amounts.entries()) sums[at] = (sums[at] as number) + (amount ?? 0);
    named = named.filter((column) => isFilled(cells[column]) && amountOf(cells[column]) === undefined);
  }
  return undefined;
}
