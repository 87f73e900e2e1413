import type { JsonSchema } from "@valibot/to-json-schema";

export const pascalCase = (name: string): string => name.replace(/(?:^|[._])(\w)/g, (_, first: string) => first.toUpperCase());

/** A description and a default belong to the place where a shape is used. */
const shapeOf = ({ description: _description, default: _default, ...shape }: JsonSchema): JsonSchema => shape;

/** An OpenRPC document's shared schemas. Every object and enum gets a name, since a generator makes a type of each. */
export class Components {
  /** Each comes after those that it refers to. */
  readonly schemas: Record<string, JsonSchema> = {};
  readonly #names: Map<string, string>;

  constructor(named: [name: string, schema: JsonSchema][]) {
    this.#names = new Map(named.map(([name, schema]) => [JSON.stringify(shapeOf(schema)), name]));
  }

  /** The schema, with references in place of its objects and enums. `place` names those that have no name of their own. */
  refer(schema: JsonSchema, place: string): JsonSchema {
    const shape = shapeOf(schema);
    if (!shape.enum && Object.keys(shape.properties ?? {}).length === 0) return this.#referWithin(schema, place);
    const title = this.#names.get(JSON.stringify(shape)) ?? place;
    const component = { title, ...this.#referWithin(shape, title) };
    this.schemas[title] ??= component;
    if (JSON.stringify(this.schemas[title]) !== JSON.stringify(component)) throw new Error(`Two schemas are named ${title}.`);
    const ofThePlace = Object.entries(schema).filter(([keyword]) => !(keyword in shape));
    return { $ref: `#/components/schemas/${title}`, ...Object.fromEntries(ofThePlace) };
  }

  #referWithin(schema: JsonSchema, place: string): JsonSchema {
    const { properties, items, additionalProperties, anyOf } = schema;
    const part = (inner: unknown, suffix: string): JsonSchema => this.refer(inner as JsonSchema, place + suffix);
    const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, part(field, pascalCase(name))]);
    return {
      ...schema,
      ...(properties && { properties: Object.fromEntries(fields) }),
      ...(items && { items: part(items, "Item") }),
      ...(typeof additionalProperties === "object" && { additionalProperties: part(additionalProperties, "Value") }),
      ...(anyOf && { anyOf: anyOf.map((option, index) => part(option, index > 0 ? `Option${index + 1}` : "")) }),
    };
  }
}
