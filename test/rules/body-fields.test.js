import { expect, test } from "vitest";
import { fieldsOf } from "../../liveview/body-fields.ts";

const FORM = "application/x-www-form-urlencoded; charset=UTF-8";
const MULTIPART = "multipart/form-data; boundary=X";
const part = (terms, value) => `--X\r\nContent-Disposition: form-data; ${terms}\r\n\r\n${value}\r\n`;

test.each([
  ["a form, with repeats", "to=Bj%C3%B8rn+A&id=1&id=2", FORM, ["to: Bjørn A", "id: 1", "id: 2"]],
  [
    "nested JSON",
    '{"a": {"b": [1, {"c": "x,\\"}"}]}, "d": [], "": null}',
    "application/json",
    ["a.b[0]: 1", 'a.b[1].c: x,"}', "d: []", ": null"],
  ],
  [
    "JSON's numbers as they were written",
    '{"id":9007199254740993,"sum":10.50}',
    "text/plain",
    ["id: 9007199254740993", "sum: 10.50"],
  ],
  ["a key that JSON repeats", '{"sum":900,"sum":1}', "application/json", ["sum: 900", "sum: 1"]],
  ["a list", '["]", {}]', undefined, ["[0]: ]", "[1]: {}"]],
  [
    "parts",
    `${part('name="note"', "a\r\nb")}${part('name="f"; filename="a.txt"\r\nContent-Type: text/plain', "Hi")}--X--\r\n`,
    MULTIPART,
    ["note: a\r\nb", "f: The file “a.txt”"],
  ],
  ["parts that were cut", part('name="note"', "a"), MULTIPART, undefined],
  ["JSON that was cut", '{"sum": 9', "application/json", undefined],
  ["JSON that is too deep", "[".repeat(5000) + "]".repeat(5000), "application/json", undefined],
  ["too many fields", "a=1&".repeat(501), FORM, undefined],
  ["plain text", "a=1", "text/plain", undefined],
])("%s", (_, body, type, expected) => {
  expect(fieldsOf(body, type)?.map((field) => field.join(": "))).toEqual(expected);
});
