import { act } from "../browser/input/action.js";
import { click } from "../browser/input/click.js";
import { drag } from "../browser/input/drag.js";
import { answerDialog, check, fill, select, selectText } from "../browser/input/forms.js";
import { pointerWithPickers, pressWithPickers } from "../browser/input/pickers.js";
import { hover, rawPointer, tap } from "../browser/input/pointer.js";
import { actWithProof } from "../browser/input/proof.js";
import { scroll } from "../browser/input/scroll.js";
import { paste, press, rawKey, type } from "../browser/input/typing.js";
import { upload } from "../browser/input/upload.js";
import { quoted, TabwireError } from "../rpc/errors.js";
import { actingMethods } from "../rpc/methods/acting.js";
import type { Handlers } from "./types.js";

export const actingHandlers: Handlers<typeof actingMethods> = {
  "input.click": (params, actor) => act(actor, params, click),
  "input.tap": (params, actor) => act(actor, params, tap),
  "input.hover": (params, actor) => act(actor, params, hover),
  "input.fill": (params, actor) => actWithProof(actor, params, fill),
  "input.type": (params, actor) => act(actor, params, type),
  "input.paste": (params, actor) => act(actor, params, paste),
  "input.press": (params, actor) => (params.pickers ? act(actor, params, pressWithPickers) : act(actor, params, press)),
  "input.select": (params, actor) => actWithProof(actor, params, select),
  "input.selectText": (params, actor) => actWithProof(actor, params, selectText),
  "input.check": (params, actor) => actWithProof(actor, params, check),
  "input.upload": (params, actor) => actWithProof(actor, params, upload),
  "input.scroll": (params, actor) => actWithProof(actor, params, scroll),
  "input.drag": (params, actor) => actWithProof(actor, params, drag),
  "input.pointer": (params, actor) => (params.pickers ? act(actor, params, pointerWithPickers) : act(actor, params, rawPointer)),
  "input.key": (params, actor) => act(actor, params, rawKey),
  "dialog.answer": (params, actor) =>
    actor.tab.perform(actor.call, actingMethods["dialog.answer"].policy, () => act(actor, params, answerDialog)),

  "download.read"({ download, offset }, { call, services }) {
    const owner = services.sessions().find(({ context }) => context.downloads.list().some((each) => each.download === download));
    if (!owner) {
      const known = services
        .sessions()
        .flatMap(({ context }) => context.downloads.list())
        .slice(-10);
      const hint = `Use an id. The latest are: ${known.map((each) => `${each.download} (${each.filename})`).join(", ") || "none"}.`;
      throw new TabwireError("NOT_FOUND", `There is no download ${quoted(download)}.`, { hint });
    }
    services.join(owner);
    return owner.context.downloads.read(call, download, offset);
  },
};
