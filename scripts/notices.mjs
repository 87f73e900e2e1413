import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence of each package that these bundled files came from. */
export function noticesFor(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
      .map((file) => readFileSync(join(folder, file), "utf8").trim());
    return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [author?.name ?? author ?? ""])].join("\n\n");
  });
  return `Tabwire's bundles hold code from these packages.\n\n${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
