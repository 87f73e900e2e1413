import type { Protocol } from "devtools-protocol";
import { lookup } from "mrmime";
import type { Handle } from "../../injected/wire.js";
import { TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import type { Target, Upload } from "../../rpc/shapes.js";
import { invalidParams } from "../../rpc/validate.js";
import { ignore } from "../cdp/errors.js";
import { plainFileName } from "../downloads.js";
import { locate, retrying } from "../tab/target.js";
import type { Action } from "./action.js";
import { sendGesture } from "./gesture.js";
import { clickInput } from "./pointer.js";
import { type PageSteps, SELF } from "./steps.js";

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

/** Clicks the target, and returns the file input whose chooser that opened. */
async function throughChooser(action: Action, target: Target): Promise<{ page: PageSteps; input: Handle<"fileInput"> }> {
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
    const { world } = (await sendGesture(action, target, clickInput(action), { partial: true })).page;
    await tab.changed.until(call, () => chooser, Math.max(action.waitMs, MIN_CHOOSER_MS));
    const owner = tab.frames.get(chooser?.frameId ?? "")?.world;
    if (!owner || !chooser?.backendNodeId) {
      const reason = "it is no file input, and clicking it opened no file chooser";
      return await world.call(call, "refuse", "NOT_EDITABLE", `The element takes no files: ${reason}.`, { reason });
    }
    const page = action.in(owner);
    await call.race(owner.adopt({ chooserOf: action.pages.id }, [chooser.backendNodeId]));
    return { page, input: await page.run("chooserInput", SELF) };
  } finally {
    stopListening();
    intercept(false).catch(ignore);
  }
}

export async function upload(action: Action, params: ParsedParams<"input.upload">): Promise<{ files?: string[] }> {
  const { tab, call } = action;
  const files = cleaned(params.files, tab.settings.limits.maxUploadBytes);
  const found = await retrying(call, action.waitMs, async (explain) => {
    const { world, target } = await locate(tab, call, params);
    const page = action.in(world);
    return { page, ...(await page.attempt(explain, "findFileInput", SELF, target)) };
  });
  action.matched(found.match);
  const { page, input } = found.input ? { page: found.page, input: found.input } : await throughChooser(action, params);
  action.aimedInto(page.world.frame);
  return { files: await action.change(() => page.run("setFiles", input, files)) };
}
