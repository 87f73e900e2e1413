// What a tab and its popups have sent since a moment, which is how a flow tells a press that may save from one that cannot.
import type { Tab } from "../browser/tab/tab.js";
import { popupsOf } from "./popups.js";

export interface Traffic {
  /** Any request or socket message. */
  sent: boolean;
  /** A request other than GET. */
  wrote: boolean;
  /** A socket message. */
  messaged: boolean;
}

/** The network log must be held for as long as the returned function is asked. */
export function trafficFromNow(root: Tab): () => Traffic {
  const counts = [root, ...popupsOf(root)].map((tab) => ({ tab, seq: tab.network.seq, messages: tab.network.socketMessages }));
  return () => {
    const hasNewPopup = popupsOf(root).some((popup) => !counts.some(({ tab }) => tab === popup));
    const messaged = counts.some(({ tab, messages }) => tab.network.socketMessages > messages);
    const requests = counts.flatMap(({ tab, seq }) => tab.network.list("", seq));
    return {
      sent: hasNewPopup || messaged || counts.some(({ tab, seq }) => tab.network.seq > seq),
      wrote: requests.some(({ method }) => !/^(GET|HEAD|OPTIONS)$/.test(method)),
      messaged,
    };
  };
}
