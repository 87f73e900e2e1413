// Fills in a flow's variables, and checks it whole, before anything runs.

import { escapeHtml } from "../lib/escape.js";
import { mapTexts } from "../lib/map-texts.js";
import { WILDCARD } from "../lib/pattern.js";
import { quoted } from "../rpc/errors.js";
import type { Flow, FlowTarget, Step, VariableValues } from "../rpc/flow.js";
import { ANY_NUMBER, SOME_NUMBER } from "./proof/wording.js";
import { badFlow } from "./read.js";
import { defined, KEY_METHODS, STEP_PARAMS, TEXT_PARAMS } from "./steps.js";
import { fill, variablesIn } from "./template.js";

const AIMING_PARAMS = [
  "tab",
  "ref",
  "selector",
  "find",
  "nth",
  "frame",
  "x",
  "y",
  "from",
  "to",
  "expect",
  "dialog",
  "idempotencyKey",
];

export class Expander {
  constructor(
    private readonly flow: Flow,
    private readonly given: VariableValues,
  ) {
    const known = Object.keys(flow.variables ?? {});
    const unknown = Object.keys(given).find((name) => !known.includes(name));
    // A misspelt name would leave its variable at the recorded value.
    if (unknown !== undefined)
      throw badFlow(`The flow has no variable ${quoted(unknown)}.`, `Its variables are: ${known.join(", ") || "none"}.`);
  }

  #valueOf(name: string): VariableValues[string] {
    const { variables = {} } = this.flow;
    if (!Object.hasOwn(variables, name))
      throw badFlow(`The flow uses the variable ${quoted(name)}, which is not among its variables.`);
    const value = Object.hasOwn(this.given, name) ? this.given[name] : variables[name]?.default;
    if (value === undefined)
      throw badFlow(`The variable ${quoted(name)} is missing.`, [{ give: "variables" }, " with its value."]);
    return value;
  }

  #textOf = (name: string): string => {
    const value = this.#valueOf(name);
    if (typeof value === "object") throw badFlow(`The variable ${quoted(name)} must be a text.`, "Give it as one.");
    return String(value).toWellFormed().replaceAll(WILDCARD, "");
  };

  #patternOf = (name: string): string => (name === "*" ? WILDCARD : this.#textOf(name));

  /** A variable at the start is the site's address. Any other is data, and cannot change the rest of the URL. */
  url(template: string): string {
    return fill(template, (name, at) => {
      if (at === 0) return this.#textOf(name);
      if (/(^|\/)\.\.?(\/|$)/.test(this.#textOf(name)) && !/[?#]/.test(template.slice(0, at)))
        throw badFlow(`The variable ${quoted(name)} would lead out of the URL's path.`, "Give it another text.");
      const encoded = encodeURIComponent(this.#textOf(name)).replaceAll("%3A", ":");
      const isPath = this.flow.variables?.[name]?.default?.includes("/") && !/[?#]/.test(template.slice(0, at));
      return isPath ? encoded.replaceAll("%2F", "/") : encoded;
    });
  }

  #target(written: FlowTarget | undefined): FlowTarget | undefined {
    if (!written) return undefined;
    const { pickedBy = [], mayBecome = {}, ...rest } = written;
    const isAnotherRow = pickedBy.some((name) => this.#textOf(name) !== this.flow.variables?.[name]?.default);
    const isVaried = Object.entries(this.given).some(
      ([name, value]) => typeof value !== "object" && String(value) !== this.flow.variables?.[name]?.default,
    );
    const shows = written.shows?.map((text) => (isVaried && Object.hasOwn(mayBecome, text) ? (mayBecome[text] as string) : text));
    // As the page's texts are read: with single spaces, and in one Unicode form.
    const filled = (text: string): string => fill(text, this.#patternOf).replace(/\s+/g, " ").trim().normalize();
    return mapTexts({ ...rest, shows: isAnotherRow ? undefined : shows }, filled);
  }

  #param({ method }: Step, name: string, value: unknown): unknown {
    const texts =
      method === "page.wait" && /^(url|text)$/.test(name)
        ? variablesIn(String(value)).map((each) => this.#textOf(each.trim()))
        : [];
    if (texts.some((text) => !text.trim() || (name === "url" && text.includes("*"))))
      throw badFlow("A variable in this wait is empty or a pattern, so the wait would prove nothing.", "Give it another text.");
    if (name === "url" && typeof value === "string") return this.url(value);
    if (name === "files" && typeof value === "string") {
      const variable = variablesIn(value)[0] ?? value;
      const files = this.#valueOf(variable);
      if (typeof files !== "object")
        throw badFlow(`The variable ${quoted(variable)} must be files.`, "Give a list of {name, data}, with data in base64.");
      return [files].flat();
    }
    if (!TEXT_PARAMS.test(name)) return value;
    return mapTexts(value, (template) =>
      fill(template, (variable) => {
        const text = this.#textOf(variable);
        const hadKeys = /[\t\n]/.test(this.flow.variables?.[variable]?.default ?? "");
        if (method === "input.type" && /[\t\r\n]/.test(text) && !hadKeys)
          throw badFlow(
            `The variable ${quoted(variable)} has a tab or a line break, which this step would press as a key.`,
            "Take it out, or make the step an input.fill.",
          );
        return name === "html" ? escapeHtml(text) : text;
      }),
    );
  }

  step(step: Step): Step {
    const { method, target, to, dialog, params = {} } = step;
    if (!Object.hasOwn(STEP_PARAMS, method))
      throw badFlow(`${quoted(method)} cannot be a step of a flow.`, `The steps are: ${Object.keys(STEP_PARAMS).join(", ")}.`);
    const aiming = AIMING_PARAMS.find((name) => name in params && !STEP_PARAMS[method]?.includes(name));
    if (aiming) throw badFlow(`A step names its element in "target", so it cannot have the param ${quoted(aiming)}.`);
    if (!!to !== (method === "input.drag" && !params.offset))
      throw badFlow('"to" goes with input.drag, which needs it or an "offset".');
    if (target?.focused && !KEY_METHODS.test(method))
      throw badFlow('"focused" goes with input.type, input.press and input.paste.');
    return defined({
      ...step,
      target: this.#target(target),
      to: this.#target(to),
      proof: mapTexts(step.proof, (text) => fill(text, (name) => (name === ANY_NUMBER ? SOME_NUMBER : this.#patternOf(name)))),
      dialog: mapTexts(dialog, (text) => fill(text, this.#patternOf)),
      params: Object.fromEntries(Object.entries(params).map(([name, value]) => [name, this.#param(step, name, value)])),
    });
  }
}
