import type { Report } from "./wire.js";

/** A CDP binding, which a light browser may lack. */
declare const tabwireReport: ((report: string) => void) | undefined;

/** Reaches the gateway at once, even if the page then opens a dialog, navigates or closes. */
export function report(news: Report): void {
  if (typeof tabwireReport === "function") tabwireReport(JSON.stringify(news));
}

/** CDP says nothing of a download link until its response arrives, by when the action would have returned. */
export function reportDownloads(): void {
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener("navigate", (event) => {
    if ((event as Event & { downloadRequest: string | null }).downloadRequest !== null) report("download");
  });
}

/** Sends a call's reply before the call returns. It is its id and then its JSON, so no other report looks like it. */
export function replyEarly(id: number | undefined, json: string): boolean {
  if (typeof tabwireReport !== "function" || id === undefined) return false;
  tabwireReport(`${id}${json}`);
  return true;
}
