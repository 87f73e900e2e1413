// The names under which the OpenRPC document shares its schemas, which become the names of generated types.
import * as v from "valibot";
import { EVENT_TYPES } from "./events.js";
import { flow } from "./flow.js";
import { actionResult } from "./methods/acting.js";
import { environment, proxy } from "./methods/environment.js";
import { METHODS } from "./methods/index.js";
import { stepOutcome } from "./methods/units.js";
import * as shapes from "./shapes.js";
import { givenCookie, givenStorageState, storageState } from "./storage-state.js";
import { approvalState, heldWrite, write, writeMode, writePattern } from "./writes.js";

const flowStep = flow.entries.steps.item;
const originState = storageState.entries.origins.wrapped.item;

/** A shape that is not here is named after the place where it stands, such as TabListResultTabsItem. */
export const NAMED_SCHEMAS: Record<string, v.GenericSchema> = {
  ActionResult: v.object(actionResult),
  ActionWaitUntil: METHODS["input.click"].params.entries.waitUntil as v.GenericSchema,
  ApprovalState: approvalState,
  Challenge: shapes.challenge,
  ColorScheme: environment.colorScheme,
  Compound: shapes.compound,
  ConsoleEntry: shapes.consoleEntry,
  Cookie: storageState.entries.cookies.wrapped.item,
  Dialog: shapes.dialog,
  Dispatch: shapes.dispatch,
  Download: shapes.effects.entries.download,
  DragEnd: METHODS["input.drag"].params.entries.from as v.GenericSchema,
  Drift: shapes.refMatch.drift,
  Effects: shapes.effects,
  EventType: v.picklist(EVENT_TYPES),
  FindTarget: shapes.elementTarget.find,
  Flow: flow,
  FlowStep: flowStep,
  FlowTarget: flowStep.entries.target,
  Geolocation: environment.geolocation.wrapped.wrapped,
  GivenCookie: givenCookie,
  GivenStorageState: givenStorageState.options[2],
  HeldWrite: heldWrite,
  Hit: shapes.hit,
  HitInRecord: shapes.hitInRecord,
  HttpCredentials: environment.httpCredentials.wrapped.wrapped,
  IdentityRule: shapes.refMatch.rule,
  LoadState: shapes.loadState,
  MatchLevel: shapes.refMatch.matchLevel,
  MouseButton: shapes.mouseButton,
  NavigationResult: METHODS["page.navigate"].result,
  NetworkEntry: shapes.networkEntry,
  OriginState: originState,
  PendingRequest: actionResult.pending.wrapped.item,
  Picker: shapes.picker,
  Point: shapes.point,
  Proxy: proxy,
  Rect: shapes.rect,
  StepOutcome: stepOutcome,
  StorageItem: originState.entries.localStorage.item,
  StorageState: storageState,
  Upload: shapes.upload,
  Viewport: shapes.viewport,
  Write: write,
  WriteMode: writeMode,
  WritePattern: writePattern,
};
