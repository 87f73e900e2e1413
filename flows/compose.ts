// Turns what was recorded into a flow: texts become templates, and passwords and uploads become variables.

import { mapTexts } from "../lib/map-texts.js";
import { quoted, withoutLogin } from "../rpc/errors.js";
import { FLOW_VERSION, type Flow, type FlowTarget, type Step, type Variable } from "../rpc/flow.js";
import { invalidParams } from "../rpc/validate.js";
import type { Sighted } from "./describe-target.js";
import { MIN_SOUGHT_PASSWORD, passwordsIn } from "./passwords.js";
import { defined, type Taken, TEXT_PARAMS } from "./steps.js";
import { templater, variablesIn } from "./template.js";
import { targetText } from "./text.js";

/** A quantity that is typed is easily the same as a number in some name, so it is a variable only where it was typed. */
const SMALL_NUMBER = /^\d{1,2}$/;
const COUNT = /\(\d{1,3}\)$/;

const inUrl = (text: string): string[] => [
  text,
  encodeURIComponent(text.toWellFormed()),
  new URLSearchParams({ v: text }).toString().slice(2),
];
const hasVariable = (template: string): boolean => variablesIn(template).length > 0;

function passwordsOf({ method, params, target }: Taken): string[] {
  const text = params.value ?? params.text;
  // Keys that go to no field are shortcuts.
  return target && typeof text === "string" ? passwordsIn(text, target, method === "input.type") : [];
}

class Composer {
  readonly variables: Record<string, Variable> = {};
  readonly #passwords = new Map<string, string>();
  readonly #typed: (text: string) => string;
  readonly #text: (text: string) => string;
  readonly #url: (text: string) => string;

  constructor(steps: Taken[], given: Record<string, string>) {
    const names = new Map<string, string>();
    for (const [name, text] of Object.entries(given)) {
      const other = names.get(text);
      if (other)
        throw invalidParams(
          `The variables ${quoted(other)} and ${quoted(name)} have the same text, so they cannot be told apart.`,
        );
      names.set(text, name);
      this.variables[name] = { default: text };
    }
    for (const password of new Set(steps.flatMap(passwordsOf))) {
      const name = names.get(password) ?? this.#freeName("password");
      this.variables[name] = { type: "password" };
      this.#passwords.set(password, name);
      if (password.length >= MIN_SOUGHT_PASSWORD) names.set(password, name);
    }
    const typed = steps.map(({ params }) => params.value ?? params.text);
    const naming = new Map([...names].filter(([text]) => !(SMALL_NUMBER.test(text) && typed.includes(text))));
    this.#typed = templater(names);
    this.#text = templater(naming);
    this.#url = templater(new Map([...naming].flatMap(([text, name]) => inUrl(text).map((form) => [form, name] as const))));
  }

