import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readRows } from "../../cli/batch/rows.ts";
import { saveCsv } from "../../cli/files.ts";
import { scratchFolder } from "../support/scratch.js";

vi.spyOn(console, "error").mockImplementation(() => {});

const FLOW = { file: "pay.json", given: [], option: "--var", variables: { payee: {}, sum: {} } };
const BLIND_SCRIPT = { file: "pay.js", given: [], option: "--arg", variables: {}, takesAny: true };

function read(content, options, job = FLOW) {
  const data = join(scratchFolder(), "rows.csv");
  writeFileSync(data, content);
  return readRows(job, { data, ...options }).rows.map(({ values }) => Object.fromEntries(values));
}

const CLEAN = "payee,sum\nZoë €,12.50\nBolt,3\n";
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const ANSI = Buffer.from(CLEAN.replace("€", "\x80"), "latin1");

test.each([
  ["UTF-16 with tabs", utf16(CLEAN.replaceAll(",", "\t"))],
  ["big-endian UTF-16", utf16(CLEAN).swap16()],
  ["windows-1252, where that is named", ANSI, { encoding: "windows-1252" }],
  ["a title", `Payments\n\n${CLEAN}`],
  ["a title with empty cells", `Payments,\n,\n${CLEAN}`],
  ["a title with a comma and quotes, over semicolons", `Payments, "March"\n${CLEAN.replaceAll(",", ";")}`],
  ["a space after each comma", CLEAN.replaceAll(",", ", ")],
  ["a sep line", `sep=;\r\n${CLEAN.replaceAll(",", ";")}`],
])("a table with %s reads as the clean one", (_, content, options) => {
  for (const job of [FLOW, BLIND_SCRIPT])
    expect(read(content, options, job)).toEqual([
      { payee: "Zoë €", sum: "12.50" },
      { payee: "Bolt", sum: "3" },
    ]);
});

test("spaces in a cell are kept", () =>
  expect(read("Payee ,sum\n  Bolt ,1  000\n")).toEqual([{ payee: "  Bolt ", sum: "1  000" }]));

test.each([
  ["another encoding", ANSI, /--encoding/],
  ["UTF-16 with no mark", Buffer.from("payee,sum\nBolt,3\n", "utf16le"), /--encoding/],
  ["big-endian UTF-16 with no mark", Buffer.from("payee,sum\nBolt,3\n", "utf16le").swap16(), /--encoding utf-16be/],
  ["a NUL in a cell", `${CLEAN}Elm,4\0\n`, /Row 4 .* NUL character in column 2/],
  [
    "rows that --out says are finished",
    "payee,sum,state,error,result\nAsh,1,failed,No,\nElm,2,done,,\n",
    /--out.* row 3 is done/,
  ],
  ["an unknown encoding", CLEAN, /--encoding "ansi" is unknown/, { encoding: "ansi" }],
  ["a total", `${CLEAN}Total,15.50\n`, /Row 4 .* a total/],
  ["a total that is out of date", `${CLEAN}\nTOTAL:,9\n`, /Row 5 .* a total/],
  ["a total with no name", `${CLEAN},15.5\n`, /Row 4 .* a total/],
  ["a subtotal", 'payee,sum\nAsh,"1,000.50"\nElm,2\nSubtotal,"1,002.50"\nFir,1\n', /Row 4 .* a total/],
  ["units", CLEAN.replace("\n", "\n,EUR\n"), /Row 2 .* units/],
  ["units in brackets", CLEAN.replace("\n", "\nname,(net)\n"), /Row 2 .* units/],
  ["a note", `${CLEAN},\nMade by the ledger,\n`, /Row 5 .* a note/],
  ["its header again", CLEAN + CLEAN, /Row 4 .* header again/],
  ["a column twice", "payee,sum,Sum\nBolt,1,2\n", /"sum" is given twice/],
  ["a key twice", `${CLEAN}Bolt,4\n`, /Rows 3 and 4 .* same key/, { key: "Payee" }],
  ["a key that was rounded", "id,payee,sum\n1.23457E+15,Bolt,1\n", /row 2 .* rounded/, { key: "id" }],
  ["no such key", CLEAN, /--key "id" is no column/, { key: "id" }],
])("a table with %s is refused", (_, content, message, options) => expect(() => read(content, options)).toThrow(message));

test.each([
  ["sums that happen to add up", "payee,sum\nAsh,1\nElm,2\nFir,3\nOak,6\n"],
  ["a payee called Total", "payee,sum\nAsh,1\nTotal,5\nFir,3\nOak,6\n"],
  ["a state of its own", "payee,sum,state\nAsh,1,done\nElm,2,done\nFir,3,done\nOak,4,done\n"],
  ["a bad first sum", "payee,sum\nAsh,many\nElm,2\nFir,3\nOak,4\n"],
  ["a total, with --all-rows", "payee,sum\nAsh,1\nElm,2\nFir,3\nTotal,6\n", { allRows: true }],
])("a table with %s is read whole", (_, content, options) => expect(read(content, options)).toHaveLength(4));

test("our own CSV keeps numbers, lets no formula run, and reads back as it was", async () => {
  const numbers = ["-12.50", "-1e5", "-3%", "-$4"];
  const formulas = ["=SUM(A1)", "-1+2", "+47 22", "@x", " =1", "\t=1", "＝1", "-A1"];
  const others = ["'=1", "'-5", "'t is", " a ", 'a "b"', "a;=1", "two\nlines"];
  const cells = [...numbers, ...formulas, ...others];
  const file = join(scratchFolder(), "saved.csv");
  await saveCsv({ columns: ["payee", "sum"], rows: cells.map((cell) => ["x", cell]) }, file);
  const written = readFileSync(file, "utf8").split("\nx,").slice(1);
  expect(written.slice(0, numbers.length)).toEqual(numbers);
  expect(written.slice(numbers.length, -others.length).filter((cell) => !/^"?'/.test(cell))).toEqual([]);
  expect(written).toContain('"a;=1"');
  expect(read(readFileSync(file)).map(({ sum }) => sum)).toEqual(cells);
});
