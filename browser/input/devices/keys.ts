// A US keyboard, and key names as people write them.
import { quoted } from "../../../rpc/errors.js";
import { invalidParams } from "../../../rpc/validate.js";

export interface Key {
  key: string;
  code: string;
  keyCode: number;
  text?: string;
  /** The character needs Shift; or, with Shift held, the key gives `shiftedKey`. */
  needsShift?: boolean;
  shiftedKey?: string;
  /** What it stands for where the browser runs on macOS. */
  onMac?: Key;
}

export const MODIFIER_BITS: Record<string, number | undefined> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };

const NAMED_KEYS: [key: string, keyCode: number, ...aliases: string[]][] = [
  ["Backspace", 8, "bksp"],
  ["Tab", 9],
  ["Enter", 13, "return", "numpadenter"],
  ["Shift", 16],
  ["Control", 17, "ctrl", "ctl"],
  ["Alt", 18, "option", "opt"],
  ["Pause", 19],
  ["CapsLock", 20],
  ["Escape", 27, "esc"],
  ["PageUp", 33, "pgup"],
  ["PageDown", 34, "pgdn", "pgdown"],
  ["End", 35],
  ["Home", 36],
  ["ArrowLeft", 37, "left", "leftarrow"],
  ["ArrowUp", 38, "up", "uparrow"],
  ["ArrowRight", 39, "right", "rightarrow"],
  ["ArrowDown", 40, "down", "downarrow"],
  ["PrintScreen", 44],
  ["Insert", 45, "ins"],
  ["Delete", 46, "del"],
  ["Meta", 91, "cmd", "command", "win", "super"],
  ["ContextMenu", 93, "menu"],
  ...Array.from({ length: 24 }, (_, index): [string, number] => [`F${index + 1}`, 112 + index]),
];

const PRINTED_KEYS: [plain: string, shifted: string, code: string, keyCode: number][] = [
  ...[..."abcdefghijklmnopqrstuvwxyz"].map((letter, index): [string, string, string, number] => [
    letter,
    letter.toUpperCase(),
    `Key${letter.toUpperCase()}`,
    65 + index,
  ]),
  ...[...")!@#$%^&*("].map((mark, digit): [string, string, string, number] => [String(digit), mark, `Digit${digit}`, 48 + digit]),
  [" ", " ", "Space", 32],
  [";", ":", "Semicolon", 186],
  ["=", "+", "Equal", 187],
  [",", "<", "Comma", 188],
  ["-", "_", "Minus", 189],
  [".", ">", "Period", 190],
  ["/", "?", "Slash", 191],
  ["`", "~", "Backquote", 192],
  ["[", "{", "BracketLeft", 219],
  ["\\", "|", "Backslash", 220],
  ["]", "}", "BracketRight", 221],
  ["'", '"', "Quote", 222],
];

const byName = new Map<string, Key>();
const byCharacter = new Map<string, Key>();

for (const [key, keyCode, ...aliases] of NAMED_KEYS) {
  const code = MODIFIER_BITS[key] ? `${key}Left` : key;
  for (const name of [key, code, ...aliases])
    byName.set(name.toLowerCase(), { key, code, keyCode, text: key === "Enter" ? "\r" : undefined });
}
for (const [plain, shifted, code, keyCode] of PRINTED_KEYS) {
  const key = { key: plain, code, keyCode, text: plain, shiftedKey: shifted };
  byCharacter.set(shifted, { key: shifted, code, keyCode, text: shifted, needsShift: true }).set(plain, key);
  byName.set(code.toLowerCase(), key);
}
for (const [character, name] of [
  ["\n", "enter"],
  ["\r", "enter"],
  ["\t", "tab"],
] as const)
  byCharacter.set(character, byName.get(name) as Key);
for (const name of ["controlormeta", "mod"]) byName.set(name, { ...(byName.get("control") as Key), onMac: byName.get("meta") });
byName.set("plus", keyForCharacter("+")).set("spacebar", keyForCharacter(" "));

export function keyForCharacter(character: string): Key {
  return byCharacter.get(character) ?? { key: character, code: "", keyCode: 0, text: character };
}

function keyNamed(name: string): Key {
  const key = [...name].length === 1 ? keyForCharacter(name) : byName.get(name.toLowerCase().replace(/[\s_-]/g, ""));
  if (key) return key;
  throw invalidParams(
    `Param "key": there is no key ${quoted(name)}. Keys look like Enter, ArrowDown or Control+A; for text use input.type.`,
  );
}

export function parseModifier(name: string): Key {
  const key = byName.get(name.trim().toLowerCase());
  if (key && MODIFIER_BITS[key.key]) return key;
  throw invalidParams(`Param "modifiers": ${quoted(name)} is not Alt, Control, Meta or Shift.`);
}

/** The keys of a chord such as `ctrl+shift+k`, `Ctrl-A` or `Control++`, in the order that they go down. */
export function parseChord(written: string): Key[] {
  const text = written.trim() || written;
  const names = text.replace(/\b(ctrl|control|alt|shift|cmd|meta)-(?=.)/gi, "$1+").split(/(?<=\S)\s*\+\s*(?=\S)/);
  const keys = names.map(keyNamed);
  // Control+A means the key with an A on it, not a capital.
  return keys.map((key) => (keys.length > 1 && /^[A-Z]$/.test(key.key) ? keyForCharacter(key.key.toLowerCase()) : key));
}
