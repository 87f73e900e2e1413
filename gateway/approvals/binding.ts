// What `--writes`, `--allow-write` and a token's own keys ask of an agent, and who may change a session's rule.
import * as v from "valibot";
import { covers } from "../../browser/writes/patterns.js";
import { checked } from "../../lib/json-file.js";
import type { Role } from "../../rpc/define.js";
import { TabwireError } from "../../rpc/errors.js";
import { WRITE_MODES, type WriteMode, type WritePattern, type WriteRule, writeMode, writePatterns } from "../../rpc/writes.js";
import type { ServeOptions } from "../options.js";

/** A caller, as far as writes go. */
export interface Writer {
  role: Role;
  writeRule: WriteRule;
}

export const NO_RULE: WriteRule = { writes: "allow", allowWrites: [] };

/** A program that calls `serve` may have misspelt the rule, which must not pass for none. */
export function ruleFromOptions({ writes = "allow", allowWrite = [] }: ServeOptions): WriteRule {
  const given = checked(v.object({ writes: writeMode, allowWrite: writePatterns }), { writes, allowWrite }, "the options");
  return { writes: given.writes, allowWrites: given.allowWrite };
}

export const isLooserMode = (mode: WriteMode, than: WriteMode): boolean => WRITE_MODES.indexOf(mode) < WRITE_MODES.indexOf(than);

const isAmong = (pattern: WritePattern, patterns: WritePattern[]): boolean => patterns.some((each) => covers(each, pattern));

/** Whether a rule lets through anything that the other does not. */
export function isLooser(rule: WriteRule, than: WriteRule): boolean {
  if (than.writes === "allow") return false;
  return isLooserMode(rule.writes, than.writes) || rule.allowWrites.some((pattern) => !isAmong(pattern, than.allowWrites));
}

/** An admin token is bound only on a connection that has lowered itself, as those of the CLI and the MCP server do. */
export const bindingOf = ({ role, writeRule }: Writer): WriteRule => (role === "agent" ? writeRule : NO_RULE);

/** The rule of a session that this caller opens. */
export function ruleAtOpening(caller: Writer, asked: Partial<WriteRule>): WriteRule {
  const bound = bindingOf(caller);
  const rule = { writes: asked.writes ?? bound.writes, allowWrites: asked.allowWrites ?? bound.allowWrites };
  if (!isLooser(rule, bound)) return rule;
  throw new TabwireError(
    "FORBIDDEN",
    `This token is bound to writes "${bound.writes}" and its own allowWrites, and cannot loosen them.`,
    {
      hint: "Leave writes and allowWrites out. The gateway's operator sets them with --writes and --allow-write.",
    },
  );
}
