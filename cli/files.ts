import { open, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { Client } from "../client/node.js";
import type { Result } from "../rpc/methods/index.js";
import { MAX_UPLOAD_FILES, type Upload } from "../rpc/shapes.js";
import { BYTE_ORDER_MARK, csvLines } from "./csv.js";

/** A folder stands for the files in it. Links within it are not followed, since they may lead out of it. */
async function uploadsAt(path: string, name: string): Promise<Upload[]> {
  if (!(await stat(path)).isDirectory()) return [{ name, data: await readFile(path, "base64") }];
  const uploads: Upload[] = [];
  for (const entry of await readdir(path, { withFileTypes: true })) {
    if (entry.isFile() || entry.isDirectory())
      uploads.push(...(await uploadsAt(join(path, entry.name), `${name}/${entry.name}`)));
    if (uploads.length > MAX_UPLOAD_FILES) throw new Error(`${path} holds more than ${MAX_UPLOAD_FILES} files.`);
  }
  return uploads;
}

export async function readUploads(paths: string[]): Promise<Upload[]> {
  return (await Promise.all(paths.map((path) => uploadsAt(path, basename(resolve(path)))))).flat();
}

export function saveCsv({ columns, rows }: Result<"page.table">, file: string): Promise<void> {
  return writeFile(file, BYTE_ORDER_MARK + csvLines(columns.length > 0 ? [columns, ...rows] : rows));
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
