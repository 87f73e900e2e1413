// Timing and reporting, shared by the benchmark's parts.
const quantile = (sorted, share) => sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];

export function summarise(name, samples, more) {
  const sorted = samples.toSorted((a, b) => a - b);
  return { name, median: quantile(sorted, 0.5), p95: quantile(sorted, 0.95), ...more };
}

export const progress = (text) => process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${text}` : `${text}\n`);

/**
 * Runs the contestants in turn, `block` samples at a time, so that drift in the machine falls on all alike. The first
 * round warms up and is not counted. Each is {run, before?, after?, verify?}; `verify` gets the number of runs.
 */
export async function interleave(title, contestants, { rounds, block = 1, warmUp = block }) {
  const entries = Object.entries(contestants).map(([name, contestant]) => ({ name, ...contestant, samples: [], runs: 0 }));
  for (let round = 0; round <= rounds; round++) {
    if (process.stderr.isTTY || round === 0) progress(`${title}${process.stderr.isTTY ? ` ${round}/${rounds}` : "…"}`);
    for (const entry of [...entries.slice(round % entries.length), ...entries.slice(0, round % entries.length)]) {
      for (let sample = 0; sample < (round === 0 ? Math.min(warmUp, entry.slow ? block : warmUp) : block); sample++) {
        await entry.before?.(entry.runs);
        const started = performance.now();
        const result = await entry.run(entry.runs++);
        if (round > 0) entry.samples.push(performance.now() - started);
        entry.facts = (await entry.after?.(result, entry.runs - 1)) ?? entry.facts;
      }
    }
  }
  for (const entry of entries) entry.facts = (await entry.verify?.(entry.runs)) ?? entry.facts;
  return entries.map(({ name, samples, facts }) => summarise(name, samples, facts));
}

export const figure = (value) => (value >= 100 ? Math.round(value).toLocaleString("en") : value.toPrecision(3));

export function printTable(title, header, rows) {
  if (process.stderr.isTTY) progress("");
  const lines = [header, header.map((_, column) => (column === 0 ? "---" : "--:")), ...rows];
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}

const figures = new Map();

export function remember(title, name, time, ratio) {
  const key = `${title}: ${name}`;
  figures.set(key, [...(figures.get(key) ?? []), { time, ratio }]);
}

/** Each figure's median over the runs, and how far its ratio ranged. */
export function printMedians() {
  const rows = [...figures].map(([key, runs]) => {
    const [times, ratios] = ["time", "ratio"].map((name) => runs.map((run) => run[name]).sort((a, b) => a - b));
    return [
      key,
      figure(quantile(times, 0.5)),
      quantile(ratios, 0.5).toFixed(2),
      `${ratios[0].toFixed(2)} to ${ratios.at(-1).toFixed(2)}`,
    ];
  });
  printTable("Median of the runs", ["", "ms", "ratio", "range"], rows);
}

/** With `slower`, the ratio is each row's time over the baseline's; otherwise how many times faster each row is. */
export function report(title, results, baseline, { slower = false } = {}) {
  const base = results.find(({ name }) => name === baseline).median;
  for (const { name, median } of results) remember(title, name, median, slower ? median / base : base / median);
  const extras = Object.keys(results[0]).filter((key) => !["name", "median", "p95"].includes(key));
  printTable(
    title,
    ["", "median ms", "p95 ms", slower ? "× the time" : "× faster", ...extras],
    results.map((row) => [
      row.name,
      figure(row.median),
      figure(row.p95),
      (slower ? row.median / base : base / row.median).toFixed(2),
      ...extras.map((key) => row[key]?.toLocaleString("en") ?? ""),
    ]),
  );
  return { title, results };
}
