// Which requests are shown to be background.
import { expect, test } from "vitest";
import { RequestSorter } from "../../browser/settle/requests.ts";
import { Operations } from "../../injected/settle/lineage/operations.ts";

test.each([
  ["another operation", ["poll", "poll"], "pay", true],
  ["the poll, with other numbers and ids", ["poll 1 a7f", "poll 2 9cc"], "poll 30 0b1", false],
  ["a body where none has ever come twice", ["red", "green"], "blue", false],
  ["an operation that an earlier input sent once", ["poll", "poll", "pay"], "pay", true],
])("whether %s stands out at an address", (_, before, body, standsOut) => {
  const operations = new Operations();
  for (const each of before) operations.standsOut("/api?t=1", each, 0);
  expect(operations.standsOut("/api?t=2", body, 1)).toBe(standsOut);
});

test.each([
  ["earlier work, to a polled address", "sentByEarlierWork", "/jobs/3?t=9", true],
  ["earlier work, to a new address", "sentByEarlierWork", "/pay", false],
  ["the input, to a polled address", "sentByInput", "/jobs/3", false],
  ["unknown descent, to a polled address after a pause", "poll", "/jobs/3", false],
])("whether a request of %s is background", (_, functionName, url, isBackground) => {
  const sorter = new RequestSorter();
  const send = (to, now) =>
    sorter.sort({ method: "GET", url: to, stack: [{ functionName, lineNumber: 1, columnNumber: 1 }] }, now);
  for (const now of [0, 500]) send(`/jobs/${now}`, now).endedAt = now + 10;
  sorter.noteInput(900);
  expect(send(url, 1000).isBackground).toBe(isBackground);
});
