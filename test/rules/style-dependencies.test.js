import { expect, test } from "vitest";
import { addDependencies } from "../../injected/styles/dependencies.ts";

function dependenciesOf(selector) {
  const found = { states: new Map(), placed: new Set() };
  if (!addDependencies(selector, found)) return undefined;
  return [[...found.states].map(([state, subjects]) => `${state} of ${[...subjects].join(" and ")}`), [...found.placed]];
}

test.each([
  [".menu > li a", [], []],
  ['a[href="x:hover + b"]::before', [], []],
  [".menu:hover a, tr:hover", [":hover of .menu and tr"], []],
  [".md\\:row:not(.off):focus-within", [":focus-within of .md\\:row"], []],
  ["[data-tip]:not(:hover) span", [":hover of [data-tip]"], []],
  [":is(.card:hover .title)", [":hover of .card"], []],
  ["&:hover", [":hover of *"], []],
  ["x-tab:state(busy)", [":state(busy) of x-tab"], []],
  ["p:empty", [":empty of p"], []],
  ["input:checked ~ .panel p", [":checked of input"], [".panel"]],
  [".tabs > li:first-child a", [], [".tabs > li"]],
  ["tbody tr:nth-child(2n + 1)", [], ["tbody tr"]],
  [".stack > * + *", [], [".stack > *"]],
  [":host > li:last-child", [], ["li"]],
  ["a:is(li:first-child *)", [], ["*"]],
  ["::slotted(:first-child)", [], ["*"]],
  ["main li:has(> img)::after", ["li:has(> img) of *"], []],
])("%s depends on the states %j, and on the siblings of %j", (selector, states, placed) => {
  expect(dependenciesOf(selector)).toEqual([states, placed]);
});

test("a host that is styled by what it holds cannot be followed", () => {
  expect(dependenciesOf(":host:has(img) p")).toBeUndefined();
});
