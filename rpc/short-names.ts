// What a tab's methods are called on a handle, in the typed client and in a script.
import type { TabMethod } from "./methods/index.js";

/** A method goes by the part after the dot, but for these, where that would clash or say too little. */
const RENAMED = {
  "tab.wait": "waitFor",
  "dialog.answer": "answerDialog",
  "cdp.send": "cdp",
  "recording.start": "startRecording",
  "recording.stop": "stopRecording",
} as const;

export type ShortName<M> = M extends keyof typeof RENAMED
  ? (typeof RENAMED)[M]
  : M extends `${string}.${infer Name}`
    ? Name
    : never;

export const shortNameOf = (method: TabMethod): string => RENAMED[method as keyof typeof RENAMED] ?? method.split(".")[1];
