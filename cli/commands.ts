import { statSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import type { Client, Params } from "../client/node.js";
import { isKind, messageOf, quoted, TabwireError } from "../rpc/errors.js";
import { inProtocolTerms, type Wording } from "../rpc/hint.js";
import type { ActionResult } from "../rpc/methods/acting.js";
import { isMethod, METHOD_NAMES, METHODS, type MethodName, type Result } from "../rpc/methods/index.js";
import { paramsOf } from "../rpc/openrpc.js";
import { addCdpUrl } from "./cdp-url.js";
import { saveDownload } from "./files.js";
import { addFindOptions, addParamOptions, kebab, parseJson, withFind } from "./flags.js";
import { addFlowCommands } from "./flows/commands.js";
import { addWhereOptions, noteOtherTabs, placed, print, type Where, withClient } from "./remote.js";
import { addScriptCommand } from "./script.js";
import { CUSTOM_METHODS, parseTarget, SPECS, type Spec } from "./specs.js";
import { ARRIVAL_CHARS, cutText, resultText, rowCountText, snapshotBodyText } from "./text/results.js";

type Values = Record<string, unknown>;

const PLACE_PARAMS = ["tab", "session", "client"];
const GROUPS: Record<string, string | undefined> = { page: "Reading and navigating:", input: "Acting:", dialog: "Acting:" };
const OTHER_GROUP = "Sessions, tabs and the gateway:";

const call = (client: Client, method: MethodName, params: Values): Promise<object> =>
  (client.call as (method: string, params: Values) => Promise<object>)(method, params);

const argName = (slot: string): string => slot.replace(/[^\w]/g, "");

/** The optional target comes first, so it is there only where no flag names one and there is a word to spare. */
function assignArgs({ args = "", entersAtFocus }: Spec, words: string[], options: Values): Values {
  const allSlots = args.split(" ").filter(Boolean);
  const slots = options.secret === undefined ? allSlots : allSlots.filter((slot) => slot === "[target]");
  const required = slots.filter((slot) => slot.startsWith("<")).length;
  const flagsTarget = (options.ref ?? options.selector ?? options.find ?? options.x) !== undefined;
  const hasTarget = words.length > required && !flagsTarget;
  const isLoneRef = words.length === 1 && /^\d+$/.test(words[0] as string) && slots[0] === "[target]" && !flagsTarget;
  // These need no target, so a lone number is what to enter.
  if (isLoneRef && required === 1 && !entersAtFocus) {
    throw new Error(`Missing ${slots[1]}: ${words[0]} reads as a ref. The arguments are: ${slots.join(" ")}`);
  }
  const values: Values = {};
  const rest = [...words];
  for (const slot of slots) {
    if (slot === "[target]") Object.assign(values, hasTarget && parseTarget(rest.shift() as string));
    else if (rest.length > 0) values[argName(slot)] = slot.includes("...") ? rest.splice(0) : rest.shift();
    else if (slot.startsWith("<")) throw new Error(`Missing ${slot}. The arguments are: ${slots.join(" ")}`);
  }
  if (rest.length > 0)
    throw new Error(`Too many arguments; put quotes around text with spaces. The arguments are: ${slots.join(" ")}`);
  return values;
}

function splitOptions({ gateway, token, session, tab, client, json, ...params }: Values): { where: Where; params: Values } {
  return { where: { gateway, token, session, tab, client, json } as Where, params };
}

function commandName({ method, name }: Spec): string {
  const [group = "", short = ""] = method.split(".");
  return name ?? (GROUPS[group] ? short : `${group}-${short}`);
}

function commandFor(method: string): string {
  if (method === "rpc.discover") return "the command's --help";
  if (method === "recording.start" || method === "recording.stop") return `"tabwire record ${method.split(".")[1]}"`;
  return isMethod(method) ? `"tabwire ${commandName(SPECS.find((spec) => spec.method === method) ?? { method })}"` : method;
}

const optionNamed = (param: string): string => (param === "variables" ? "--var" : `--${kebab(param)}`);

/** Here a method is a command, and a param an option. */
export const inCommandTerms: Wording = (term) => {
  if ("method" in term) return commandFor(term.method);
  if ("raise" in term) return `raise ${optionNamed(term.raise)}`;
  return inProtocolTerms({ give: optionNamed(term.give), value: term.value, to: term.to && commandFor(term.to) });
};

const SAVED_NOTES: Partial<Record<MethodName, (result: never) => string>> = {
  "page.table": rowCountText,
  "page.screenshot": cutText,
};

const popupAdvice = ({ effects }: Partial<ActionResult>): string =>
  effects?.popup ? `\nAdd --tab ${effects.popup.tab} to use the popup.` : "";

/** The navigation has happened, so a page that cannot be read is no failure of the command. */
async function arrivedPageText(client: Client, tab: string, { download }: Partial<Result<"page.navigate">>): Promise<string> {
  if (download) return "";
  const reading = client.call("page.snapshot", { tab, maxChars: ARRIVAL_CHARS, inlineCompounds: true });
  return `\n${await reading.then(snapshotBodyText, (error: unknown) => `The page cannot be read now: ${messageOf(error)}`)}`;
}

function addMethodCommand(program: Command, spec: Spec): void {
  const { method, args = "", fixed = {} } = spec;
  const [group = "", short = ""] = method.split(".");
  const slots = args.split(" ").filter(Boolean);
  const all = paramsOf(method);
  const taken = [
    ...PLACE_PARAMS,
    "keepFailure",
    "leaseId",
    "inlineCompounds",
    "summary",
    "find",
    ...(spec.without ?? []),
    ...Object.keys(fixed),
    ...slots.filter((slot) => slot.startsWith("<")).map(argName),
  ];
  const description = spec.description ?? METHODS[method].description;
  const command = program
    .command(commandName(spec))
    .helpGroup(GROUPS[group] ?? OTHER_GROUP)
    .summary(description.split(/(?<=\.) /)[0] as string)
    .description(description)
    .usage(`${args} [options]`.trim())
    .allowExcessArguments();
  if (spec.name && GROUPS[group] && group !== "dialog" && !spec.fixed) command.alias(short);
  if (slots.includes("[target]"))
    command.addHelpText(
      "after",
      "\nA target is a ref from a snapshot (7) or a CSS selector; for the pointer, also x,y.\nOr leave it out, and give --role, --name and --record.\nPut -- before text that starts with a dash.",
    );
  const settles = all.some(({ name }) => name === "settle");
  addParamOptions(
    command,
    all.filter(({ name }) => !taken.includes(name) && name !== "settle" && name !== "brief"),
  );
  const finds = all.some(({ name }) => name === "find");
  if (finds) addFindOptions(command);
  if (all.some(({ name }) => name === "brief")) command.option("--no-brief", "Print every line of a diff.");
  if (settles) command.option("--no-settle", "Return without waiting for the page to settle, and print no changes.");
  addWhereOptions(command).action(async () => {
    const { where, params: options } = splitOptions(finds ? withFind(command.opts()) : command.opts());
    const given: Values = {
      ...options,
      ...(!where.json && spec.forReader),
      ...assignArgs(spec, command.args, options),
      ...fixed,
    };
    const { file, ...params } = (await spec.prepare?.(given)) ?? given;
    await withClient(
      where,
      async (client) => {
        const placedParams = await placed(client, where, method, params);
        const result = await call(client, method, placedParams).catch((error: unknown) => {
          // Words that match nothing as a selector were probably text, or in the wrong order.
          if (!isKind(error, "ELEMENT_NOT_FOUND", "INVALID_SELECTOR") || !/^[\p{L} ]+$/u.test(String(params.selector ?? "")))
            throw error;
          throw error.with({
            hint: [
              `Usage: tabwire ${command.name()} ${args}. A target is a ref or a CSS selector, not text; a name goes in --name. `,
              ...error.hintParts,
            ],
          });
        });
        spec.verify?.(result as never, params);
        if (typeof file === "string") await spec.save?.(result as never, file);
        const page = spec.showsPage && !where.json && (await arrivedPageText(client, placedParams.tab as string, result));
        print(where, result, () =>
          file
            ? `Saved ${file} ${SAVED_NOTES[method]?.(result as never) ?? ""}`.trimEnd()
            : resultText(method, result) + popupAdvice(result) + (page || ""),
        );
        if (!params.tab && (result as { url?: string }).url === "about:blank") await noteOtherTabs(client, where);
      },
      [method, params],
    );
  });
}

function addCall(program: Command): void {
  const command = program
    .command("call")
    .helpGroup(OTHER_GROUP)
    .description("Call any method. The tab or session is filled in where it is left out.");
  addWhereOptions(command.argument("<method>").argument("[params]", "JSON, or a file that holds it", parseJson, {})).action(
    async (method: string, params: Values, where: Where) => {
      if (!isMethod(method))
        throw new TabwireError("METHOD_NOT_FOUND", `There is no method ${quoted(method)}.`, {
          hint: `The methods are ${METHOD_NAMES.join(", ")}.`,
        });
      await withClient(
        where,
        async (client) => {
          const result = await call(client, method, await placed(client, where, method, params));
          print(where, result, () => JSON.stringify(result, null, 2));
        },
        [method, params],
      );
    },
  );
}

function addEvents(program: Command): void {
  const command = program
    .command("events")
    .helpGroup(OTHER_GROUP)
    .description("Print the session's events as they happen, until Ctrl-C.");
  addParamOptions(
    command,
    paramsOf("events.subscribe").filter(({ name }) => !PLACE_PARAMS.includes(name)),
  );
  addWhereOptions(command).action(async () => {
    const { where, params } = splitOptions(command.opts());
    await withClient(
      where,
      async (client) => {
        const stream = await client.events(
          (await placed(client, where, "events.subscribe", { ...params, tab: where.tab })) as Params<"events.subscribe">,
        );
        console.error(stream.missed ? "Listening. Some earlier events are no longer kept." : "Listening.");
        for await (const event of stream) {
          print(where, event, () =>
            [event.seq, event.type, event.tab, event.by && `by ${event.by}`, JSON.stringify(event.data)]
              .filter(Boolean)
              .join(" "),
          );
        }
      },
      ["events.subscribe", params],
    );
  });
}

function addDownload(program: Command): void {
  const command = program.command("download").helpGroup("Acting:").description("Save a download, waiting for its last byte.");
  addWhereOptions(
    command.argument("<download>", "its id").argument("[file]", "default: the page's name for it, never over an existing file"),
  ).action((download: string, file: string | undefined, where: Where) =>
    withClient(where, async (client) => {
      const isFolder = file === undefined || !!statSync(file, { throwIfNoEntry: false })?.isDirectory();
      const saved = await saveDownload(
        client,
        download,
        (suggested) => (isFolder ? join(file ?? ".", suggested) : (file as string)),
        !isFolder,
      );
      print(where, saved, () => `Saved ${saved.file} (${saved.size} bytes)`);
    }),
  );
}

export function addClientCommands(program: Command): void {
  const unlisted = METHOD_NAMES.filter(
    (method) => !CUSTOM_METHODS.includes(method) && !SPECS.some((spec) => spec.method === method),
  );
  for (const spec of [...SPECS, ...unlisted.map((method) => ({ method }))]) addMethodCommand(program, spec);
  addDownload(program);
  addScriptCommand(program);
  addFlowCommands(program);
  addEvents(program);
  addCall(program);
  addCdpUrl(program, OTHER_GROUP);
}
