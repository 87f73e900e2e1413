// Writes the agent guide as a skill, for the agents that load those.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const FRONT_MATTER = `---
name: tabwire
description: Drive a real browser with the tabwire command. Use it to open pages, read them, fill forms, click, log in, download, and record a job to replay.
---`;

// A skill is copied away from the docs, where their links would lead nowhere.
const guide = readFileSync(new URL("../docs/agent-guide.md", import.meta.url), "utf8").replace(/\[([^\]]+)\]\([\w.#-]+\)/g, "$1");
const text = `${FRONT_MATTER}\n\n${guide}`;

if (process.argv.includes("--print")) process.stdout.write(text);
else {
  mkdirSync(new URL("../skills/tabwire", import.meta.url), { recursive: true });
  writeFileSync(new URL("../skills/tabwire/SKILL.md", import.meta.url), text);
}
