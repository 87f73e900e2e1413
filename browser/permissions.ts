// The permissions that a session may grant its pages, under Playwright's names.
import type { Protocol } from "devtools-protocol";
import { quoted } from "../rpc/errors.js";
import { invalidParams } from "../rpc/validate.js";
import type { CdpSession } from "./cdp/connection.js";

type PermissionType = Protocol.Browser.PermissionType;

/** Later versions of Chromium ask for these in place of localNetworkAccess. Earlier ones refuse a grant that names them. */
const NEWER: PermissionType[] = ["localNetwork", "loopbackNetwork"];

const PERMISSIONS: Record<string, PermissionType | PermissionType[]> = {
  geolocation: "geolocation",
  notifications: "notifications",
  camera: "videoCapture",
  microphone: "audioCapture",
  midi: "midi",
  "midi-sysex": "midiSysex",
  "background-sync": "backgroundSync",
  "ambient-light-sensor": "sensors",
  accelerometer: "sensors",
  gyroscope: "sensors",
  magnetometer: "sensors",
  // The browser's clipboard is every session's, so reading it is never granted. `SessionClipboard` answers in its place.
  "clipboard-read": "clipboardSanitizedWrite",
  "clipboard-write": "clipboardSanitizedWrite",
  "payment-handler": "paymentHandler",
  "storage-access": "storageAccess",
  "local-fonts": "localFonts",
  "local-network-access": ["localNetworkAccess", ...NEWER],
  "screen-wake-lock": "wakeLockScreen",
};

export function requireKnownPermissions(names: string[]): void {
  const unknown = names.find((name) => !Object.hasOwn(PERMISSIONS, name));
  if (unknown !== undefined)
    throw invalidParams(`There is no permission ${quoted(unknown)}. There are: ${Object.keys(PERMISSIONS).join(", ")}.`);
}

/** With `sharesClipboard` the tabs are the user's own, whose clipboard is the system's. */
export async function grantPermissions(
  root: CdpSession,
  browserContextId: string | undefined,
  names: string[] | undefined,
  sharesClipboard: boolean,
): Promise<void> {
  if (!names) return;
  const all = names.flatMap((name) => PERMISSIONS[name] ?? []);
  if (sharesClipboard && names.includes("clipboard-read")) all.push("clipboardReadWrite");
  const grant = (permissions: PermissionType[]): Promise<unknown> =>
    root.send("Browser.grantPermissions", { permissions, browserContextId });
  await root.send("Browser.resetPermissions", { browserContextId });
  if (all.length > 0) await grant(all).catch(() => grant(all.filter((type) => !NEWER.includes(type))));
}
