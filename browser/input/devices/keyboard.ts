import type { CdpSession } from "../../cdp/connection.js";
import { ignore } from "../../cdp/errors.js";
import { type Key, keyForCharacter, MODIFIER_BITS } from "./keys.js";

const SHIFT = 8;
const [ALT, CONTROL, META] = [1, 2, 4];
/** macOS handles these shortcuts in its menus and text system, which CDP input does not pass through. */
const EDITING_COMMANDS: Record<string, string | undefined> = {
  KeyA: "selectAll",
  KeyC: "copy",
  KeyX: "cut",
  KeyV: "paste",
  KeyZ: "undo",
};
const MAC_MOVES: Record<string, string | undefined> = {
  [`${META} ArrowLeft`]: "moveToLeftEndOfLine",
  [`${META} ArrowRight`]: "moveToRightEndOfLine",
  [`${META} ArrowUp`]: "moveToBeginningOfDocument",
  [`${META} ArrowDown`]: "moveToEndOfDocument",
  [`${ALT} ArrowLeft`]: "moveWordLeft",
  [`${ALT} ArrowRight`]: "moveWordRight",
};

/** Whether the key pastes, with these modifiers down. */
export const isPasteKey = ({ code }: Key, modifiers: number): boolean =>
  (code === "KeyV" && (modifiers & (CONTROL | META)) !== 0) || (code === "Insert" && modifiers === SHIFT);

function commandFor(code: string, held: number, isMac: boolean): string | undefined {
  if (held && !(held & ~(CONTROL | META)) && EDITING_COMMANDS[code]) return EDITING_COMMANDS[code];
  if (held === (META | SHIFT) && code === "KeyZ") return "redo";
  const move = isMac ? MAC_MOVES[`${held & ~SHIFT} ${code}`] : undefined;
  return move && held & SHIFT ? `${move}AndModifySelection` : move;
}

/** A tab's keys, and who holds each down. Sends without waiting, so that callers can pipeline. */
export class Keyboard {
  readonly #held = new Map<string, { key: Key; client: string }>();
  #mayPaste = false;

  constructor(
    private readonly session: () => CdpSession,
    private readonly isMac: () => boolean,
  ) {}

  #onThisPlatform(key: Key): Key {
    return key.onMac && this.isMac() ? key.onMac : key;
  }

  get modifiers(): number {
    let bits = 0;
    for (const { key } of this.#held.values()) bits |= MODIFIER_BITS[key.key] ?? 0;
    return bits;
  }

  isHeld(named: Key): boolean {
    const key = this.#onThisPlatform(named);
    return this.#held.has(key.code || key.key);
  }

  #send(isDown: boolean, pressed: Key, autoRepeat = false): Promise<unknown> {
    const held = this.modifiers;
    const {
      key,
      code,
      keyCode,
      text: own,
      needsShift,
    } = held & SHIFT && pressed.shiftedKey ? keyForCharacter(pressed.shiftedKey) : pressed;
    const text = isDown && !(held & ~SHIFT) ? own : undefined;
    // The browser's clipboard may hold another session's text. Without its key code, the key pastes nothing.
    const isDisarmed = !this.#mayPaste && isPasteKey(pressed, held);
    const command = isDown && !isDisarmed ? commandFor(code, held, this.isMac()) : undefined;
    return this.session().send("Input.dispatchKeyEvent", {
      type: isDown ? (text ? "keyDown" : "rawKeyDown") : "keyUp",
      key,
      code,
      windowsVirtualKeyCode: isDisarmed && isDown ? undefined : keyCode,
      modifiers: held | (needsShift ? SHIFT : 0),
      text,
      location: MODIFIER_BITS[key] ? 1 : undefined,
      autoRepeat: autoRepeat || undefined,
      commands: command ? [command] : undefined,
    });
  }

  /** The only way that a key pastes. The caller has made sure of what is on the browser's clipboard. */
  pasting(keys: () => Promise<unknown>[]): Promise<unknown>[] {
    this.#mayPaste = true;
    try {
      return keys();
    } finally {
      this.#mayPaste = false;
    }
  }

  down(named: Key, client: string): Promise<unknown> {
    const key = this.#onThisPlatform(named);
    const autoRepeat = this.isHeld(key);
    this.#held.set(key.code || key.key, { key, client });
    return this.#send(true, key, autoRepeat);
  }

  up(named: Key): Promise<unknown> {
    const key = this.#onThisPlatform(named);
    this.#held.delete(key.code || key.key);
    return this.#send(false, key);
  }

  /** Sends `inner` with the keys down. All goes in one burst, so an abort cannot leave a key held. */
  holding(keys: Key[], client: string, inner: () => Promise<unknown>[] = () => []): Promise<unknown>[] {
    if (keys.length === 0) return inner();
    const fresh = keys.filter((key) => !MODIFIER_BITS[key.key] || !this.isHeld(key));
    return [...fresh.map((key) => this.down(key, client)), ...inner(), ...fresh.toReversed().map((key) => this.up(key))];
  }

  release(whose: (client: string) => boolean): Promise<unknown> {
    const theirs = [...this.#held.values()].filter((held) => whose(held.client)).reverse();
    return Promise.all(theirs.map(({ key }) => this.up(key).catch(ignore)));
  }
}
