// Secrets and others' passwords are replaced in what a driver is sent, as they are in the result of cdp.send.
import { redactedBytes } from "../../browser/network/bodies.js";
import type { Redactor } from "../../lib/redaction/redactor.js";
import { isObject } from "./message.js";

/** A picture or a PDF's stream is no text. Cookies and paused requests are stored or sent on, and are of no use unless they are whole. */
const WHOLE =
  /^(Page\.(captureScreenshot|printToPDF|screencastFrame)|(Storage|Network)\.get(All)?Cookies|Fetch\.(requestPaused|getResponseBody)|IO\.read)$/;

/** The browser chose what these hold, and the driver sends it back. */
const IS_ID = /^(id|guid|identifier|stream|\w+Id)$/;

const inBase64 = (text: string, redactor: Redactor): string =>
  redactedBytes(Buffer.from(text, "base64"), redactor.text).toString("base64");

function copy(value: unknown, redactor: Redactor): unknown {
  if (typeof value === "string") return redactor.text(value);
  if (Array.isArray(value)) return value.map((each) => copy(each, redactor));
  if (!isObject(value)) return value;
  const field = (key: string, each: unknown): unknown => {
    // What a script returns by value is the page's own, keys and all.
    if (key === "value") return redactor.data({ value: each }).value;
    if (typeof each !== "string") return copy(each, redactor);
    if (key === "bytes" || value.base64Encoded === true) return inBase64(each, redactor);
    return IS_ID.test(key) || key === "type" || key === "subtype" ? each : redactor.text(each);
  };
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, field(key, each)]));
}

/** `method` is that of the event, or of the command that is answered. */
export const redactedFor = (method: string, data: unknown, redactor: Redactor): unknown =>
  redactor.isEmpty || WHOLE.test(method) ? data : copy(data, redactor);
