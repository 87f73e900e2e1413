// A request's body as fields. A person decides by these, so none is merged, rounded or left out.

export type Field = [name: string, value: string];

const MAX_FIELDS = 500;
const MAX_DEPTH = 20;
const JSON_TOKENS = /"(?:[^"\\]|\\.)*"|[{}[\]]|[^\s,:{}[\]"]+/g;

function isJson(body: string): boolean {
  try {
    return typeof JSON.parse(body) === "object";
  } catch {
    return false;
  }
}

/** Read from the text, since parsing would round a long number and keep only the last of a repeated key. */
function jsonFields(body: string): Field[] | undefined {
  const fields: Field[] = [];
  const open: { path: string; isList: boolean; count: number; key?: string }[] = [];
  for (const [token] of body.matchAll(JSON_TOKENS)) {
    const [around, text] = [open.at(-1), token.startsWith('"') ? (JSON.parse(token) as string) : token];
    if (token === "}" || token === "]") {
      if (open.pop()?.count === 0) fields.push([around?.path ?? "", token === "}" ? "{}" : "[]"]);
    } else if (around && !around.isList && around.key === undefined) around.key = text;
    else {
      const step = around?.isList ? `[${around.count}]` : `${around?.path ? "." : ""}${around?.key ?? ""}`;
      const path = (around?.path ?? "") + step;
      if (around) Object.assign(around, { count: around.count + 1, key: undefined });
      if (token !== "{" && token !== "[") fields.push([path, text]);
      else if (open.push({ path, isList: token === "[", count: 0 }) > MAX_DEPTH) return undefined;
    }
  }
  return fields;
}

function multipartFields(body: string, boundary: string): Field[] | undefined {
  const [preamble, ...parts] = `\r\n${body}`.split(`\r\n--${boundary}`);
  if (preamble || parts.pop()?.trim() !== "--") return undefined;
  const fields = parts.map((part): Field | undefined => {
    const [, name, file, value] =
      /^\r\ncontent-disposition: form-data; name="([^"]*)"(?:; filename="([^"]*)")?(?:\r\ncontent-type:[^\r]*)?\r\n\r\n(.*)$/is.exec(
        part,
      ) ?? [];
    return name === undefined ? undefined : [name, file ? `The file “${file}”` : (value ?? "")];
  });
  return fields.every((field) => field !== undefined) ? fields : undefined;
}

function allFields(body: string, contentType: string): Field[] | undefined {
  // Pages send JSON under any type. A beacon's is plain text.
  if (isJson(body)) return jsonFields(body);
  if (/^application\/x-www-form-urlencoded/i.test(contentType)) return [...new URLSearchParams(`&${body}`)];
  const boundary = /^multipart\/form-data;.*boundary="?([^";]+)/i.exec(contentType)?.[1];
  return boundary ? multipartFields(body, boundary) : undefined;
}

/** Undefined where the body is best shown as it is. */
export function fieldsOf(body: string, contentType = ""): Field[] | undefined {
  const fields = allFields(body, contentType);
  return fields && fields.length <= MAX_FIELDS ? fields : undefined;
}
