import type { Protocol } from "devtools-protocol";
import { lookup } from "mrmime";
import { TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import type { Target, Upload } from "../../rpc/shapes.js";
import { invalidParams } from "../../rpc/validate.js";
import { ignore } from "../cdp/errors.js";
import { plainFileName } from "../downloads.js";
import { locate, patiently } from "../tab/target.js";
import type { World } from "../tab/world.js";
import type { Action } from "./action.js";
import { clickStroke, strike } from "./pointer.js";

const MIN_CHOOSER_MS = 500;

function cleaned(files: Upload[], maxBytes: number): Upload[] {
  let size = 0;
  return files.map(({ name: written, mimeType, data: text }, index) => {
    const data = text.replace(/^data:[^,]*;base64,/, "").replace(/\s+/g, "");
    if (/[^\w+/=-]|=[^=]/.test(data) || data.length % 4 === 1) throw invalidParams(`Param "files.${index}.data" is not base64.`);
    const bytes = Buffer.from(data, "base64");
    size += bytes.length;
    if (size > maxBytes) throw new TabwireError("LIMIT_EXCEEDED", `An upload may hold ${maxBytes} bytes (maxUploadBytes).`);
    const name = plainFileName(written);
    return { name, mimeType: mimeType ?? lookup(name) ?? "application/octet-stream", data: bytes.toString("base64") };
  });
}

/** Clicks the target, and returns the document whose file input it opened. */
async function throughChooser(action: Action, target: Target): Promise<World> {
  const { tab, call } = action;
  const sessions = [...new Set([tab.cdp, (await locate(tab, call, target)).world.frame.cdp])];
  const intercept = (enabled: boolean): Promise<unknown> =>
    Promise.all(sessions.map((cdp) => cdp.send("Page.setInterceptFileChooserDialog", { enabled })));
  let chooser: Protocol.Page.FileChooserOpenedEvent | undefined;
  const stopListening = tab.fileChoosers.on((event) => {
    chooser = event;
    tab.changed.emit();
  });
  try {
    await call.race(intercept(true));
    const { world } = await strike(action, target, clickStroke(action));
    action.accomplished = () => false;
    await tab.changed.until(call, () => chooser, Math.max(action.waitMs, MIN_CHOOSER_MS));
    const owner = tab.frames.get(chooser?.frameId ?? "")?.world;
    if (!owner || !chooser?.backendNodeId) {
      const reason = "it is no file input, and clicking it opened no file chooser";
      return await world.call(call, "refuse", "NOT_EDITABLE", `The element takes no files: ${reason}.`, { reason });
    }
    await owner.adopt("fileInput", [chooser.backendNodeId]);
    return owner;
  } finally {
    stopListening();
    intercept(false).catch(ignore);
  }
}

export async function upload(action: Action, params: ParsedParams<"input.upload">): Promise<{ files?: string[] }> {
  const { tab, call } = action;
  const files = cleaned(params.files, tab.context.upstream.settings.limits.maxUploadBytes);
  const found = await patiently(call, action.waitMs, async (explain) => {
    const { world, target } = await locate(tab, call, params);
    return { world, ...(await world.attempt(call, explain, "holdFileInput", target)) };
  });
  action.result.matchLevel = found.matchLevel;
  const world = found.direct ? found.world : await throughChooser(action, params);
  action.frame = world.frame;
  action.accomplished = () => true;
  return { files: await action.change(() => world.call(call, "setFiles", files)) };
}
