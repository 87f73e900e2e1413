// Which calls a flow holds, and which of their params.

import type { Effect, Step } from "../rpc/flow.js";
import type { Described } from "./describe-target.js";
import type { Outcome } from "./proof/outcome.js";

/** For each method that can be a step, the params that a recording keeps. */
export const STEP_PARAMS: Record<string, string[] | undefined> = {
  "page.navigate": ["url"],
  "page.back": [],
  "page.forward": [],
  "page.reload": [],
  "page.wait": ["text", "selector", "url", "expression", "networkIdle", "gone", "timeoutMs"],
  "input.click": ["button", "count", "modifiers"],
  "input.tap": [],
  "input.hover": [],
  "input.fill": ["value", "secret"],
  "input.type": ["text", "secret", "delayMs"],
  "input.paste": ["text", "html"],
  "input.press": ["key"],
  "input.select": ["options", "create", "byLabel"],
  "input.selectText": ["text", "nth"],
  "input.check": ["checked"],
  "input.upload": ["files"],
  "input.scroll": ["dx", "dy", "text"],
  "input.drag": ["position", "offset"],
  "dialog.answer": ["accept", "text"],
  "tab.close": [],
};

/** The params that are templates. A script or a selector is not, so that no variable can become code. */
export const TEXT_PARAMS = /^(value|text|html|options)$/;

/** These follow the focus where they are given no target. */
export const KEY_METHODS = /^input\.(type|paste|press|key)$/;

/** A step as it happened, with its texts still plain. */
export interface Taken extends Omit<Step, "target" | "to" | "effects" | "params"> {
  target?: Described;
  to?: Described;
  params: Record<string, unknown>;
  effects: Set<Effect>;
  outcome?: Outcome;
}

/** A copy with no field that is undefined. */
export const defined = <T extends object>(value: T): T => JSON.parse(JSON.stringify(value));
