// Which calls may make a page do a job, such as send a payment, that a second run would do again.

/** These set a value or move the view, so a repeat leaves things as they were. Any other call's input counts as a press. */
const REPEATABLE = /^(page\.(navigate|back|forward|reload)|input\.(fill|select|selectText|check|paste|hover|scroll))$/;
/** Any other key may press a button, as Enter and Space do, or be a shortcut for one. */
const MOVING_KEY = /^((shift|control|ctrl|alt|meta)(\+|$))*(tab|escape|backspace|home|end|page(up|down)|arrow\w+)?$/i;

/** `params` are a call's, or those of a flow's step. */
export function isPress(method: string, params: object = {}): boolean {
  const { text = "", key = "", events = [] } = params as { text?: string; key?: string; events?: { type: string }[] };
  if (method === "input.type") return /[\r\n]/.test(text);
  if (method === "input.press" || method === "input.key") return !MOVING_KEY.test(key);
  if (method === "input.pointer") return events.some(({ type }) => type === "down" || type === "up");
  return !REPEATABLE.test(method);
}
