// Turns what was recorded into a flow: texts become templates, and passwords and uploads become variables.

import { mapTexts } from "../lib/map-texts.js";
import { quoted, withoutLogin } from "../rpc/errors.js";
import { FLOW_VERSION, type Flow, type FlowTarget, type Step, type Variable } from "../rpc/flow.js";
import { invalidParams } from "../rpc/validate.js";
import { composeRecords, namedIn } from "./compose-records.js";
import type { Described } from "./describe-target.js";
import { MIN_SOUGHT_PASSWORD, passwordsIn } from "./passwords.js";
import { addProofs, markCommit } from "./proof/place.js";
import { defined, type Taken, TEXT_PARAMS } from "./steps.js";
import { templater, variablesIn } from "./template.js";
import { targetText } from "./text.js";

/** A typed quantity such as 2 is often also in an unrelated name, such as "Pack 2", so it does not become a variable there. */
const SMALL_NUMBER = /^\d{1,2}$/;

const inUrl = (text: string): string[] => [
  text,
  encodeURIComponent(text.toWellFormed()),
  new URLSearchParams({ v: text }).toString().slice(2),
];

function passwordsOf({ method, params, target }: Taken): string[] {
  const text = params.value ?? params.text;
  // Keys that go to no field are shortcuts.
  return target && typeof text === "string" ? passwordsIn(text, target, method === "input.type") : [];
}

class Composer {
  readonly variables: Record<string, Variable> = {};
  readonly #passwords = new Map<string, string>();
  readonly #typed: (text: string) => string;
  /** For a page's text that may repeat what was typed. */
  readonly #shown: (text: string) => string;
  readonly #text: (text: string) => string;
  readonly #varies = { edit: false, field: false };
  readonly #url: (text: string) => string;
  /** For a proof, where the page may show a variable in capitals. */
  readonly said: (text: string) => string;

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
    // A page may show its own host with no scheme, and that differs with a variable that is the site's address.
    const hosts = [...names.keys()]
      .filter((text) => /^https?:/.test(text) && URL.canParse(text))
      .map((url) => [new URL(url).host, "*"] as const);
    this.#typed = templater(names);
    this.#shown = templater(new Map([...hosts, ...names]));
    const cased = [...names].flatMap(([text, name]) =>
      [text.toUpperCase(), text.toLowerCase()].map((form) => [form, name] as const),
    );
    this.said = templater(new Map([...hosts, ...cased, ...names]));
    this.#text = templater(new Map([...hosts, ...naming]));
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

  #target(described: Described, method: string): FlowTarget {
    const { locator, records, frame, offset, isControl, focused, ambiguous } = described;
    const { role, name: label, record: _record, shows: _shows, href, value, ...marks } = locator;
    const name = this.#text(label);
    return {
      role,
      name,
      ...composeRecords(records, name, {
        template: (text, asTyped) => (asTyped ? this.#shown : this.#text)(text),
        varies: this.#varies,
        isFill: method === "input.fill",
      }),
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
    const { method, target, to, dialog, popup, effects, selected } = taken;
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
    const hasVariable = (template: unknown): boolean => namedIn(String(template ?? "")).length > 0;
    const takesVariable = params.flat(2).some(hasVariable);
    if (selected && !takesVariable) step.selected = selected;
    this.#varies.edit ||= method.startsWith("input.") && takesVariable;
    // A variable that opens a URL is only the site.
    const leadsToRecord =
      !!step.target?.pickedBy || [step.target?.name, String(step.params?.url ?? "").slice(2)].some(hasVariable);
    this.#varies.field ||= leadsToRecord || this.#varies.edit;
    return step;
  }
}

export function composeFlow(taken: Taken[], url: string, given: Record<string, string>): { flow: Flow; warnings: string[] } {
  const composer = new Composer(taken, given);
  const steps = taken.map((step) => composer.step(step));
  const startUrl = url === "about:blank" || steps[0]?.method === "page.navigate" ? undefined : composer.url(url);
  const used = new Set<string>();
  mapTexts([startUrl, steps], (text) => {
    for (const name of variablesIn(text)) used.add(name);
    return text;
  });
  const unused = Object.keys(given).filter((name) => !used.has(name));
  // With a password such as "admin", the user's name or a heading may be the same word.
  const reused = steps.flatMap(({ target, params }, index) => {
    const texts = JSON.stringify([target, taken[index]?.target?.isPassword || taken[index]?.method === "input.type" || params]);
    const name = variablesIn(texts).find((each) => composer.variables[each]?.type === "password");
    return name
      ? `Step ${index} has the text of the password outside a password field, as {{${name}}}. Write the text there if it is no password.`
      : [];
  });
  const inDoubt = steps.flatMap(({ target, to }, index) =>
    [target, to].flatMap((each) =>
      each?.ambiguous ? `Step ${index} will stop: nothing tells its ${targetText(each)} from another.` : [],
    ),
  );
  const texts = Object.entries(given).filter(([name]) => composer.variables[name]?.type !== "password");
  const said = { template: composer.said, texts: Object.fromEntries(texts) };
  addProofs(steps, taken, said);
  const marked = markCommit({ startUrl, steps }, taken, said);
  return {
    flow: defined<Flow>({ version: FLOW_VERSION, startUrl, variables: composer.variables, steps }),
    warnings: [
      ...unused.map((name) => `The text of ${quoted(name)} is in no step, so that variable changes nothing.`),
      ...inDoubt,
      ...reused,
      ...marked,
    ],
  };
}
