// For a person who sees only the screencast, which shows none of the windows that a browser opens over a page.
import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasElement, type Picker } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import type { Action } from "./action.js";
import { frameAt } from "./aim.js";
import { rawPointer } from "./pointer.js";
import { focusedFrames, press } from "./typing.js";

const FILE = { control: "file" as const, current: [] };

/** A script may open the chooser from any click, so that is known only afterwards. */
async function withChooser(
  action: Action,
  params: ParsedParams<"input.pointer">,
  release: { x: number; y: number },
): Promise<Picker | undefined> {
  const { tab, call } = action;
  const [frame, point] = await frameAt(tab, call, release);
  const { hit } = await frame.world.call(call, "describePoint", point);
  const intercept = (enabled: boolean): Promise<unknown> =>
    frame.cdp.send("Page.setInterceptFileChooserDialog", { enabled }).catch(ignore);
  let mode: string | undefined;
  const stopListening = tab.fileChoosers.on((chooser) => {
    mode = chooser.mode;
  });
  try {
    await call.race(intercept(true));
    await rawPointer(action, params);
    // A page that has begun to navigate answers nothing.
    await call.within(100, frame.world.tell("frames", 1).catch(ignore));
    return mode && hit ? { ...hit, compound: { ...FILE, multiple: mode === "selectMultiple" } } : undefined;
  } finally {
    stopListening();
    intercept(false);
  }
}

export async function pointerWithPickers(action: Action, params: ParsedParams<"input.pointer">): Promise<{ picker?: Picker }> {
  const { tab, call } = action;
  const [down, release] = ["down", "up"].map((wanted) =>
    params.events.find(({ type, button = "left" }) => type === wanted && button === "left"),
  );
  if (down) {
    const [frame, point] = await frameAt(tab, call, down);
    const picker = await frame.world.call(call, "takePicker", point);
    if (picker) return { picker };
  }
  return { picker: await (release ? withChooser(action, params, release) : rawPointer(action, params)) };
}

export async function pressWithPickers(action: Action, params: ParsedParams<"input.press">): Promise<{ picker?: Picker }> {
  const mayOpen = !hasElement(params) && /^(Space|Enter|Alt\+ArrowDown)$/.test(params.key);
  const frame = mayOpen ? (await focusedFrames(action)).at(-1) : undefined;
  return { picker: (await frame?.world.call(action.call, "takePicker", params.key)) ?? (await press(action, params)) };
}
