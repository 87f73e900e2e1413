import { open, readFile, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { stringify } from "csv-stringify/sync";
import type { Client } from "../client/node.js";
import type { Result } from "../rpc/methods/index.js";
import type { Upload } from "../rpc/shapes.js";

export function readUploads(paths: string[]): Promise<Upload[]> {
  return Promise.all(paths.map(async (path) => ({ name: basename(path), data: await readFile(path, "base64") })));
}

/** A spreadsheet runs a cell that starts like a formula, so such a cell gets a leading apostrophe. It reads UTF-8 by its mark. */
export function saveCsv({ columns, rows }: Result<"page.table">, file: string): Promise<void> {
  return writeFile(file, stringify(columns.length > 0 ? [columns, ...rows] : rows, { escape_formulas: true, bom: true }));
}

/** `placeOf` gets the name that the page suggested. A file that already exists is replaced only with `overwrite`. */
export async function saveDownload(
  client: Client,
  download: string,
  placeOf: (filename: string) => string,
  overwrite: boolean,
): Promise<{ file: string; size: number }> {
  let chunk = await client.call("download.read", { download });
  const file = placeOf(basename(chunk.filename));
  const handle = await open(file, overwrite ? "w" : "wx").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EEXIST" ? new Error(`${file} already exists. Name the file to write, which may be that one.`) : error;
  });
  try {
    for (;;) {
      await handle.appendFile(chunk.data, "base64");
      if (chunk.nextOffset === undefined) return { file, size: chunk.size };
      chunk = await client.call("download.read", { download, offset: chunk.nextOffset });
    }
  } finally {
    await handle.close();
  }
}
