// Credentials are known by the names that they go under. This is a courtesy, and no wall: an odd name is not masked.
const CREDENTIAL_HEADERS = /cookie|authoriz|authentic|token|secret|api-?key|session|csrf|xsrf|password|signature/i;
const CREDENTIAL_NAME = /passw|pwd|token|secret|api[_-]?key|csrf|xsrf|credential/i;
/** These are too short to be told inside a word, as in "passengers" and "footprint". They count at its end. */
const CREDENTIAL_WORD = /(?:(?<!by|com)pass|otp)(?:code|phrase|key|hash|conf[a-z]*)?(?![a-z])/i;
const NAME = "([\\w.%[\\]-]{1,130})";
/** Each has the groups: what leads up to the value, and in that the field's name. */
const FIELDS = [
  new RegExp(`((?:^|&)${NAME}=)[^&]*`, "g"),
  new RegExp(`("${NAME}"\\s*:\\s*")(?:\\\\.|[^"\\\\])*(?=")`, "g"),
  new RegExp(`(name="${NAME}"\\r\\n\\r\\n)[^\\r]*`, "gi"),
];

const isCredential = (name: string): boolean =>
  CREDENTIAL_NAME.test(name) || CREDENTIAL_WORD.test(name.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " "));

export function maskedHeaders(headers: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), CREDENTIAL_HEADERS.test(name) ? "***" : value]),
  );
}

/** For a form, JSON or multipart body. */
export const maskedBody = (body: string): string =>
  FIELDS.reduce(
    (text, field) => text.replace(field, (whole, lead: string, name: string) => (isCredential(name) ? `${lead}***` : whole)),
    body,
  );
