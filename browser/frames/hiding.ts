// Tells a document's page script what to hide, before a caller's text is compared with the document's (injected/secrets/redaction.ts).
import type { PageApi } from "../../injected/wire.js";
import type { HiddenSecrets } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import { ignore } from "../cdp/errors.js";

/** Of spellings for one document. A page decides how many it shows. */
const MAX_TOLD = 2000;

type Tell = <M extends "newTexts" | "hide">(method: M, ...args: Parameters<PageApi[M]>) => Promise<unknown>;

/** A document learns only the secrets that may be entered in it, and which parts of its own text are secrets. */
export class Hiding {
  readonly #told = new Set<string>();
  /** The secrets for which all texts so far have been searched. */
  #searchedFor: string | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(private readonly tell: Tell) {}

  /** One at a time, since the page gives each text only once. */
  update(hidden: HiddenSecrets): Promise<void> {
    const updating = this.#last.then(() => this.#update(hidden));
    this.#last = updating.catch(ignore);
    return updating;
  }

  async #update(hidden: HiddenSecrets): Promise<void> {
    const revision = hidden.revision();
    const isNew = this.#searchedFor !== revision;
    this.#searchedFor = undefined;
    const { origin, texts } = (await this.tell("newTexts", isNew)) as ReturnType<PageApi["newTexts"]>;
    const all = [...hidden.shownIn(texts), ...hidden.meantFor(origin)];
    const news = new Map(all.map((each) => [JSON.stringify(each), each] as const).filter(([key]) => !this.#told.has(key)));
    if (this.#told.size + news.size > MAX_TOLD) {
      throw new TabwireError("LIMIT_EXCEEDED", "The page shows secrets in too many forms for its text to be searched.", {
        hint: "Use refs from a snapshot, or load the page again.",
      });
    }
    if (isNew || news.size > 0) await this.tell("hide", origin, [...news.values()]);
    for (const key of news.keys()) this.#told.add(key);
    this.#searchedFor = revision;
  }
}
