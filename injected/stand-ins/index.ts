// What the page script needs of a browser and Lightpanda lacks. It is bundled on its own, and is sent to no other
// browser. All but `inPage` runs in the isolated world, so the page sees none of it.
import type { Reply } from "../wire.js";
import { standInForCallbacks } from "./callbacks.js";
import type { Ask } from "./in-page.js";
import { Lack, standInForInput } from "./input.js";
import { standInForLayout } from "./layout.js";
import { standInForStates } from "./states.js";
import { standInForStyles } from "./styles.js";

export { inPage } from "./in-page.js";

declare const tabwireReport: (report: string) => void;

interface PageScript {
  call(json: string): Promise<string>;
}

/** Puts the stand-ins in place, and then installs the page script among them. */
export function around(channel: string, install: () => PageScript): PageScript {
  const ask: Ask = (errand, relatedTarget) =>
    !performance.dispatchEvent(new MouseEvent(`${channel} ${errand}`, { relatedTarget, cancelable: true }));
  standInForLayout();
  standInForStyles();
  standInForCallbacks();
  standInForStates(ask);
  standInForInput(channel, ask);
  performance.addEventListener(`${channel} socket`, (event) => tabwireReport(`socket${(event as CustomEvent<string>).detail}`));
  const script = install();
  const refusal = (error: unknown): string => {
    if (!(error instanceof Lack)) throw error;
    const reply: Reply<never> = { obstacle: { kind: "UNSUPPORTED", transient: false, ...error.lacked } };
    return JSON.stringify(reply);
  };
  return { ...script, call: (json) => script.call(json).catch(refusal) };
}
