// Runs what differs by build on a full Chromium, and then the part that windows could change with the browser headed.
import { execFileSync } from "node:child_process";
import { run } from "./install.mjs";

/** Where the two builds differ: the network, storage, the clipboard and the browser's own prompts. */
const FULL = [
  "gateway/full-browser",
  "gateway/egress",
  "gateway/committed-frames",
  "accounts/environment",
  "accounts/profile-losses",
  "accounts/secret-fields",
  "sharing/isolation",
  "writes/holding",
  "acting/prompts",
  "reading/navigation",
];
const HEADED = [
  "gateway/discarded-tabs",
  "gateway/full-browser",
  "acting/click",
  "acting/clipboard",
  "acting/drag-and-drop",
  "acting/effects",
  "reading/reads",
];

const found = execFileSync(process.execPath, ["dist/tabwire.js", "install-browser", "--headed"], { encoding: "utf8" });
const env = { ...process.env, TABWIRE_BROWSER: /^Browser: (.*)$/m.exec(found)[1] };
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", "node"];
const needsDisplay = process.platform === "linux" && !env.DISPLAY;
// The display's own pointer rests at its centre. On so large a one that is clear of the windows, where it would disturb drags.
const [program, ...args] = [...(needsDisplay ? ["xvfb-run", "-a", "-s", "-screen 0 3840x2400x24"] : []), ...vitest, ...HEADED];

run(`On ${env.TABWIRE_BROWSER}:`, vitest[0], [...vitest.slice(1), ...FULL], { env });
run("Headed:", program, args, { env: { ...env, TEST_HEADED: "1" } });
