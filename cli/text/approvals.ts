// Held and denied writes as text, for a person or a model.
import type { Result } from "../../rpc/methods/index.js";
import type { Effects } from "../../rpc/shapes.js";

export type Listed = Result<"approval.list">["approvals"][number];

const MAX_SHOWN_CHARS = 4000;

export const outcomeText = ({ allowed, state }: Result<"approval.wait">): string =>
  allowed
    ? "The write was allowed, and sent."
    : `The write was not sent: it ${state === "expired" ? "expired unanswered" : `was ${state}`}.`;

export function writesLines({ approvals = [], deniedWrites = [] }: Pick<Effects, "approvals" | "deniedWrites">): string[] {
  return [
    ...approvals.map(({ approval, method, url }) => `Held for approval ${approval}: ${method} ${url}`),
    ...(approvals.length > 0
      ? ["Nothing held is sent until an admin allows it. Do not repeat the action; wait for the answer."]
      : []),
    ...deniedWrites.map(({ method, url }) => `Denied, and not sent: ${method} ${url}`),
  ];
}

/** A page chooses all of this, so each part is quoted, and none can pass for a line of ours. */
function bodyText({ body = "", contentType = "", truncated }: Listed): string {
  const isForm = /^application\/x-www-form-urlencoded/i.test(contentType);
  const fields = isForm ? [...new URLSearchParams(body)].map((pair) => pair.map((each) => JSON.stringify(each)).join(": ")) : [];
  const text = (isForm ? fields : [JSON.stringify(body)]).map((line) => `  ${line}`).join("\n");
  return `${text.slice(0, MAX_SHOWN_CHARS)}${truncated || text.length > MAX_SHOWN_CHARS ? "\n  (only a part of the body is shown)" : ""}`;
}

export function approvalText(listed: Listed): string {
  const { approval, method, url, by, hit, body, truncated } = listed;
  const element = hit && `${hit.role} ${JSON.stringify(hit.name)}${hit.record ? ` in ${JSON.stringify(hit.record)}` : ""}`;
  return [
    `${approval} ${method} ${url}`,
    by === undefined
      ? "  No call came just before it."
      : `  After a call by ${JSON.stringify(by)}${element ? ` on ${element}` : ""}.`,
    ...(body || truncated ? [bodyText(listed)] : []),
  ].join("\n");
}
