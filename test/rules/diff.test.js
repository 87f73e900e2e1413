import fc from "fast-check";
import { expect, test } from "vitest";
import { briefDiff } from "../../browser/snapshot/brief.ts";
import { fullDiff, withNewOptions } from "../../browser/snapshot/diff.ts";
import { nextPage } from "../../browser/snapshot/next-page.ts";
import { linesOf, render } from "../../browser/snapshot/render.ts";

const control = (ref, role, name, states) => ({ role, name, ref, states });
const part = (role, ...children) => ({ role, children });
const heading = (name) => ({ role: "heading", name });
const card = (ref, name, status = "Available") =>
  part("record", heading(name), "10% back", status, control(ref, "button", "Save"));
const row = (ref, ...texts) =>
  part("row", ...texts, control(ref, "button", "Buy"), control(ref + 100, "button", "Add to the wish list"));
const towns = (count) => ({
  ...control(2, "listbox", "Towns"),
  children: Array.from({ length: count }, (_, index) => control(index + 3, "option", `Town ${index}`)),
});
const page = (ref = 1, states) => [heading("Shop"), control(ref, "textbox", "City", states)];
const select = (...labels) => ({ ...control(1, "listbox", "Chosen"), compound: { options: labels.map((label) => ({ label })) } });
const [ash, elm, fir] = [card(1, "Ash"), card(2, "Elm"), card(3, "Fir")];
const rows = ["Ash", "Elm", "Fir", "Oak", "Yew", "Box"].map((name, index) => row(index + 1, name));
const brief = (before, after) => render(withNewOptions(briefDiff(before, after), before)).text;

test.each([
  ["no change", page(), page(), ""],
  ["a value, once", page(), page(1, { value: "Oslo" }), '+ [1] textbox "City" value="Oslo"'],
  ["a new ref, once", page(), page(9), '+ [9] textbox "City"'],
  ["a closed list, in one line", [...page(), towns(270)], page(), '- [2] listbox "Towns" (271 lines)'],
  ["a changed cell, and not its row's buttons", [row(1, "Elm | 4")], [row(1, "Elm | 5")], "- Elm | 4\n+ Elm | 5"],
  [
    "a row that was replaced, whole",
    [row(1, "Elm")],
    [row(2, "Fir")],
    /^- row: Elm \(4 lines\)\n\+ row\n Fir\n \[2\] button "Buy"\n/,
  ],
  ["the card that a change is in", [ash, elm], [ash, card(2, "Elm", "Saved")], '- Available\n+ Saved (in "Elm")'],
  [
    "enough of a row to tell it from its namesake",
    [row(1, "Ann", "Tea", "Open"), row(2, "Ann", "Rum", "Open")],
    [row(1, "Ann", "Tea", "Open"), row(2, "Ann", "Rum", "Paid")],
    '- Open\n+ Paid (in "Ann, Rum")',
  ],
  ["the card that went, where one is left", [ash, elm], elm.children, '- heading "Ash" (4 lines)'],
  [
    "a moved card whole, and where it went",
    [heading("To do"), ash, elm, heading("Done"), fir],
    [heading("To do"), ash, heading("Done"), fir, elm],
    '~ moved after "Fir" (in "Done")\n heading "Elm"\n 10% back\n Available\n [2] button "Save"',
  ],
  [
    "a card that only passed a heading",
    [heading("To do"), ash, heading("Done"), fir],
    [heading("To do"), heading("Done"), ash, fir],
    /^~ moved to the top \(in "Done"\)\n heading "Ash"/,
  ],
  ["a message that went with some rows", [...page(), ...rows, "Overdue"], page(), "- row: Ash (and 23 more lines)\n- Overdue"],
  ["a sorted list as its new order", rows, rows.toReversed(), '~ new order: "Box", "Yew", "Oak", "Fir", "Elm", "Ash"'],
  ["a list's new options", [select("art")], [select("art", "travel")], '+ [1] listbox "Chosen" options: "art", "travel"'],
  ["a long list of options cut", page(), [...page(), towns(270)], /Town 24"\n \(and 245 more options\)$/],
])("a brief diff shows %s", (_, before, after, diff) => {
  expect(brief(before, after)).toEqual(diff instanceof RegExp ? expect.stringMatching(diff) : diff);
});

test("the full diff keeps a moved card whole", () => {
  const { text } = render(fullDiff([heading("To do"), ash, heading("Done"), elm], [heading("To do"), heading("Done"), ash, elm]));
  const lines = (mark) => render(linesOf([ash])).text.replace(/^/gm, `${mark} `);
  expect(text).toBe(`${lines("-")}\n${lines("+")}`);
});

const menu = (first, current) =>
  Array.from({ length: 12 }, (_, index) =>
    control(first + index, "link", `Topic ${index}`, index === current ? { current: true } : undefined),
  );
const form = (first) => part("form", ...[..."abcdef"].map((name, index) => control(first + index, "textbox", name)));

test.each([
  ["a landmark", [part("navigation", ...menu(1))], [part("navigation", ...menu(21))], ["= navigation: [21]"]],
  ["a run of links", menu(1), menu(21), ['= [21] link "Topic 0" (12 lines as on the last page, with new refs 21 to 32)']],
  ["all but the current item", menu(1, 0), menu(21, 11), ['[21] link "Topic 0"', "= [22]", '[32] link "Topic 11" current']],
  [
    "a list's rows, but for the one that changed",
    rows,
    rows.with(5, row(6, "Bay")),
    ["= row: Ash (20 lines", "row", "Bay", "Buy", "Add"],
  ],
  [
    "no lines that stood apart",
    [...menu(1), ...menu(41).toReversed()].flatMap((link) => [link, "·"]).concat(menu(61).slice(0, 4)),
    menu(21).slice(0, 6),
    ["= [21]", "[25]", "[26]"],
  ],
  ["no form", [...menu(1), form(13)], [...menu(21), form(33)], ["= [21]", "form", ...Array(6).fill("textbox")]],
])("after a navigation, what is folded is %s", (_, before, after, lines) => {
  const { text } = render(nextPage(before, [...after, "Saved"]));
  expect(text.split("\n")).toEqual(["~ page", ...lines.map((line) => expect.stringContaining(line)), "Saved"]);
});

test("either diff is empty only where the text is the same, and tells of every new line", () => {
  const { nodes } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("Ash", "Elm", "Fir"),
      fc.nat(5).map((ref) => control(ref + 1, "button", `B${ref % 2}`)),
      fc
        .tuple(fc.constantFrom("record", "row", "form"), tie("nodes"))
        .map(([role, children]) => part(role, "Title", ...children)),
    ),
    nodes: fc.array(tie("node"), { maxLength: 4 }),
  }));
  const textsOf = (tree) => linesOf(tree).map(({ node }) => render([{ depth: 0, node }]).text);
  const property = fc.property(nodes, nodes, (before, after) => {
    const isSame = render(linesOf(before)).text === render(linesOf(after)).text;
    for (const diff of [briefDiff, fullDiff]) {
      const { text } = render(diff(before, after));
      if (!isSame) expect(text).not.toBe("");
      for (const line of textsOf(after).filter((each) => !textsOf(before).includes(each))) expect(text).toContain(line);
      expect(diff(before, structuredClone(before))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 22, numRuns: 1000 });
});
