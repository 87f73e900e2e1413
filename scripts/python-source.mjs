// An OpenRPC document as Python. Each list ends in a comma, so that ruff's formatter leaves it one item to a line.
const KEYWORDS = new Set(
  "and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield".split(
    " ",
  ),
);
const PLAIN = { string: "str", number: "float", integer: "int", boolean: "bool", null: "None" };
/** The methods whose result becomes a handle. */
const HANDLES = { "session.open": "SessionT", "tab.open": "TabT" };

function snakeCase(name) {
  const snake = name.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_").toLowerCase();
  return KEYWORDS.has(snake) ? `${snake}_` : snake;
}
const pascalCase = (name) => name.replace(/(?:^|\.)(\w)/g, (_, first) => first.toUpperCase());
const literal = (value) => (typeof value === "boolean" ? (value ? "True" : "False") : JSON.stringify(value));
const indent = (text) => text.replace(/^(?=.)/gm, "    ");
const listed = (open, items, close) => `${open}\n${indent(items.map((item) => `${item},`).join("\n"))}\n${close}`;
const docstring = (text) => `"""${text.replaceAll("\\", "\\\\").replace(/"(?=""|$)/g, '\\"')}"""`;

/** What a caller gives is typed by what it can do, and what it gets by what it is. */
function typeOf(schema, isGiven = false) {
  const inner = (part) => typeOf(part ?? {}, isGiven);
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.const !== undefined) return `Literal[${literal(schema.const)}]`;
  if (schema.anyOf) return schema.anyOf.map(inner).join(" | ");
  if (schema.type === "array") return `${isGiven ? "Sequence" : "list"}[${inner(schema.items)}]`;
  if (schema.type === "object") return `${isGiven ? "Mapping" : "dict"}[str, ${inner(schema.additionalProperties)}]`;
  return PLAIN[schema.type] ?? "Any";
}

function declaration([name, { enum: choices, properties, required = [] }]) {
  if (choices) return listed(`${name} = Literal[`, choices.map(literal), "]");
  const fields = Object.entries(properties).map(([key, field]) => ({
    key,
    type: required.includes(key) ? typeOf(field) : `NotRequired[${typeOf(field)}]`,
    notes: field.description ? [docstring(field.description)] : [],
  }));
  if (fields.every(({ key }) => /^\w+$/.test(key) && !KEYWORDS.has(key)))
    return `class ${name}(TypedDict):\n${indent(fields.flatMap(({ key, type, notes }) => [`${key}: ${type}`, ...notes]).join("\n"))}`;
  const entries = fields.map(({ key, type }) => `"${key}": ${type}`);
  return listed(`${name} = TypedDict(`, [`"${name}"`, listed("{", entries, "}")], ")");
}

function eventSchema({ type, schema }) {
  const [text, whole] = [{ type: "string" }, { type: "integer" }];
  const always = { type: { const: type }, session: text, seq: whole, time: { type: "number" }, data: schema };
  return [`${pascalCase(type)}Event`, { properties: { ...always, tab: text, by: text }, required: Object.keys(always) }];
}

/** The param that a method's handle fills in, if any. */
const ownerOf = ({ params }) => params.find(({ name, required }) => required && /^(tab|session)$/.test(name))?.name;

/** tab.list is `tabs`, session.close is `close`, and clipboard.read is `read_clipboard`. */
function nameOf({ name, "x-short-name": shortName }) {
  const [group, verb] = name.split(".");
  if (shortName) return snakeCase(shortName);
  if (name === "session.open") return group;
  if (verb === "list") return `${group}s`;
  return snakeCase(/^(session|network|gateway|rpc)$/.test(group) ? verb : `${verb}_${group}`);
}

const timeoutOf = ({ params }) => params.find(({ name }) => name === "timeoutMs").schema.default;
const isNullable = ({ schema }) => schema.anyOf?.some(({ type }) => type === "null");

function argument(param, schemas) {
  // An object that takes other fields too, such as a storage state, may come from anywhere.
  const isOpen = param.schema.anyOf?.some((option) => option.$ref && schemas[typeOf(option)].additionalProperties !== false);
  const typed = `${snakeCase(param.name)}: ${typeOf(param.schema, true)}${isOpen ? " | Mapping[str, Any]" : ""}`;
  if (param.required) return typed;
  return isNullable(param) ? `${typed} | EllipsisType = ...` : `${typed} | None = None`;
}

