// What the gateway and a script's thread tell each other.

/** All that the thread is started with. */
export interface Setup {
  source: string;
  args: Record<string, unknown>;
  tab: string;
  /** The methods of a tab's handle, by their names there. */
  methods: Record<string, string>;
  cpuMs: number;
  memoryBytes: number;
  outputBytes: number;
}

export interface Step {
  tab: string;
  method: string;
  params: Record<string, unknown>;
  line?: number;
}

export type Limit = "maxScriptCpuMs" | "maxScriptMemoryBytes" | "maxScriptOutputBytes";

export interface Failure {
  message: string;
  line?: number;
  /** Where it is a step's error that the script did not catch: that step's number. */
  step?: number;
  limit?: Limit;
}

/** How a stretch of computing ends. */
export type Pause = { step: Step } | { value: unknown } | { failure: Failure };

export type FromThread = Pause | { log: string } | { cpuLeftMs: number };

/** The answer to a step. */
export type Answer = { result: unknown } | { error: { message: string; kind: string; code: number; data: object }; step: number };
