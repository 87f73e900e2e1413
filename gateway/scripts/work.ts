type CpuUsage = () => NodeJS.CpuUsage;

/** Node counts each thread's time from version 22.19. Before that, the whole process's is the nearest measure. */
export const threadUsage: CpuUsage = () => (process as { threadCpuUsage?: CpuUsage }).threadCpuUsage?.() ?? process.cpuUsage();

/**
 * Gives the milliseconds of work since it was last asked, so that time which a busy machine gave to others does not count.
 * One thread cannot work for longer than the clock has run, which leaves out most of what other threads did.
 */
export function workMeter(usage: CpuUsage): () => number {
  const read = (): { cpu: number; clock: number } => {
    const { user, system } = usage();
    return { cpu: (user + system) / 1000, clock: performance.now() };
  };
  let last = read();
  return () => {
    const before = last;
    last = read();
    return Math.min(last.cpu - before.cpu, last.clock - before.clock);
  };
}
