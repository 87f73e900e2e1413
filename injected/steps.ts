// Binds each step that the gateway can name to its code, and each kind of state to its class.
import type { PageAction } from "./act/action.js";
import { aim, pointToReveal, reachFrame, refuseUnseen } from "./act/aim.js";
import { aimDrop, DragWatch, requirePressHeld } from "./act/drag.js";
import { confirmDrop, confirmMove } from "./act/drop.js";
import { disarm, Guard } from "./act/guard.js";
import { activate, keyboardOnly } from "./act/keyboard-only.js";
import { loadClipboard, type Paste } from "./act/paste.js";
import { RunningRoutine } from "./act/routine.js";
import { scrollToText } from "./act/scroll-to-text.js";
import { afterWheel, Scroller, scroll, scrollerUnder, scrollState } from "./act/scrolling.js";
import type { Target } from "./act/target.js";
import { chooserInput, dropFiles, type FileInput, findFileInput, pickFiles, setFiles, watchFilePicker } from "./forms/files.js";
import { fill } from "./forms/fill.js";
import { beforeKeys, focus, guardSecret, requireFocus } from "./forms/focus.js";
import { select } from "./forms/select.js";
import { selectText } from "./forms/select-text.js";
import { check } from "./forms/toggle.js";
import { table } from "./read/table-scroll.js";
import { Watch } from "./settle/watch.js";
import type { Steps } from "./wire.js";

interface States {
  action: PageAction;
  target: Target;
  guard: Guard;
  routine: RunningRoutine;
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
  findings: (action) => action.watch?.findings() ?? { flashes: [], visual: false, hasWorkLeft: false },
  readAgain: (action) => action.readAgain?.(),
  aim,
  pointToReveal,
  reachFrame,
  arm: (target, options) => new Guard(target.action, options, target),
  shield: (action, options) => new Guard(action, options),
  shiftSincePress: (guard) => guard.shiftSincePress(),
  disarm,
  refuseUnseen,
  watchDrag: (action, source, goal) => new DragWatch(action, source, goal),
  requirePressHeld,
  aimDrop,
  dropShift: (drag) => drag.shift(),
  confirmDrop,
  confirmMove,
  beforeKeys,
  focus,
  guardSecret,
  requireFocus,
  fill: (target, value) => new RunningRoutine(target.action, fill(target, value)).resume(),
  select: (target, options) => new RunningRoutine(target.action, select(target, options)).resume(),
  selectText: (target, text, nth) => new RunningRoutine(target.action, selectText(target, text, nth)).resume(),
  check: (target, checked, how) => new RunningRoutine(target.action, check(target, checked, how)).resume(),
  keyboardOnly,
  activate: (target) => new RunningRoutine(target.action, activate(target)).resume(),
  resume: (routine, outcome) => routine.resume(outcome),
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
  scrollToText,
  beforeWheel: (action, over) => new Scroller(action, scrollerUnder(over)),
  afterWheel,
  scrollState,
};
