// A trace as one HTML file. It has no script and loads nothing, so a page's text can do no harm in it.
import type { Picture } from "../../browser/snapshot/trace-picture.js";
import { escapeHtml } from "../../lib/escape.js";
import type { Point } from "../../rpc/shapes.js";

export interface Entry {
  time: number;
  client: string;
  method: string;
  tab: string | undefined;
  params: string;
  target?: string;
  /** "ok", "unanswered" or an error's kind. None while the call runs. */
  outcome?: string;
  message?: string;
  ms?: number;
  changes?: string;
  point?: Point;
  picture?: Picture;
  /** It has no picture because that might have shown a secret. */
  withheld?: boolean;
  /** Console errors and failed requests. */
  problems: string[];
}

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { max-width: 70rem; margin: 1rem auto; padding: 0 1rem }
ol { padding: 0; list-style: none }
li { display: flex; flex-wrap: wrap; gap: 1rem; padding: .6rem; border-top: 1px solid #8885; overflow-wrap: anywhere }
li > div { flex: 1 1 20rem; min-width: 0 }
li.failed { box-shadow: inset 4px 0 #d33 }
h2 { margin: 0; font-size: 1rem }
p, pre { margin: .25rem 0 }
pre { white-space: pre-wrap; max-height: 14rem; overflow: auto; font-size: 13px }
small { opacity: .75 }
.bad { color: light-dark(#b00, #f88) }
figure { position: relative; flex: 0 1 30rem; align-self: start; margin: 0 }
img { display: block; width: 100%; outline: 1px solid #8885 }
i { position: absolute; width: 22px; height: 22px; margin: -14px; border: 3px solid #e0005a; border-radius: 50%; box-shadow: 0 0 0 2px #fff }`;

function figureOf({ picture, point }: Entry): string {
  if (!picture) return "";
  const percent = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}%`;
  const mark =
    point && `<i title="The click" style="left:${percent(point.x, picture.width)};top:${percent(point.y, picture.height)}"></i>`;
  return `<figure><img alt="The page" src="data:image/jpeg;base64,${escapeHtml(picture.jpeg)}">${mark ?? ""}</figure>`;
}

export function traceHtml(
  session: string,
  entries: Entry[],
  dropped: { calls: number; pictures: number; problems: number },
  redact: (text: string) => string,
): string {
  const element = (tag: string, text: string | false | undefined, attributes = ""): string =>
    text ? `<${tag}${attributes}>${escapeHtml(redact(text))}</${tag}>` : "";
  const items = entries.map((entry, index) => {
    const { time, client, method, tab, params, target, outcome = "running", message, ms, changes, problems, withheld } = entry;
    const facts = [new Date(time).toISOString(), client, tab && `tab ${tab}`, outcome, ms !== undefined && `${ms} ms`];
    const parts = [
      element("h2", `${dropped.calls + index + 1}. ${method} ${target ?? ""}`),
      element("small", facts.filter(Boolean).join(" · ")),
      element("p", params),
      element("p", message, ' class="bad"'),
      element("pre", changes),
      element("pre", problems.join("\n"), ' class="bad"'),
      element("p", withheld && "No picture: the page may have shown a password or a secret."),
    ];
    return `<li${message ? ' class="failed"' : ""}><div>${parts.join("")}</div>${figureOf(entry)}</li>`;
  });
  const losses = [
    dropped.calls && `the first ${dropped.calls} calls`,
    dropped.pictures && `the ${dropped.pictures} oldest pictures`,
    dropped.problems && `${dropped.problems} console errors and failed requests`,
  ].filter(Boolean);
  const summary = `${entries.length} calls, ${entries.filter(({ message }) => message).length} failed.`;
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
${element("title", `Trace of ${session}`)}<style>${STYLE}</style>${element("h1", `Trace of ${session}`)}
${element("p", `${summary} ${losses.length > 0 ? `Dropped to stay within bounds: ${losses.join(", ")}.` : "Nothing was dropped."}`)}
<ol>${items.join("\n")}</ol></html>
`;
}
