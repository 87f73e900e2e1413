import type { Hit } from "../../rpc/shapes.js";

export const json = (value: unknown): string => JSON.stringify(value);
export const lines = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n");
export const refLine = ({ ref, role, name }: Hit): string => `[${ref}] ${role} ${json(name)}`;
