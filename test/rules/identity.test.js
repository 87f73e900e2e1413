import { expect, test } from "vitest";
import { judge } from "../../injected/identity/judge.ts";
import { isCounter, isTick } from "../../injected/identity/rules/numbers.ts";

test.each([
  ["Inbox", "Inbox (3)", true],
  ["1 comment", "2 comments", true],
  ["3 Kommentare", "4 Kommentare", true],
  ["コメント3件", "コメント4件", true],
  ["٣ تعليقات", "٤ تعليقات", true],
  ["Pay $10", "Pay $12", false],
  ["Invoice 7", "Invoice 8", false],
  ["Rechnung 7", "Rechnung 8", false],
  ["فاتورة ٧", "فاتورة ٨", false],
  ["100 credits", "500 credits", false],
  ["7", "8", false],
])("a label that goes from %s to %s is a counter: %s", (was, now, expected) => {
  expect(isCounter(was, now)).toBe(expected);
});

test.each([
  ["$4.10", "$4.25", true],
  ["4,10 €", "4,25 €", true],
  ["10:30", "10:31", true],
  ["7 left", "6 left", true],
  ["#7", "#8", false],
  ["AB-7", "AB-8", false],
  ["Account: 4417", "Account: 9921", false],
  ["7", "8", false],
  ["7 left", "7 sold", false],
  ["2027-03-01", "2027-03-02", false],
  ["3月3日", "3月17日", false],
  ["1.3.27", "2.3.27", false],
  ["3 Mar 2027", "4 Mar 2027", false],
  ["$4 for 2", "$5 for 3", false],
])("a detail that goes from %s to %s has ticked: %s", (was, now, expected) => {
  expect(isTick(was, now, false)).toBe(expected);
});

/** A text that starts with "key:" is the application's own key. */
const piecesOf = (texts) => texts.map((text) => ({ text, kind: text.startsWith("key:") ? "key" : "text" }));

function verdict(kind, was, now, { cause, naming = "unique", own = [], key } = {}) {
  const appearance = { label: "Delete", icon: "", href: null };
  const page = { ids: [], route: "/", language: "en" };
  const record = { kind, hops: 1, pieces: piecesOf(was), naming: kind === "row" ? naming : undefined };
  const print = {
    ...appearance,
    ...page,
    tag: "button",
    role: "button",
    marks: "",
    strongIds: [],
    records: [record],
    hasLookAlike: kind === "row",
  };
  return judge(JSON.parse(JSON.stringify(print)), {
    ...appearance,
    ...page,
    isSameNode: true,
    read: () => piecesOf(now),
    sharesName: () => naming === "shared",
    hasNumberedRival: () => false,
    keyOf: () => key,
    ownChanges: () => own.map((by) => ({ by, before: piecesOf(was), after: piecesOf(now) })),
    causeOf: () => cause,
  });
}

test.each([
  ["nothing changed", "exact", undefined, "row", ["Elm", "$4"], ["Elm", "$4"]],
  ["a price ticked", "stable", "numberTicked", "row", ["Elm", "$4"], ["Elm", "$5"]],
  ["a price changed during an action", "stale", "sameDetails", "row", ["Elm", "$4"], ["Elm", "$5"], { cause: "input" }],
  ["a price changed among rows of one name", "stale", "sameDetails", "row", ["Elm", "$4"], ["Elm", "$5"], { naming: "shared" }],
  ["two numbers changed", "stale", "sameDetails", "row", ["Elm", "9:30", "$4"], ["Elm", "9:45", "$5"]],
  ["two tickers moved", "stable", "numberTicked", "row", ["Elm", "9:30", "$4"], ["Elm", "9:45", "$5"], { cause: "ticker" }],
  ["a number in the name changed", "stale", "sameName", "row", ["Phone 128GB"], ["Phone 512GB"]],
  ["a row gained a badge", "stable", "textCameOrWent", "row", ["Elm"], ["Elm", "New"]],
  ["a status changed", "stale", "sameDetails", "row", ["Elm", "Open"], ["Elm", "Shipped"]],
  ["a status changed under a key", "stable", "applicationSaysSo", "row", ["Elm", "Open"], ["Elm", "Shipped"], { key: "weak" }],
  ["an id changed under what may be a position", "stale", "sameDetails", "row", ["Elm", "#7"], ["Elm", "#8"], { key: "weak" }],
  ["the key changed", "stale", "sameName", "row", ["key:a81", "Elm"], ["key:a82", "Elm"], { key: "strong" }],
  ["its own click changed a status", "stable", "ownDoing", "row", ["Elm", "Open"], ["Elm", "Shipped"], { own: ["itself"] }],
  ["its own click moved the next row up", "stale", "sameName", "row", ["Elm"], ["Fir"], { own: ["itself"] }],
  ["a dialog's amount changed", "stale", "sameDetails", "dialog", ["Send", "$10"], ["Send", "$9,000"]],
  ["a dialog's countdown ran", "stable", "numberTicked", "dialog", ["Send", "30 s"], ["Send", "29 s"], { cause: "clock" }],
  [
    "the client's edit changed a form's total",
    "stable",
    "ownDoing",
    "form",
    ["Order", "$10"],
    ["Order", "$20"],
    { own: ["edit"] },
  ],
])("where %s, a ref is %s by %s", (_, level, rule, ...story) => {
  const result = verdict(...story);
  expect([result.level, result.rule]).toEqual([level, rule]);
});

test("drift holds only the text that differs", () => {
  expect(verdict("row", ["Elm", "$4", "Red"], ["Elm", "$5", "Red"]).drift).toEqual({ from: "$4", to: "$5" });
});
