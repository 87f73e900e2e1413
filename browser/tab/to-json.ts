/**
 * The source of a function that runs in the page and gives a value's JSON form. CDP alone copies only an object's own
 * properties, and a date, a rectangle, a map or an element has none.
 */
export const TO_JSON = `function toJson(value, above = []) {
  if (typeof value === "bigint") return value + "n";
  if (typeof value === "function" || typeof value === "symbol") return String(value);
  if (typeof value !== "object" || value === null) return value;
  const type = Object.prototype.toString.call(value).slice(8, -1);
  if (type === "Window" || above.includes(value)) throw new TypeError("The result refers to itself. Return the part that you need.");
  const inner = (each) => toJson(each, [...above, value]);
  const isNative = type !== "Object" && type !== "Array";
  if (isNative && typeof value.nodeType === "number") return value.outerHTML ?? value.nodeValue ?? value.nodeName;
  if (type !== "Array" && typeof value.toJSON === "function") return inner(value.toJSON());
  if (/^(RegExp|Error|DOMException|Selection|Range|Promise)$/.test(type)) return String(value);
  if (type === "ArrayBuffer") return [...new Uint8Array(value)];
  const entries = [];
  if (type === "CSSStyleDeclaration" || type === "CSSStyleProperties") for (const name of value) entries.push([name, value.getPropertyValue(name)]);
  else if (type !== "Object" && Symbol.iterator in value) {
    const items = [...value];
    const isKeyed = typeof value.get === "function" && items.every((item) => typeof item?.[0] === "string");
    if (!isKeyed || new Map(items).size < items.length) return items.map(inner);
    entries.push(...items);
  } else if (isNative) {
    for (const name in value) if (typeof value[name] !== "function") entries.push([name, value[name]]);
  } else entries.push(...Object.entries(value));
  return Object.fromEntries(entries.map(([name, each]) => [name, inner(each)]));
}`;
