import type { Tab } from "../browser/tab/tab.js";

/** The tab's open popups, theirs too, newest first. */
export function popupsOf(tab: Tab): Tab[] {
  const family = [tab];
  for (const other of tab.owner.tabs) if (family.some(({ id }) => id === other.opener)) family.push(other);
  return family.slice(1).reverse();
}
