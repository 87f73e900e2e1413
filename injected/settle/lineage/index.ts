// Answers the page script's questions about the page's work. They come as events, and cancelling one says yes.
import type { WorkQuestion } from "../../wire.js";
import { Causes, now } from "./causes.js";
import { Jobs } from "./jobs.js";
import { followRequests, followSockets, Workers } from "./messages.js";
import { Timers } from "./timers.js";

export function followWork(channel: string): void {
  const [{ apply }, { preventDefault }, Notice] = [Reflect, Event.prototype, CustomEvent];
  const tell = performance.dispatchEvent.bind(performance);
  const causes = new Causes();
  const timers = new Timers(causes);
  const workers = new Workers(causes);
  const jobs = new Jobs(causes);
  followRequests(causes, timers);
  followSockets(causes, (url) => tell(new Notice(`${channel} asked`, { detail: url })));

  const answers: Record<WorkQuestion, () => unknown> = {
    installed: () => true,
    input() {
      causes.inputAt = now();
      timers.noteInput();
      workers.noteInput();
      jobs.noteInput();
    },
    progress: () => timers.noteProgress(),
    drawnByEarlierWork() {
      const cause = causes.current;
      timers.noteDrawing(cause);
      return causes.isEarlier(cause);
    },
    inSpentLoop: () => causes.current.isSpent,
    inOwnWork: () => causes.current.isSure,
    hasTimers: () => timers.isAny,
    isDue: () => timers.isDue || workers.isDue || jobs.isDue,
    isLeft: () => causes.inputAt > 0 && (timers.isLeft || workers.isLeft),
  };
  for (const [question, answer] of Object.entries(answers))
    performance.addEventListener(`${channel} ${question}`, (event) => answer() && apply(preventDefault, event, []));
}
