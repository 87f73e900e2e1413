export type { Gateway, ServeOptions } from "./options.js";
export { serve } from "./serve.js";
