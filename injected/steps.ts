// Binds each step that the gateway can name to its code, and each kind of state to its class.
import type { PageAction } from "./act/action.js";
import { aim, reachFrame, refuseUnseen } from "./act/aim.js";
import { aimDrop, confirmDrop, DragWatch } from "./act/drag.js";
import { disarm, Guard } from "./act/guard.js";
import { afterWheel, Scroller, scroll, scrollerUnder, scrollState } from "./act/scrolling.js";
import type { Target } from "./act/target.js";
import { checkedState } from "./aria/states.js";
import { beforeKeys, beginFill, confirmFill, type Filling, focus } from "./forms/fields.js";
import { chooserInput, type FileInput, findFileInput, setFiles } from "./forms/files.js";
import { beginSelect, confirmListbox, type Listbox, listboxStep } from "./forms/listbox.js";
import { beginCheck, confirmChecked, type Toggle } from "./forms/toggle.js";
import { Watch } from "./settle/watch.js";
import type { Steps } from "./wire.js";

interface States {
  action: PageAction;
  target: Target;
  guard: Guard;
  filling: Filling;
  toggle: Toggle;
  listbox: Listbox;
  fileInput: FileInput;
  drag: DragWatch;
  scroller: Scroller;
}

export const steps: Steps<States> = {
  watch(action, channel) {
    action.watch ??= new Watch(channel, false, action.signal);
  },
  rest(action, channel, capMs, ifStirred) {
    action.watch ??= new Watch(channel, true, action.signal);
    return action.watch.rest(capMs, ifStirred);
  },
  findings: (action, wantsVisual) => action.watch?.findings(wantsVisual) ?? { flashes: [], visual: false },
  aim,
  reachFrame,
  arm: (target, options) => new Guard(target.action, options, target),
  shield: (action, options) => new Guard(action, options),
  disarm,
  refuseUnseen,
  watchDrag: (action) => new DragWatch(action),
  dragStarted: (drag) => drag.started,
  aimDrop,
  confirmDrop,
  beforeKeys,
  focus,
  beginFill,
  confirmFill,
  endFill: (filling) => filling.end(),
  beginSelect,
  listboxStep,
  confirmListbox,
  beginCheck,
  isChecked: ({ target }) => checkedState(target.element),
  confirmChecked,
  findFileInput,
  chooserInput,
  setFiles,
  scroll,
  beforeWheel: (action, over) => new Scroller(action, scrollerUnder(over)),
  afterWheel,
  scrollState,
};
