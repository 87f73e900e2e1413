// Sends a gesture to an element, under a guard in the page that cancels a miss.
import type { Gesture, GuardOptions, GuardReport, Handle, Purpose } from "../../injected/wire.js";
import { isKind, TabwireError } from "../../rpc/errors.js";
import type { Point } from "../../rpc/shapes.js";
import { hasFault, unlessNavigated } from "../cdp/errors.js";
import { type PageSteps, SELF } from "../frames/steps.js";
import type { Tab } from "../tab/tab.js";
import type { Action, Sending } from "./action.js";
import { type Aimed, type AimedAt, aimAt, inTopCoordinates, waitForPaint } from "./aim.js";

type Events = (point: Point) => Promise<unknown>[];

/** A gesture, and the input events that make it at a point. */
export interface GestureInput {
  gesture: Gesture;
  presses: number;
  burst: Events;
  /** The same in two parts, where the release may follow an element that the press has moved. */
  halves?: { press: Events; release: Events };
}

export interface GestureOptions {
  purpose?: Purpose;
  /** The point is given, and the element must be there. */
  at?: Point;
  /** More input must follow before the action has done its job. */
  partial?: boolean;
  /** The action needs nothing more of the page after it. */
  isLast?: boolean;
}

type Armed = { page: PageSteps; guard: Handle<"guard"> };

const MAX_REAIMS = 2;
/** Reports and acks take different ways out of the page, so a hit often comes just after its ack. */
const LATE_HIT_MS = 3;
let lastGuardId = 0;

/** Hears a guard's reports, which arrive even where the page then opens a dialog, navigates or closes. */
class Verdicts {
  outcome: GuardReport["outcome"] = "unseen";
  readonly options: GuardOptions;
  readonly stop: () => void;

  constructor(
    tab: Tab,
    { gesture, presses }: GestureInput,
    { whenHandled, onHit }: Pick<GuardOptions, "whenHandled"> & { onHit?(verdict: GuardReport): void } = {},
  ) {
    this.options = { id: ++lastGuardId, gesture, presses, whenHandled };
    this.stop = tab.reports.on((report) => {
      if (typeof report === "string" || !("outcome" in report) || report.id !== this.options.id || this.outcome === "missed")
        return;
      this.outcome = report.outcome;
      if (this.outcome === "hit") onHit?.(report);
    });
  }

  get landed(): boolean {
    return this.outcome === "hit" || this.outcome === "pressed";
  }
}

/** Throws the guard's miss, if it saw one. Undefined where its document has gone. */
function disarm({ call }: Action, { page, guard }: Armed): Promise<GuardReport["outcome"] | undefined> {
  return inTopCoordinates(page.world.frame, call, page.run("disarm", guard)).catch(unlessNavigated);
}

function refuseUnseen({ hit, point, page, target }: Aimed): Promise<never> {
  const diagnostics = { targetSelector: hit.selector, clickedPoint: point };
  const message = `The page did not report the input on the ${hit.role} ${JSON.stringify(hit.name)}; another frame or page may have taken it.`;
  return page.run("refuseUnseen", target, message, diagnostics).catch((error: unknown) => {
    throw hasFault(error, "context-gone") ? new TabwireError("CLICK_MISSED", message, { diagnostics }) : error;
  });
}

const awaitsEffects = ({ options }: Action, { gesture }: GestureInput): boolean =>
  gesture === "click" && options.waitUntil !== "none";

/** A field that loses the focus may show a message or fold up. The release goes to where the element then is. */
async function followPress(
  action: Action,
  aimed: Aimed & Armed,
  halves: NonNullable<GestureInput["halves"]>,
  sending: Sending,
): Promise<void> {
  const { point, page, guard } = aimed;
  action.onFailure(() => action.tab.mouse.release((holder) => holder === action.client));
  await action.send(() => halves.press(point), sending);
  const { x = 0, y = 0 } = (await page.run("shiftSincePress", guard).catch(unlessNavigated)) ?? {};
  await action.send(() => halves.release({ x: point.x + x, y: point.y + y }), sending);
}

