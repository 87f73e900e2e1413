// Turns what was recorded into a flow: texts become templates, and passwords and uploads become variables.

import { mapTexts } from "../lib/map-texts.js";
import { WILDCARD } from "../lib/pattern.js";
import { quoted, withoutLogin } from "../rpc/errors.js";
import { FLOW_VERSION, type Flow, type FlowTarget, type Step, type Variable } from "../rpc/flow.js";
import { invalidParams } from "../rpc/validate.js";
import type { Described } from "./describe-target.js";
import { MIN_SOUGHT_PASSWORD, passwordsIn } from "./passwords.js";
import { defined, type Taken, TEXT_PARAMS } from "./steps.js";
import { templater, variablesIn } from "./template.js";
import { targetText } from "./text.js";

/** A typed quantity such as 2 is often also in an unrelated name, such as "Pack 2", so it does not become a variable there. */
const SMALL_NUMBER = /^\d{1,2}$/;
const COUNT = /\(\d{1,3}\)$/;

const inUrl = (text: string): string[] => [
  text,
  encodeURIComponent(text.toWellFormed()),
  new URLSearchParams({ v: text }).toString().slice(2),
];
const ANY = "{{*}}";

const hasVariable = (template: string): boolean => variablesIn(template).some((name) => name !== "*");
const unlessEmpty = (texts: string[]): string[] | undefined => (texts.length > 0 ? texts : undefined);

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
  /** Whether a step so far has put a variable in a field. */
  #hasTypedVariable = false;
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
    // A page may show its own host with no scheme, and that differs with a variable that is the site's address.
    const hosts = [...names.keys()]
      .filter((text) => /^https?:/.test(text) && URL.canParse(text))
      .map((url) => [new URL(url).host, "*"] as const);
    const text = templater(new Map([...hosts, ...naming]));
    this.#text = (written) => text(written).replaceAll(WILDCARD, ANY);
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

  /** Sorts the texts of a target's records into those that must always hold and those that hold only in the recorded row. */
  #recordsOf(
    { records }: Described,
    name: string,
    method: string,
  ): Pick<FlowTarget, "record" | "details" | "shows" | "pickedBy"> {
    const [record, details, shows, pickedBy]: [string[], string[], string[], string[]] = [[], [], [], []];
    for (const { kind, name: names, details: texts, edited, common } of records) {
      const isRow = kind === "row" || kind === "box";
      const template = (text: string): string => {
        // "Send $10 to Anna" in a dialog is about the 10 that was typed, while "Pack 10" in a list is not.
        const filled =
          kind === "dialog" || edited.includes(text) ? this.#typed(text).replaceAll(WILDCARD, ANY) : this.#text(text);
        // A total that came with typing will differ once a variable is typed instead.
        if (this.#hasTypedVariable && edited.includes(text) && !hasVariable(filled)) return ANY;
        return kind === "heading" ? filled.replace(COUNT, `(${ANY})`) : filled;
      };
      const [own, cells] = [names.map(template), texts.map(template)];
      const picking = isRow && method !== "input.fill" ? cells.filter(hasVariable) : [];
      const variables = isRow ? [name, ...own, ...picking].flatMap(variablesIn).filter((each) => each !== "*") : [];
      // Where a variable is a whole cell, such as the customer, the row's first text differs with it as its other cells do.
      const isWholeCell = (text: string): boolean =>
        !common.includes(texts[cells.indexOf(text)] ?? "") &&
        /^\{\{[^{}]+\}\}$/.test(text) &&
        /\p{L}/u.test(texts[cells.indexOf(text)] ?? "");
      const isNamedByCell = kind === "row" && ![name, ...own].some(hasVariable) && picking.some(isWholeCell);
      // When the name is a variable, the number before it will differ too.
      const lasts = (text: string): boolean =>
        text !== ANY && (variables.length === 0 || hasVariable(text) || (!isNamedByCell && /\p{L}/u.test(text)));
      record.push(...own.filter(lasts));
      details.push(...picking);
      shows.push(...own.filter((text) => !lasts(text)), ...cells.filter((text) => !picking.includes(text)));
      pickedBy.push(...variables);
    }
    return { record: unlessEmpty(record), details: unlessEmpty(details), shows, pickedBy: unlessEmpty([...new Set(pickedBy)]) };
  }

  #target(described: Described, method: string): FlowTarget {
    const { locator, frame, offset, isControl, focused, ambiguous } = described;
    const { role, name: label, record: _record, shows: _shows, href, value, ...marks } = locator;
    const name = this.#text(label);
    return {
      role,
      name,
      ...this.#recordsOf(described, name, method),
      ...mapTexts({ href, value, frame }, this.#text),
      ...mapTexts(marks, templater(new Map())),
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
    const step: Step = {
      method,
      popup,
      target: target && this.#target(target, method),
      to: to && this.#target(to, method),
      dialog: dialog && { type: dialog.type, message: this.#text(dialog.message) },
      params: params.length > 0 ? Object.fromEntries(params) : undefined,
      effects: effects.size > 0 ? [...effects] : undefined,
    };
    this.#hasTypedVariable ||=
      method.startsWith("input.") && params.flat(2).some((each) => typeof each === "string" && hasVariable(each));
    return step;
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
