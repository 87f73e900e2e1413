/** Adds or replaces members, with getters kept as getters. */
export function define(owner: object, members: object): void {
  Object.defineProperties(owner, Object.getOwnPropertyDescriptors(members));
}