/** Sends the input, and fails unless the element's guard saw it land and no shield in a parent frame saw it at all. */
async function sendGuarded(
  action: Action,
  aimed: Aimed & Armed,
  shields: Armed[],
  input: GestureInput,
  { verdicts, partial }: { verdicts: Verdicts; partial?: boolean },
): Promise<Aimed> {
  action.result.hit ??= aimed.hit;
  action.result.point ??= aimed.point;
  const sending = { partial, landed: () => verdicts.landed };
  if (aimed.leavesField && input.halves) await followPress(action, aimed, input.halves, sending);
  else await action.send(() => input.burst(aimed.point), sending);
  for (const shield of shields) await disarm(action, shield);
  if (verdicts.options.whenHandled)
    await action.tab.reports.until(action.call, () => verdicts.outcome !== "pressed", LATE_HIT_MS);
  // A guard that has seen its whole gesture has stopped by itself.
  if (verdicts.outcome !== "hit") {
    const outcome = await disarm(action, aimed).catch((error: unknown) => {
      // The report of a hit was only late, and the action has ended with it.
      if (verdicts.outcome !== "hit" || !isKind(error, "CANCELLED") || action.call.reason) throw error;
    });
    verdicts.outcome = outcome ?? verdicts.outcome;
  }
  if (!verdicts.landed) await refuseUnseen(aimed);
  if (aimed.runsLater && awaitsEffects(action, input))
    await aimed.page.world.call(action.call, "frames", 1).catch(unlessNavigated);
  return aimed;
}

/** The page is in the task that handles the click, so a question sent now is answered after it, and often ahead of the ack. */
function askDuringClick(action: Action, ends: boolean | undefined): void {
  // Ending the action is as good a question as any, and saves a command.
  const ending = ends ? action.pages.end(true) : undefined;
  action.watch.askEarly(
    ending?.then(
      (closing) => closing.includes(true),
      () => action.tab.cdp.ended === "detached",
    ),
  );
}

/** With no child frames, one call into the page both aims and arms the guard. */
async function inLoneFrame(action: Action, target: AimedAt, input: GestureInput, options: GestureOptions): Promise<Aimed> {
  const { purpose = "pointer", at, partial } = options;
  let aimed: Aimed | undefined;
  const endsThere = options.isLast && !action.settling;
  const onHit = ({ isClosing }: GuardReport): void => {
    if (!aimed || !awaitsEffects(action, input) || aimed.runsLater) return;
    if (isClosing === undefined) askDuringClick(action, endsThere);
    else {
      action.watch.askEarly(Promise.resolve(isClosing));
      if (endsThere) action.pages.endedThere(aimed.page);
    }
  };
  const whenHandled = awaitsEffects(action, input) ? (endsThere ? "end" : "report") : undefined;
  const verdicts = new Verdicts(action.tab, input, { whenHandled, onHit });
  try {
    await waitForPaint(action.tab, action.call);
    aimed = await aimAt(action, target, { purpose, at, guard: verdicts.options });
    return await sendGuarded(action, aimed as Aimed & Armed, [], input, { verdicts, partial });
  } finally {
    verdicts.stop();
  }
}

/** Moves the pointer there first, and aims again once the page has reacted and the browser has drawn it. */
async function aimAfterHover(
  action: Action,
  target: AimedAt,
  { gesture }: GestureInput,
  { purpose = "pointer", at }: GestureOptions,
): Promise<Aimed> {
  const { tab, call } = action;
  const movesFirst = gesture !== "hover" && gesture !== "tap";
  let aimed = await aimAt(action, target, { purpose, at });
  for (let tries = 0; tries < MAX_REAIMS; tries++) {
    if (aimed.scrolled || !movesFirst) await waitForPaint(tab, call);
    if (!movesFirst) break;
    const { point } = aimed;
    await call.race(tab.mouse.move(point));
    aimed = await aimAt(action, target, { purpose, at });
    if (!aimed.scrolled && aimed.point.x === point.x && aimed.point.y === point.y) break;
  }
  return aimed;
}

/** No guard can see a press that lands in another frame, such as one that hovering has just revealed, so this way is slower. */
async function amongFrames(action: Action, target: AimedAt, input: GestureInput, options: GestureOptions): Promise<Aimed> {
  const aimed = await aimAfterHover(action, target, input, options);
  const parents: PageSteps[] = [];
  for (let frame = aimed.page.world.frame.parent; frame && input.gesture !== "hover"; frame = frame.parent)
    parents.unshift(action.in(frame.world));
  const verdicts = new Verdicts(action.tab, input);
  try {
    const [guard, ...shields] = await Promise.all([
      aimed.page.run("arm", aimed.target, verdicts.options),
      ...parents.map(async (page) => ({ page, guard: await page.run("shield", SELF, verdicts.options) })),
    ]);
    return await sendGuarded(action, { ...aimed, guard }, shields, input, { verdicts, partial: options.partial });
  } finally {
    verdicts.stop();
  }
}

export function sendGesture(action: Action, target: AimedAt, input: GestureInput, options: GestureOptions = {}): Promise<Aimed> {
  return (action.tab.frames.size === 1 ? inLoneFrame : amongFrames)(action, target, input, options);
}