function definition(method, schemas, isAsync) {
  const params = method.params.filter(({ name }) => name !== ownerOf(method));
  const argumentsIf = (required) =>
    params.filter((param) => param.required === required).map((param) => argument(param, schemas));
  const result = typeOf(method.result.schema);
  const list = method.name.endsWith(".list") && nameOf(method);
  const handle = HANDLES[method.name];
  const returns = handle ?? (list ? typeOf(schemas[result].properties[list]) : result);
  const signature = ["self", ...argumentsIf(true), "*", ...argumentsIf(false), "cancel: CancelToken | None = None"];
  const notes = params.map(({ name, description, schema }) =>
    `${snakeCase(name)}: ${description}${schema.default === undefined ? "" : ` Default: ${literal(schema.default)}.`}`.trim(),
  );
  const entries = params.map((param) => {
    const name = snakeCase(param.name);
    return `"${param.name}": ${param.required || isNullable(param) ? name : `_or_absent(${name})`}`;
  });
  const body = [
    docstring(`${method.description}\n\nCalls ${method.name}.\n\nArgs:\n${indent(notes.join("\n"))}\n`),
    listed("given: dict[str, object] = {", entries, "}"),
    `reply: ${result} = ${isAsync ? "await " : ""}self._call("${method.name}", _present(given), cancel)`,
    `return ${handle ? "self._handle(reply)" : list ? `reply["${list}"]` : "reply"}`,
  ];
  return `${listed(`${isAsync ? "async " : ""}def ${nameOf(method)}(`, signature, `) -> ${returns}:`)}\n${indent(body.join("\n"))}`;
}

function methodsClass({ methods, components: { schemas } }, owner, isAsync) {
  // A subscription needs a connection of its own, which `events` gives it.
  const own = methods.filter((method) => ownerOf(method) === owner && !method.name.startsWith("events."));
  const opener = own.find(({ name }) => name in HANDLES);
  const handle = HANDLES[opener?.name];
  const members = [
    `@abstractmethod\n${isAsync ? "async " : ""}def _call(self, method: str, params: Mapping[str, object], cancel: CancelToken | None) -> Any: ...`,
    ...(opener ? [`@abstractmethod\ndef _handle(self, opened: ${typeOf(opener.result.schema)}) -> ${handle}: ...`] : []),
    ...own.map((method) => definition(method, schemas, isAsync)),
  ];
  const name = `${isAsync ? "Async" : ""}${pascalCase(owner ?? "client")}Methods`;
  return `class ${name}(ABC${handle ? `, Generic[${handle}]` : ""}):\n${indent(members.join("\n\n"))}`;
}

const HEAD = `"""The protocol's types and methods. Generated by \`npm run docs\` from \`rpc.discover\`: do not edit."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import EllipsisType
from typing import Any, Generic, Literal, NotRequired, TypedDict, TypeVar

from ._cancel import CancelToken

SessionT = TypeVar("SessionT")
TabT = TypeVar("TabT")


def _or_absent(value: object) -> object:
    return ... if value is None else value


def _present(params: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in params.items() if value is not ...}`;

export function pythonSource(document) {
  const { methods, components, "x-errors": errors, "x-events": eventTypes } = document;
  const events = eventTypes.map(eventSchema);
  const schemas = [...Object.entries(components.schemas), ...events, ["ErrorKind", { enum: errors.map(({ kind }) => kind) }]];
  const facts = errors.map(({ kind, code, retryable, hint }) => {
    // The formatter prefers the quotes that need no escapes.
    const text = hint.includes('"') && !hint.includes("'") ? `'${hint}'` : literal(hint);
    return listed(`"${kind}": (`, [code, literal(retryable), text], ")");
  });
  const changing = methods.filter((method) => method["x-changes"]).map(({ name }) => `"${name}"`);
  const timeouts = methods.map((method) => `"${method.name}": ${timeoutOf(method)}`);
  return `${[
    HEAD,
    ...schemas.map(declaration),
    `Event = (\n${indent(events.map(([name]) => name).join("\n| "))}\n)`,
    `# Each kind's code, whether it is retryable, and its usual hint.\n${listed("ERRORS: dict[str, tuple[int, bool, str]] = {", facts, "}")}`,
    listed("CHANGING_METHODS = {", changing, "}"),
    listed("DEFAULT_TIMEOUTS_MS = {", timeouts, "}"),
    ...[true, false].flatMap((isAsync) => ["tab", "session", undefined].map((owner) => methodsClass(document, owner, isAsync))),
  ].join("\n\n\n")}\n`;
}
