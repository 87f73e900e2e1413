// Generators of TypeScript make an identifier of each param's name, which a reserved word cannot be. So the OpenRPC document
// lists such a param with a trailing underscore, and a call may use either spelling.
const RESERVED = ["for"];

export const publishedName = (name: string): string => (RESERVED.includes(name) ? `${name}_` : name);

/** Where both spellings are given, one is left to be refused as unknown. */
export function withOwnNames(params: unknown, known: object): unknown {
  let renamed = params;
  for (const name of RESERVED) {
    if (!(name in known) || !Object.hasOwn(Object(renamed), publishedName(name)) || Object.hasOwn(Object(renamed), name))
      continue;
    const { [publishedName(name)]: value, ...rest } = renamed as Record<string, unknown>;
    renamed = { ...rest, [name]: value };
  }
  return renamed;
}
