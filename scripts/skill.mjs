// Writes the skill, which teaches the command. It is skill.md, with the script and the table of errors from the agent guide.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const FRONT_MATTER = `---
name: tabwire
description: Drive a real browser with the tabwire command. Use it to open pages, read them, fill forms, click, log in, download, and record a job to replay.
---`;

/** What the guide's table calls by the protocol's names. */
const IN_COMMAND_TERMS = {
  "approval.wait": "tabwire approval-wait ID",
  "dialog.answer": "tabwire dialog",
  "session.open": "tabwire session-open",
  "tab.lease {waitMs}": "tabwire tab-lease --wait-ms 60000",
  "tab.list": "tabwire tabs",
  waitMs: "--wait-ms",
};

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const guide = read("../docs/agent-guide.md");
const parts = {
  script: /^```js\n.*?^```/ms.exec(guide)[0],
  errors: /^\| Kind .*?(?=\n\n)/ms
    .exec(guide)[0]
    .replace(/`([^`]+)`/g, (_, code) => `\`${IN_COMMAND_TERMS[code] ?? code}\``)
    .replace(/, as with `effects\.\w+`/g, "")
    // A skill is copied away from the docs, where their links would lead nowhere. Padding would only cost tokens.
    .replace(/\[([^\]]+)\]\([\w.#-]+\)/g, "$1")
    .replace(/ {2,}/g, " ")
    .replace(/-{4,}/g, "---"),
};
const text = `${FRONT_MATTER}\n\n${read("skill.md").replace(/<!-- (\w+) -->/g, (_, name) => parts[name])}`;

if (process.argv.includes("--print")) process.stdout.write(text);
else {
  mkdirSync(new URL("../skills/tabwire", import.meta.url), { recursive: true });
  writeFileSync(new URL("../skills/tabwire/SKILL.md", import.meta.url), text);
}
