// Binds each step that the gateway can name to its code, and each kind of state to its class.
import type { PageAction } from "./act/action.js";
import { aim, pointToReveal, reachFrame, refuseUnseen } from "./act/aim.js";
import { aimDrop, confirmDrop, DragWatch, requirePressHeld } from "./act/drag.js";
import { disarm, Guard } from "./act/guard.js";
import { loadClipboard, type Paste } from "./act/paste.js";
import { RunningRoutine } from "./act/routine.js";
import { afterWheel, Scroller, scroll, scrollerUnder, scrollState } from "./act/scrolling.js";
import type { Target } from "./act/target.js";
import { checkedState } from "./aria/values.js";
import { chooserInput, dropFiles, type FileInput, findFileInput, pickFiles, setFiles, watchFilePicker } from "./forms/files.js";
import { fill } from "./forms/fill.js";
import { beforeKeys, focus, guardSecret, requireFocus } from "./forms/focus.js";
import { select } from "./forms/select.js";
import { beginCheck, confirmChecked, type Toggle } from "./forms/toggle.js";
import { table } from "./read/table-scroll.js";
import { Watch } from "./settle/watch.js";
import type { Steps } from "./wire.js";

interface States {
  action: PageAction;
  target: Target;
  guard: Guard;
  routine: RunningRoutine;
  toggle: Toggle;
  paste: Paste;
  fileInput: FileInput;
  drag: DragWatch;
  scroller: Scroller;
}

export const steps: Steps<States> = {
  watch(action, channel) {
    action.watch ??= new Watch(channel, false, action.signal);
  },
  rest(action, channel, options) {
    action.watch ??= new Watch(channel, true, action.signal);
    return action.watch.rest(options);
  },
  findings: (action) => action.watch?.findings() ?? { flashes: [], visual: false },
  aim,
  pointToReveal,
  reachFrame,
  arm: (target, options) => new Guard(target.action, options, target),
  shield: (action, options) => new Guard(action, options),
  disarm,
  refuseUnseen,
  watchDrag: (action) => new DragWatch(action),
  requirePressHeld,
  aimDrop,
  dropShift: (drag) => drag.shift(),
  confirmDrop,
  beforeKeys,
  focus,
  guardSecret,
  requireFocus,
  fill: (target, value) => new RunningRoutine(target.action, fill(target, value)).resume(),
  select: (target, options, waitMs) => new RunningRoutine(target.action, select(target, options, waitMs)).resume(),
  resume: (routine, inputFailed) => routine.resume(inputFailed),
  beginCheck,
  isChecked: ({ target }) => checkedState(target.element),
  confirmChecked,
  findFileInput,
  chooserInput,
  setFiles,
  watchFilePicker,
  pickFiles,
  dropFiles,
  loadClipboard,
  pasteOutcome: (paste) => paste.end(),
  table,
  scroll,
  beforeWheel: (action, over) => new Scroller(action, scrollerUnder(over)),
  afterWheel,
  scrollState,
};
