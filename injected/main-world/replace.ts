export type Callback = (...args: unknown[]) => unknown;

const sourceOf = Function.prototype.toString;

/** Wraps one of the browser's functions so that it still looks native. Returns the function that puts it back. */
export function replace(
  owner: object,
  name: string,
  call: (real: Callback, self: unknown, args: unknown[]) => unknown,
): () => void {
  const real: Callback | undefined = Reflect.get(owner, name);
  if (!real) return () => {};
  const source = sourceOf.bind(real);
  const get = (target: Callback, key: string | symbol): unknown => (key === "toString" ? source : Reflect.get(target, key));
  Reflect.set(owner, name, new Proxy(real, { apply: call, get }));
  return () => Reflect.set(owner, name, real);
}

/** The same for one part of a property, such as its setter. Does nothing where the owner has no such property of its own. */
export function replaceProperty(
  owner: object | undefined,
  name: string,
  part: "value" | "get" | "set",
  call: Parameters<typeof replace>[2],
): void {
  const property = owner && Object.getOwnPropertyDescriptor(owner, name);
  if (!property) return;
  replace(property, part, call);
  Object.defineProperty(owner, name, property);
}

export const getterOf = (owner: object, name: string): Callback => Object.getOwnPropertyDescriptor(owner, name)?.get as Callback;