  #freeName(base: string): string {
    let count = 1;
    while (Object.hasOwn(this.variables, count > 1 ? base + count : base)) count++;
    return count > 1 ? base + count : base;
  }

  url(written: string): string {
    return this.#url(withoutLogin(written));
  }

  #target({ locator, records, rowTexts, frame, offset, isControl, focused, ambiguous }: Sighted, method: string): FlowTarget {
    const { role, name: label, details = [], also, icon, id, href, value, ...rest } = locator;
    const name = this.#text(label);
    const groups = records.map(({ kind, texts, needed }) => {
      const filled = texts.map(this.#text);
      const templates = kind === "heading" ? filled.map((text) => text.replace(COUNT, "({{*}})")) : filled;
      return { kind, templates, needed, varies: filled.some(hasVariable) };
    });
    const row = groups.find(({ kind }) => kind === "row");
    const known = [name, ...groups.flatMap(({ templates }) => templates)];
    const cells = rowTexts.filter((text) => /^\{\{[^{}]+\}\}$/.test(this.#text(text)) && !known.includes(this.#text(text)));
    // A variable in another cell names the row, whose first text then differs with it.
    const isNamedByCell =
      !row?.varies && !hasVariable(name) && method !== "input.fill" && cells.some((text) => /\p{L}/u.test(text));
    const record = groups.flatMap((group) => {
      const { templates, needed, varies } = group;
      if (!varies) return needed && !(group === row && isNamedByCell) ? templates : [];
      // The number beside a row's name is that row's own, and another row has another.
      return templates.filter((template) => /\p{L}/u.test(template) || hasVariable(template));
    });
    const isOneRow = !isNamedByCell && !row?.varies && !hasVariable(name);
    const allDetails = [
      ...new Set([...(isNamedByCell ? [] : details), ...(method === "input.fill" ? [] : cells)].map(this.#text)),
    ];
    const under = groups.flatMap(({ kind, templates, needed, varies }) =>
      kind === "heading" && !needed && !varies && row ? templates : [],
    );
    const plain = templater(new Map());
    return {
      role,
      name,
      record: record.length > 0 ? record : undefined,
      details: allDetails.length > 0 ? allDetails : undefined,
      also: isOneRow ? also?.map(this.#text) : undefined,
      under: isOneRow && under.length > 0 ? under : undefined,
      ...mapTexts({ href, value, frame }, this.#text),
      ...mapTexts({ icon, id, ...rest }, plain),
      offset: isControl && method !== "input.drag" ? undefined : offset,
      focused,
      ambiguous: ambiguous || undefined,
    };
  }

  #param(step: Taken, name: string, value: unknown): unknown {
    if (name === "url") return this.url(String(value));
    if (name === "files") {
      const variable = this.#freeName("file");
      this.variables[variable] = { type: "files" };
      return `{{${variable}}}`;
    }
    if (!TEXT_PARAMS.test(name)) return value;
    const passwords = passwordsOf(step);
    if (passwords.length === 0) return mapTexts(value, this.#typed);
    if (name === "html") return undefined;
    const parts = step.method === "input.type" ? String(value).split(/([\t\r\n]+)/) : [String(value)];
    return parts.map((part) => (passwords.includes(part) ? `{{${this.#passwords.get(part)}}}` : this.#typed(part))).join("");
  }

  step(taken: Taken): Step {
    const { method, target, to, dialog, popup, effects } = taken;
    const params = Object.entries(taken.params).map(([name, value]) => [name, this.#param(taken, name, value)]);
    return {
      method,
      popup,
      target: target && this.#target(target, method),
      to: to && this.#target(to, method),
      dialog: dialog && { type: dialog.type, message: this.#text(dialog.message) },
      params: params.length > 0 ? Object.fromEntries(params) : undefined,
      effects: effects.size > 0 ? [...effects] : undefined,
    };
  }
}

export function composeFlow(taken: Taken[], url: string, given: Record<string, string>): { flow: Flow; warnings: string[] } {
  const composer = new Composer(taken, given);
  const steps = taken.map((step) => composer.step(step));
  const startUrl = url === "about:blank" || steps[0]?.method === "page.navigate" ? undefined : composer.url(url);
  const flow = defined<Flow>({ version: FLOW_VERSION, startUrl, variables: composer.variables, steps });
  const used = new Set<string>();
  mapTexts([startUrl, steps], (text) => {
    for (const name of variablesIn(text)) used.add(name);
    return text;
  });
  const unused = Object.keys(given).filter((name) => !used.has(name));
  const inDoubt = steps.flatMap(({ target, to }, index) =>
    [target, to].flatMap((each) =>
      each?.ambiguous ? `Step ${index} will stop: nothing tells its ${targetText(each)} from another.` : [],
    ),
  );
  return {
    flow,
    warnings: [
      ...unused.map((name) => `The text of ${quoted(name)} is in no step, so that variable changes nothing.`),
      ...inDoubt,
    ],
  };
}
