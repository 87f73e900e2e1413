import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type * as v from "valibot";
import { Components, pascalCase } from "./components.js";
import { KIND_FACTS, type ProtocolErrorKind } from "./errors.js";
import { EVENT_TYPES, EVENTS } from "./events.js";
import { hintText } from "./hint.js";
import { LIMIT_NAMES, LIMITS } from "./limits.js";
import { isTabMethod, METHOD_NAMES, METHODS, type MethodName, type Result } from "./methods/index.js";
import { VERSION } from "./product.js";
import { publishedName } from "./reserved-names.js";
import { NAMED_SCHEMAS } from "./schema-names.js";
import { shortNameOf } from "./short-names.js";

export interface ParamDescription {
  name: string;
  description: string;
  required: boolean;
  schema: JsonSchema;
}

function jsonSchemaOf(schema: v.GenericSchema): JsonSchema {
  const { $schema: _dialect, ...rest } = toJsonSchema(schema);
  return rest;
}

/** A method's params as JSON Schema. The CLI's options and the MCP tools are made from these too. */
export function paramsOf(name: MethodName): ParamDescription[] {
  const { properties = {}, required = [] } = jsonSchemaOf(METHODS[name].params);
  return Object.entries(properties as Record<string, JsonSchema>).map(([param, { description = "", ...schema }]) => ({
    name: param,
    description,
    required: required.includes(param),
    schema,
  }));
}

function errorsOf(name: MethodName): ProtocolErrorKind[] {
  const { errors, policy, params } = METHODS[name];
  const kinds = new Set<ProtocolErrorKind>(errors);
  if ("session" in params.entries) kinds.add("SESSION_NOT_FOUND");
  if (isTabMethod(name)) {
    kinds.add("TAB_NOT_FOUND");
    if (policy.changes) kinds.add("TAB_LEASED");
    if (!policy.pageless) kinds.add("DIALOG_OPEN").add("TAB_CRASHED").add("BROWSER_LOST").add("PAGE_NAVIGATED");
  }
  return [...kinds, "TIMEOUT", "CANCELLED", "FORBIDDEN", "LIMIT_EXCEEDED"];
}

function methodObject(name: MethodName, components: Components): Record<string, unknown> {
  const { description, result, policy } = METHODS[name];
  const place = pascalCase(name);
  return {
    name,
    description,
    paramStructure: "by-name",
    // The specification wants the required ones first.
    params: paramsOf(name)
      .sort((a, b) => Number(b.required) - Number(a.required))
      .map((param) => ({
        ...param,
        name: publishedName(param.name),
        schema: components.refer(param.schema, place + pascalCase(param.name)),
      })),
    result: { name: "result", schema: components.refer(jsonSchemaOf(result), `${place}Result`) },
    errors: errorsOf(name).map((kind) => ({ code: KIND_FACTS[kind].code, message: kind })),
    "x-permission": policy.role,
    "x-changes": policy.changes === true,
    ...(isTabMethod(name) && { "x-short-name": shortNameOf(name) }),
  };
}

export function openRpcDocument(): Result<"rpc.discover"> {
  const components = new Components(Object.entries(NAMED_SCHEMAS).map(([name, schema]) => [name, jsonSchemaOf(schema)]));
  const methods = METHOD_NAMES.map((name) => methodObject(name, components));
  const extensions = {
    "x-errors": Object.entries(KIND_FACTS).map(([kind, facts]) => ({ kind, ...facts, hint: hintText(facts.hint) })),
    "x-events": EVENT_TYPES.map((type) => ({
      type,
      schema: components.refer(jsonSchemaOf(EVENTS[type]), `${pascalCase(type)}EventData`),
    })),
    "x-limits": LIMIT_NAMES.map((name) => ({ name, default: LIMITS[name][0], description: LIMITS[name][1] })),
  };
  return {
    openrpc: "1.3.2",
    info: { title: "Tabwire", version: VERSION, license: { name: "MIT" } },
    methods,
    components: { schemas: components.schemas },
    ...extensions,
  };
}
