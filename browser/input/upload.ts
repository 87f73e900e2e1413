import type { Protocol } from "devtools-protocol";
import { lookup } from "mrmime";
import type { Conclusion } from "../../injected/wire.js";
import { TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import type { Target, Upload } from "../../rpc/shapes.js";
import { invalidParams } from "../../rpc/validate.js";
import { hasFault, ignore } from "../cdp/errors.js";
import { plainFileName } from "../downloads.js";
import { type PageSteps, SELF } from "../frames/steps.js";
import { WORLD_NAME } from "../frames/world.js";
import { locate, retrying } from "../tab/target.js";
import type { Action } from "./action.js";
import { sendGesture } from "./gesture.js";
import { clickInput } from "./pointer.js";

type Taken = Conclusion<{ files: string[] }>;

const MIN_CHOOSER_MS = 500;

function cleaned(files: Upload[], maxBytes: number): Upload[] {
  let size = 0;
  return files.map(({ name: written, mimeType, data: text }, index) => {
    const data = text.replace(/^data:[^,]*;base64,/, "").replace(/\s+/g, "");
    if (/[^\w+/=-]|=[^=]/.test(data) || data.length % 4 === 1) throw invalidParams(`Param "files.${index}.data" is not base64.`);
    const bytes = Buffer.from(data, "base64");
    size += bytes.length;
    if (size > maxBytes) throw new TabwireError("LIMIT_EXCEEDED", `An upload may hold ${maxBytes} bytes (maxUploadBytes).`);
    const folders = written
      .split(/[/\\]/)
      .slice(0, -1)
      .filter((folder) => !/^\.*$/.test(folder));
    const name = [...folders, written].map(plainFileName).join("/");
    return { name, mimeType: mimeType ?? lookup(name) ?? "application/octet-stream", data: bytes.toString("base64") };
  });
}

/** Clicks the target, and gives the files to the chooser that it opens. Where none opens, they are dropped on it. */
async function throughClick(action: Action, page: PageSteps, written: Target, files: Upload[]): Promise<Taken> {
  const { tab, call } = action;
  const sessions = [...new Set([tab.cdp, page.world.frame.cdp])];
  const intercept = (enabled: boolean): Promise<unknown> =>
    Promise.all(sessions.map((cdp) => cdp.send("Page.setInterceptFileChooserDialog", { enabled })));
  let opened: Protocol.Page.FileChooserOpenedEvent | "filePicker" | undefined;
  const hear = (chooser: typeof opened): void => {
    opened = chooser;
    tab.changed.emit();
  };
  const listening = [tab.fileChoosers.on(hear), tab.reports.on((report) => report === "filePicker" && hear(report))];
  try {
    await Promise.all([call.race(intercept(true)), page.run("watchFilePicker", SELF, WORLD_NAME)]);
    const { target } = await sendGesture(action, written, clickInput(action), { partial: true });
    await tab.changed.until(call, () => opened, Math.max(action.waitMs, MIN_CHOOSER_MS));
    if (opened === "filePicker") return await action.change(() => page.run("pickFiles", target, WORLD_NAME, files));
    const owner = tab.frames.get(opened?.frameId ?? "")?.world;
    if (!owner || !opened?.backendNodeId) return await action.change(() => page.run("dropFiles", target, files));
    await call.race(owner.adopt({ chooserOf: action.pages.id }, [opened.backendNodeId]));
    const input = await action.in(owner).run("chooserInput", SELF);
    action.aimedInto(owner.frame);
    return await action.change(() => action.in(owner).run("setFiles", input, WORLD_NAME, files));
  } finally {
    for (const stop of listening) stop();
    intercept(false).catch(ignore);
  }
}

async function handOver(action: Action, params: ParsedParams<"input.upload">): Promise<Taken> {
  const { tab, call } = action;
  const files = cleaned(params.files, tab.settings.limits.maxUploadBytes);
  const found = await retrying(call, action.waitMs, async (explain) => {
    const { world, target } = await locate(tab, call, params);
    const page = action.in(world);
    return { page, ...(await page.attempt(explain, "findFileInput", SELF, target)) };
  });
  action.matched(found.match);
  const { page, input } = found;
  if (!input) return throughClick(action, page, params, files);
  action.aimedInto(page.world.frame);
  return action.change(() => page.run("setFiles", input, WORLD_NAME, files));
}

/** Undefined where the page navigated as soon as it had the files. */
export function upload(action: Action, params: ParsedParams<"input.upload">): Promise<Taken | undefined> {
  return handOver(action, params).catch((error: unknown) => {
    if (hasFault(error, "context-gone") && action.accomplished) return undefined;
    throw error;
  });
}
