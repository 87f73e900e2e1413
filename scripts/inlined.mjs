/** An OpenRPC document with each shared schema written out where it is used. */
export function inlined({ components, ...document }) {
  const inline = (value) =>
    JSON.parse(JSON.stringify(value), (_, part) => {
      if (!part?.$ref) return part;
      const { $ref, ...ofThePlace } = part;
      return { ...inline(components.schemas[$ref.split("/").at(-1)]), ...ofThePlace };
    });
  return inline(document);
}
