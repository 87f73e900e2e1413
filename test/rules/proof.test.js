import { expect, test } from "vitest";
import { earlierProof } from "../../flows/proof/choose.ts";
import { saying } from "../../flows/proof/wording.ts";
import { isPress } from "../../rpc/press.ts";

test.each([
  ["Payment 1 was added on 1.", "Payment 2048 was added on March 10, 2031, 4:05 p.m.", true],
  ["Saved as 1", "Saved as 550e8400-e29b-41d4-a716-446655440000", true],
  ["Gespeichert am 1", "Gespeichert am Montag, 3. März 2031", true],
  ["Paid 10.5 to Bolt", "Paid 10.50 to BOLT", true],
  ["You have 1 payment", "You have 12 payments", true],
  ["Order B-501 added", "Order B-501 added", true],
  ["Order B-501 added", "Order B-500 added", false],
  ["Payment 1 saved", "Payment 12 not saved", false],
  ["Payment 1 saved", "Payment could not be saved", false],
  ["Rows saved: 1", "Rows saved: 0", false],
  ["第1号を保存しました", "第20号を保存できません", false],
])("the proof %j and the text %j: %s", (wanted, text, fits) => expect(saying(wanted)(text)).toBe(fits));

test.each([
  ["input.click", {}, true],
  ["dialog.answer", {}, true],
  ["page.evaluate", {}, true],
  ["input.type", { text: "Elm\n" }, true],
  ["input.press", { key: "Control+Enter" }, true],
  ["input.press", { key: "Space" }, true],
  ["input.press", { key: "Shift+Tab" }, false],
  ["input.type", { text: "Elm" }, false],
  ["input.fill", { value: "Elm\n" }, false],
  ["input.pointer", { events: [{ type: "move" }] }, false],
])("%s %j is a press: %s", (method, params, presses) => expect(isPress(method, params)).toBe(presses));

test.each([
  [0, { texts: ["Try the search."] }],
  [8, undefined],
])("words that came with %i new controls prove %j of an earlier press", (count, proof) => {
  const controls = Array.from({ length: count }, (_, at) => ({ kind: "control", text: `Block ${"abcdefgh"[at]}` }));
  const outcome = { wrote: true, came: [{ kind: "prose", text: "Try the search." }, ...controls] };
  expect(earlierProof(outcome, { template: (text) => text, texts: {} })).toEqual(proof);
});
