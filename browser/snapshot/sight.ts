import type { SightOptions } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import type { Frame } from "../frames/frame.js";

export async function isUnseen(frame: Frame, call: Call): Promise<boolean> {
  const { parent, name } = frame;
  return !!parent && ((await parent.world.call(call, "hidesFrame", name)) || isUnseen(parent, call));
}

/** How a frame is to be read. Its own document cannot tell that the frame is faded out or off the page. */
export const sightIn = async (frame: Frame, call: Call, unseen: boolean | undefined): Promise<SightOptions> => ({
  unseen,
  inUnseenFrame: await isUnseen(frame, call),
});
