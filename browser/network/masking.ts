// Credentials are known by the names that they go under. This is a courtesy, and no wall: an odd name is not masked.
const CREDENTIAL_HEADERS = /cookie|authoriz|authentic|token|secret|api-?key|session|csrf|xsrf|password|signature/i;
const CREDENTIAL_FIELD = "[\\w.%[\\]-]{0,60}(?:pass|pwd|token|secret|api[_-]?key|csrf|xsrf|otp|credential)[\\w.%[\\]-]{0,60}";
const FIELDS = [
  new RegExp(`((?:^|&)${CREDENTIAL_FIELD}=)[^&]*()`, "gi"),
  new RegExp(`("${CREDENTIAL_FIELD}"\\s*:\\s*")(?:\\\\.|[^"\\\\])*(")`, "gi"),
  new RegExp(`(name="${CREDENTIAL_FIELD}"\\r\\n\\r\\n)[^\\r]*()`, "gi"),
];

export function maskedHeaders(headers: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), CREDENTIAL_HEADERS.test(name) ? "***" : value]),
  );
}

/** For a form, JSON or multipart body. */
export const maskedBody = (body: string): string => FIELDS.reduce((text, field) => text.replace(field, "$1***$2"), body);
