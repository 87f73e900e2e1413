// What the session needs when a driver lets go of a tab.
import { ignore } from "../../browser/cdp/errors.js";
import { emulateFocus, resize } from "../../browser/tab/setup.js";
import type { Tab } from "../../browser/tab/tab.js";

/** The headless shell dismisses a tab's dialog when any CDP session leaves the tab. It is for a client to answer. */
export function afterDialog(tab: Tab): Promise<void> {
  return new Promise((done) => {
    const check = (): void => {
      if (tab.dialog && !tab.closed && !tab.cdp.ended) return;
      stopChecking();
      done();
    };
    const stopChecking = tab.changed.on(check);
    check();
  });
}

/**
 * Chromium ignores a viewport that this CDP session has set already, so one that `wasReplaced` is cleared first. The page hears
 * that as a resize, at which many close their menus.
 */
export function restoreViewport({ cdp, settings: { viewport, attach } }: Tab, wasReplaced: boolean): void {
  if (!viewport) return;
  if (wasReplaced) cdp.send("Emulation.clearDeviceMetricsOverride").catch(ignore);
  Promise.allSettled(resize(cdp, viewport, { isChange: true, ownsWindow: !attach }));
}

/** A page has one state of emulation, which goes back to the browser's own when any CDP session leaves it. */
export function restoreTab(tab: Tab, wasResized: boolean): void {
  if (tab.closed) return;
  restoreViewport(tab, wasResized);
  emulateFocus(tab.cdp, true).catch(ignore);
  tab.environment.update({ ...tab.settings.environment, initScript: undefined });
}
