import type { Compound } from "./shapes.js";

/** What a compound adds to its control's line. */
export function compoundText(compound: Compound): string {
  const { control: _control, current: _current, options, optionsTotal = 0, multiple, ...facts } = compound;
  const labels = options?.map(({ label, disabled }) => JSON.stringify(label) + (disabled ? " (disabled)" : ""));
  const unlisted = optionsTotal - (labels?.length ?? 0);
  const choices = labels && `options: ${labels.join(", ")}${unlisted > 0 ? ` and ${unlisted} more` : ""}`;
  return [multiple && "multiple", ...Object.entries(facts).map(([key, value]) => `${key}=${value}`), choices]
    .filter(Boolean)
    .join(" ");
}
