import { expect, test } from "vitest";
import { Redactor } from "../../lib/redaction/redactor.js";

const KEY = "sk-aB3dE5fG7hQ1w2E3r4T5y6U7i8O9p0ZxCvBnM1234Lk";
const PASSWORD = 'c0rrect "hörse" & 50%25';
const base64 = (text) => Buffer.from(text).toString("base64");

function redactorOf(secrets, passwords = []) {
  const tenants = new Redactor();
  for (const [name, value] of Object.entries(secrets)) tenants.add(name, value);
  const sessions = new Redactor(tenants);
  for (const password of passwords) sessions.addPassword(password);
  return sessions;
}

test.each([
  ["as it is", PASSWORD],
  ["in capitals", PASSWORD.toUpperCase()],
  ["in a URL", encodeURIComponent(PASSWORD)],
  ["in a URL in a URL", encodeURIComponent(encodeURIComponent(PASSWORD))],
  ["in a form", new URLSearchParams({ a: PASSWORD }).toString().slice(2)],
  ["in JSON in JSON", JSON.stringify(JSON.stringify(PASSWORD)).slice(3, -3)],
  ["in ASCII JSON", PASSWORD.replace("ö", "\\u00f6")],
  ["in HTML", PASSWORD.replace("&", "&amp;").replaceAll('"', "&#x22;")],
  ["over several lines", PASSWORD.replaceAll(" ", "\n  | ")],
  ["letter by letter", [...PASSWORD].join(" ")],
])("a secret is found %s", (_, written) => {
  expect(redactorOf({ p: PASSWORD }).text(`ß before <${written}`)).toBe("ß before <[secret p]");
});

test.each([
  [`${KEY.slice(0, 30)}… more`, "[secret k]… more"],
  [`${KEY.slice(0, 6)}... more`, "[secret k]... more"],
  [`key: …${KEY.slice(-5)} more`, "key: …[secret k] more"],
  [`${KEY.slice(0, 12)}…${KEY.slice(-26)}`, "[secret k]…[secret k]"],
  [KEY.slice(5, -6), "[secret k]"],
  [`${"x ".repeat(300)}${KEY.slice(0, 9)}`, `${"x ".repeat(300)}[secret k]`],
])("what is left of a secret that was cut is found (%#)", (text, redacted) => {
  expect(redactorOf({ k: KEY }).text(text)).toBe(redacted);
});

test("a secret with an accent is found as a page's btoa spells it", () => {
  const secret = "caf\u00e9-au-lait-1984";
  expect(redactorOf({ k: secret }).text(btoa(secret))).toMatch(/^\[secret k\].{0,3}$/);
});

test.each(["", "a:", "kim:"])("a secret is found in base64 after %j", (prefix) => {
  expect(redactorOf({ k: KEY }).text(base64(prefix + KEY))).toMatch(/^.{0,6}\[secret k\].{0,3}$/);
});

test.each([4, 16, 20])("a guess at the letter after the first %i is not confirmed", (known) => {
  const redactor = redactorOf({ k: KEY });
  const [right, wrong] = [KEY[known], "#"].map((guess) => redactor.text(`${KEY.slice(0, known)}${guess}…`));
  expect(wrong).toBe(right);
});

test.each([
  [{ user: "acme" }, [], "the mac menu"],
  [{ user: "kim@long-company-name.example" }, [], "https://long-company-name.example/ …e.example"],
  [{ hook: "https://hooks.example.com/T0aB3dE5fG7hQ1w2E3r4" }, [], "https://hooks.example.com/help…"],
  [{ pw: "password123" }, [], "Forgot your password?"],
  [{ secret: "secret" }, [], "[secret secret]"],
  [{}, ["admin"], "Admin, administrator"],
])("ordinary text is left alone (%#)", (secrets, passwords, text) => {
  expect(redactorOf(secrets, passwords).text(text)).toBe(text);
});

test("a typed password that is a word is found where it stands alone", () => {
  expect(redactorOf({}, ["admin"]).text("pw=admin&next=pw%3Dadmin")).toBe("pw=[secret password]&next=pw%3D[secret password]");
});

test("the protocol's keys and ids are kept, and a page's keys are not", () => {
  const result = { session: "name-1", hit: { name: "Your name" }, value: { name: 1, tab: "name" } };
  expect(redactorOf({ u: "name" }).data(result)).toEqual({
    session: "name-1",
    hit: { name: "Your [secret u]" },
    value: { "[secret u]": 1, tab: "[secret u]" },
  });
});
