// What a held write is, for the person who must answer it. A page chose nearly all of it, so all goes in as text.
import { fieldsOf } from "./body-fields.js";
import { make } from "./dom.js";
import type { HeldWrite } from "./state.js";

const SOCKET = "WEBSOCKET";
/** These draw nothing, or turn the text after them round, so that "001" reads as "100". */
const UNSEEN = /[^\P{Cc}\t\r\n]|\p{Bidi_Control}/gu;

const legible = (text: string): string =>
  text.replace(UNSEEN, (mark) => `‹U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);

const styled = <T extends HTMLElement>(className: string, element: T): T => Object.assign(element, { className });

const table = (className: string, rows: [string, string | Node][]): HTMLElement =>
  styled(
    className,
    make(
      "dl",
      ...rows.flatMap(([name, value]) => [
        make("dt", legible(name)),
        make("dd", typeof value === "string" ? legible(value) : value),
      ]),
    ),
  );

function causeOf({ by, hit }: HeldWrite, place: HTMLElement): HTMLElement {
  const rows: [string, string | Node][] = [["Who", by ?? "Not known: no call came just before it"]];
  if (hit) rows.push(["Acted on", `${hit.role}${hit.name && ` “${hit.name}”`}`]);
  if (hit?.record) rows.push(["In", hit.record]);
  return table("cause", [...rows, ["Tab", place]]);
}

function bodyOf({ method, body = "", contentType, truncated }: HeldWrite): HTMLElement[] {
  if (method === SOCKET) return [make("p", "What is sent over an open socket is not checked.")];
  const warning = truncated
    ? [styled("warning", make("p", "More would be sent than is shown here: a file, or a long body."))]
    : [];
  if (!body) return truncated ? warning : [make("p", "It has no body.")];
  const [fields, raw] = [fieldsOf(body, contentType), make("pre", legible(body))];
  if (!fields) return [...warning, raw];
  const count = make("p", fields.length === 1 ? "1 field" : `${fields.length} fields`);
  return [...warning, count, table("fields", fields), make("details", make("summary", "Raw body"), raw)];
}

/** `place` names the tab, whose title may change while the write waits. */
export function factsOf(write: HeldWrite, place: HTMLElement): HTMLElement {
  const request = styled("request", make("p", make("b", legible(write.method)), " ", legible(write.url)));
  // A keyboard can scroll only what takes the focus.
  return Object.assign(styled("facts", make("div", causeOf(write, place), request, ...bodyOf(write))), { tabIndex: 0 });
}

/** What `remember` adds to the session's allowWrites. */
export function scopeOf({ method, url, session }: HeldWrite): string {
  const such =
    method === SOCKET
      ? "every WebSocket to this origin"
      : `every ${method} to this address, with any body${url.includes("?") ? "" : " or query"}`;
  return legible(`That allows ${such}, from anyone in “${session}”, now and until it closes.`);
}
