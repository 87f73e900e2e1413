// Drives a tab as a model does: it knows only the text that it was shown, and acts on the refs in that text.
import { expect, onTestFinished } from "vitest";
import { errorText } from "../../../cli/text/errors.ts";
import { resultText } from "../../../cli/text/results.ts";
import { TabwireError } from "../../../rpc/errors.ts";
import { addToTally } from "./tally.js";

export const errorTextOf = (error) => errorText(new TabwireError(error.kind, error.message, error));

/** A line without its mark, indentation, ref and focus, none of which makes its text news. */
const bare = (line) => line.replace(/^(?:[-+~] )? *(?:\[\d+\] )?| focused$/g, "");

const REF_LINE = /^(?:[+~] )? *\[(\d+)\] /;
const GONE_LINE = /^- *\[(\d+)\] /;
const fits = (line, pattern) => (typeof pattern === "string" ? line.includes(pattern) : pattern.test(line));

function refAmong(lines, gone, { line: wanted, after, nth = 0 }) {
  const start = after === undefined ? 0 : lines.findIndex((line) => fits(line, after));
  const refs = lines
    .slice(start < 0 ? lines.length : start)
    .filter((line) => REF_LINE.test(line) && fits(line, wanted))
    .map((line) => Number(REF_LINE.exec(line)[1]));
  return refs.filter((ref) => !gone.has(ref)).at(nth);
}

export class Agent {
  /** Each snapshot and diff since the last snapshot, newest first, as lines. */
  #shown = [];
  #gone = new Set();
  #tally = { actions: 0, refused: [], unsettled: [], silent: [], chars: 0, repeated: 0, looks: 0, calls: 0, shown: 0 };
  /** Every line that the agent has been shown. */
  #seen = new Set();

  /** `page` is a driver from the main suite's fixture. A visit that is no job is not counted. A popup's work counts for its `opener`. */
  constructor(page, { counts = true, opener } = {}) {
    this.page = page;
    if (opener) {
      this.#tally = opener.#tally;
      return;
    }
    onTestFinished(({ task }) => {
      if (counts) addToTally({ flow: task.name, suite: task.file.name, ...this.#tally });
      const { refused, unsettled, silent } = this.#tally;
      expect({ refused, unsettled, silent }).toEqual({ refused: [], unsettled: [], silent: [] });
    });
  }

  #log(text) {
    if (process.env.TEST_VERBOSE) console.log(text);
  }

  #read(diff = "") {
    const lines = diff.split("\n");
    for (const line of lines) if (GONE_LINE.test(line)) this.#gone.add(Number(GONE_LINE.exec(line)[1]));
    for (const line of lines) if (REF_LINE.test(line)) this.#gone.delete(Number(REF_LINE.exec(line)[1]));
    this.#shown.unshift(lines.filter((line) => !line.startsWith("- ")));
  }

  async open(url) {
    const { settled } = await this.page.call("page.navigate", { url, settle: true });
    if (settled === false) this.#tally.unsettled.push(`navigate ${url}`);
    return this.look();
  }

  /** For an application that takes longer to start than a page is given to settle. `text` shows once it has. */
  async start(url, text) {
    await this.call("page.navigate", { url, settle: true });
    return this.waitFor(text);
  }

  /** A call that needs no ref from what was shown. */
  async call(method, params) {
    const result = await this.page.call(method, params);
    this.#count(resultText(method, result));
    return result;
  }

  #count(text) {
    this.#tally.calls++;
    this.#tally.shown += text.length;
  }

  /** With the navigation or the wait before it, this is one call of the CLI. */
  async look() {
    const text = await this.page.text();
    this.#count(text);
    this.#log(`> snapshot\n${text}`);
    this.#shown = [text.split("\n")];
    for (const line of this.#shown[0]) this.#seen.add(bare(line));
    this.#gone.clear();
    return text;
  }

  /** For what comes by itself, later than an action settles: an application's start, or a kernel's output. */
  async waitFor(text, more) {
    await this.page.call("page.wait", { text, timeoutMs: 60_000, ...more });
    return this.look();
  }

  /**
   * A target: the `nth` ref line that fits `line`, below the first line that fits `after`. Each is a text or a regular
   * expression. It takes a new snapshot only where it has been shown no such line.
   */
  async find(line, more) {
    const query = { line, ...more };
    const search = () => this.#shown.map((lines) => refAmong(lines, this.#gone, query)).find(Boolean);
    if (!search()) this.#tally.looks++;
    const ref = search() ?? (await this.look().then(search));
    if (!ref) throw new Error(`No ref for ${line} in:\n${this.#shown[0].join("\n")}`);
    return { ref, query };
  }

  /** A target is one from `find`, which keeps its ref, or the `line` to find now. */
  async #target(given) {
    return given === undefined || given.ref ? given : this.find(given);
  }

  async #send(method, params) {
    const label = `${method} ${JSON.stringify(params).slice(0, 200)}`;
    this.#log(`> ${label}`);
    this.#tally.actions++;
    const result = await this.page.call(method, { ...params, settle: true, brief: true }).catch((error) => {
      this.#log(errorTextOf(error));
      throw error;
    });
    const text = resultText(method, result);
    this.#log(text);
    this.#count(text);
    this.#tally.chars += text.length;
    // A line that says what went is news, though its text was shown before.
    const printed = [result.meanwhile, result.changes]
      .flatMap((diff) => diff?.split("\n") ?? [])
      .filter((line) => !line.startsWith("- "));
    for (const line of printed) if (line && this.#seen.has(bare(line))) this.#tally.repeated += line.length + 1;
    for (const line of printed) this.#seen.add(bare(line));
    if (result.settled === false) this.#tally.unsettled.push(label);
    this.#read(result.meanwhile);
    if (result.changes?.startsWith("~ page\n")) this.#shown = [];
    this.#read(result.changes);
    return result;
  }

  /**
   * Every action in a flow is one that a person could take, so any refusal is needless. It is counted, and the flow
   * goes on from a new snapshot, as a model would. Unless `quiet`, the application changes, and the result must say so.
   */
  async act(verb, given, { quiet = false, ...params } = {}) {
    const method = verb.includes(".") ? verb : `input.${verb}`;
    const [target, to] = [await this.#target(given), await this.#target(params.to)];
    const send = () =>
      this.#send(method, to ? { ...params, from: { ref: target.ref }, to: { ref: to.ref } } : { ...params, ref: target?.ref });
    const result = await send().catch(async (error) => {
      this.#tally.refused.push(`${method} ${target?.query.line}: ${error.kind} ${error.message}`);
      if (error.inputSent !== "no" || !target) throw error;
      await this.look();
      for (const each of to ? [target, to] : [target]) each.ref = (await this.find(each.query.line, each.query)).ref;
      return send();
    });
    const told = result.changes || result.visual || result.flashed || Object.keys(result.effects).length > 0;
    if (!told && !quiet) this.#tally.silent.push(`${method} ${target?.query.line ?? JSON.stringify(params)}`);
    return result;
  }

  click = (target, params) => this.act("click", target, params);
  hover = (target, params) => this.act("hover", target, { quiet: true, ...params });
  fill = (target, value, params) => this.act("fill", target, { value, ...params });
  type = (target, text, params) => this.act("type", target, { text, ...params });
  press = (target, key, params) => this.act("press", target, { key, ...params });
  select = (target, options, params) => this.act("select", target, { options: [options].flat(), ...params });
  check = (target, checked = true, params = {}) => this.act("check", target, { checked, ...params });
  drag = (target, to, params) => this.act("drag", target, { to, ...params });
}
