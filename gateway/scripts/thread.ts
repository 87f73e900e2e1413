// The entry of a script's thread. The script runs in QuickJS, compiled to WebAssembly, whose only ways out are a log line
// and the pause that asks for a step. The thread ends with the script, so no handle is freed but those that a step makes.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import variant from "@jitl/quickjs-wasmfile-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from "quickjs-emscripten-core";
import type { Runner } from "./globals.js";
import type { FromThread, Limit, Pause, Setup } from "./messages.js";
import { withWatchedPromises } from "./rewrite.js";
import { threadUsage, workMeter } from "./work.js";

/** Put in by the build. */
declare const SCRIPT_GLOBALS_BUNDLE: string;
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => { grow(pages: number): number } };

const PAGE_BYTES = 65_536;
/** What this build of QuickJS starts with. */
const FIRST_PAGES = 256;
const STACK_BYTES = 256 * 1024;
/** What a log line costs beside its text, which bounds their count. */
const LINE_BYTES = 100;
const MAX_MESSAGE = 2000;
const TELL_EVERY_MS = 100;

const port = parentPort as MessagePort;
const post = (message: FromThread): void => port.postMessage(message);
const { source, cpuMs, memoryBytes, outputBytes, ...setup } = workerData as Setup;

// QuickJS cannot count its own memory in WebAssembly, so the bound is on the memory that it lives in.
const wasmMemory = new WebAssembly.Memory({
  initial: FIRST_PAGES,
  maximum: Math.max(FIRST_PAGES, Math.floor(memoryBytes / PAGE_BYTES)),
});
let isMemoryFull = false;
const grow = wasmMemory.grow.bind(wasmMemory);
wasmMemory.grow = (pages) => {
  isMemoryFull = true;
  const before = grow(pages);
  isMemoryFull = false;
  return before;
};

const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant as unknown as QuickJSSyncVariant, { wasmMemory }));
const vm = quickJs.newContext();
let [cpuLeftMs, outputLeft] = [cpuMs, outputBytes];
let cpuToldMs = cpuMs;
const workDone = workMeter(threadUsage);
let isComputing = false;
let exceeded: Limit | undefined;

function countWork(): void {
  cpuLeftMs -= workDone();
  if (cpuLeftMs < 0) exceeded ??= "maxScriptCpuMs";
  if (cpuToldMs - cpuLeftMs < TELL_EVERY_MS) return;
  cpuToldMs = cpuLeftMs;
  post({ cpuLeftMs });
}

vm.runtime.setMaxStackSize(STACK_BYTES);
vm.runtime.setInterruptHandler(() => {
  if (isComputing) countWork();
  return exceeded !== undefined;
});

function fitsOutput(text: string): boolean {
  outputLeft -= Buffer.byteLength(text) + LINE_BYTES;
  if (outputLeft < 0) exceeded ??= "maxScriptOutputBytes";
  return exceeded === undefined;
}

const log = vm.newFunction("log", (handle) => {
  const line = vm.getString(handle);
  // Told at once, since QuickJS may take many more lines to ask whether it should stop.
  post(fitsOutput(line) ? { log: line } : { failure: { message: "", limit: exceeded } });
});
const install = vm.getProp(vm.unwrapResult(vm.evalCode(SCRIPT_GLOBALS_BUNDLE, "globals", { type: "global" })), "install");
let runner: QuickJSHandle;

const call = (name: keyof Runner, ...args: QuickJSHandle[]): QuickJSHandle => vm.unwrapResult(vm.callMethod(runner, name, args));

function nextPause(): Pause {
  vm.unwrapResult(vm.runtime.executePendingJobs());
  const json = call("pause").consume(vm.getString);
  const pause: Pause = JSON.parse(json);
  if ("value" in pause) fitsOutput(json);
  return pause;
}

/** Lets the script run until it waits for a step, or ends. */
function compute(resume: () => void): void {
  isComputing = true;
  workDone();
  let pause: Pause;
  try {
    resume();
    pause = nextPause();
  } catch (error) {
    // Only the parser's errors have a place.
    const line = (error as { loc?: { line: number } }).loc?.line;
    pause = { failure: { message: String(error), line } };
  }
  countWork();
  const failure = "failure" in pause ? pause.failure : undefined;
  const limit = exceeded ?? (failure && isMemoryFull ? "maxScriptMemoryBytes" : undefined);
  post(failure || limit ? { failure: { ...failure, message: String(failure?.message).slice(0, MAX_MESSAGE), limit } } : pause);
}

port.on("message", (json: string) => compute(() => vm.newString(json).consume((answer) => call("answer", answer))));
post({ cpuLeftMs });
compute(() => {
  runner = vm.unwrapResult(vm.callFunction(install, vm.undefined, vm.newString(JSON.stringify(setup)), log));
  // On the source's own first line, so that its lines keep their numbers.
  const body = vm.evalCode(`(async function () {${withWatchedPromises(source)}\n})`, "script", { type: "global", strict: true });
  if (body.error) call("fail", body.error);
  else call("run", body.value);
});
