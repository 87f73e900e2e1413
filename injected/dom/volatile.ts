// A result can be kept from one snapshot to the next only if a change in what it was made from would be noticed.
// Mutations within an element are noticed, and so are changes to its probes. Any other read is volatile: layout, a
// field's value, or anything outside the element. Each function that makes such a read says so here.
let reads = 0;

export function noteVolatileRead(): void {
  reads++;
}

/** The same number before and after some work means that the work made no volatile read. */
export const volatileReads = (): number => reads;

/** For work whose result is checked in another way, as a probe's is. */
export function forgetVolatileReadsSince(count: number): void {
  reads = count;
}
