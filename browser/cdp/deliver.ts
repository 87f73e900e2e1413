import type { Call } from "../../rpc/call.js";
import { CdpError } from "./errors.js";

/** Sends commands that change something, and records on the call whether they arrived, so that none is ever resent. */
export async function deliver<T>(call: Call, send: () => Promise<T>[]): Promise<T[]> {
  call.throwIfAborted();
  const delivery = call.progress.sending();
  const outcomes = await call.race(Promise.allSettled(send()));
  const values: T[] = [];
  const errors: unknown[] = [];
  for (const outcome of outcomes) {
    if (outcome.status === "fulfilled") values.push(outcome.value);
    else errors.push(outcome.reason);
  }
  if (errors.length === 0) {
    delivery.arrived();
    return values;
  }
  if (values.length === 0 && errors.every((error) => error instanceof CdpError && !error.mayHaveArrived)) delivery.neverArrived();
  throw errors[0];
}

export async function deliverOne<T>(call: Call, send: () => Promise<T>): Promise<T> {
  return (await deliver(call, () => [send()]))[0] as T;
}
