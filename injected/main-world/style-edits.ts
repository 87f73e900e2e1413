// Notices a script's edits to style rules, of which the browser tells no one.
import { type Callback, getterOf, replaceProperty } from "./replace.js";

/** A page that has held more rules than this is taken to edit them all the time. */
const MAX_HELD_RULES = 200;
const LIST_EDITS = ["insertRule", "deleteRule", "addRule", "removeRule", "replace", "replaceSync"];

/** `channel rules` is answered with yes where no rule has been edited since it was last asked. */
export function watchStyleEdits(channel: string): void {
  if (document.documentElement) return;
  // The page may replace any of these later.
  const { apply } = Reflect;
  const { preventDefault } = Event.prototype;
  const textOf = getterOf(CSSRule.prototype, "cssText");
  /** A rule's declarations can be edited with no call, so each rule that gave them out is compared with its last text. */
  const held = new Map<unknown, unknown>();
  let isEdited = false;

  const edit = (real: Callback, self: unknown, args: unknown[]): unknown => {
    isEdited = true;
    return apply(real, self, args);
  };
  const hold = (real: Callback, self: unknown, args: unknown[]): unknown => {
    if (held.size <= MAX_HELD_RULES && !held.has(self)) held.set(self, apply(textOf, self, []));
    return apply(real, self, args);
  };

  const prototypeOf = (name: string): object | undefined => Reflect.get(window, name)?.prototype;
  for (const owner of ["CSSStyleSheet", "CSSGroupingRule", "CSSStyleRule"])
    for (const name of LIST_EDITS) replaceProperty(prototypeOf(owner), name, "value", edit);
  for (const owner of ["CSSStyleRule", "CSSNestedDeclarations", "CSSMediaRule", "CSSImportRule"]) {
    for (const name of ["style", "styleMap", "media"]) replaceProperty(prototypeOf(owner), name, "get", hold);
    for (const name of ["style", "media", "selectorText"]) replaceProperty(prototypeOf(owner), name, "set", edit);
  }
  replaceProperty(CSS, "registerProperty", "value", edit);

  performance.addEventListener(`${channel} rules`, (event) => {
    for (const [rule, text] of held) {
      const now = apply(textOf, rule, []);
      isEdited ||= now !== text;
      held.set(rule, now);
    }
    if (!isEdited && held.size <= MAX_HELD_RULES) apply(preventDefault, event, []);
    isEdited = false;
  });
}
