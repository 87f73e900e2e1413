// The types that cross between the gateway and the page. Free of DOM types, so that both sides can import them.
// A numeric `ref` here is local to one document; the gateway translates it.
export type * from "./wire/api.js";
export type * from "./wire/identity.js";
export type * from "./wire/reading.js";
export type * from "./wire/request.js";
export type * from "./wire/settling.js";
export type * from "./wire/steps.js";
