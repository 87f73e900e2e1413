import { figure } from "./measure.mjs";

const COLOURS = { "Tabwire, Node": "#1f6feb", Playwright: "#8b949e", Puppeteer: "#c9d1d9" };
const [LEFT, BAR_WIDTH, ROW, GROUP] = [100, 480, 18, 88];

const asText = (text) => text.replace(/[<&]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** Median times as bars, each job on its own scale. */
export function chart(tables) {
  const groups = tables.map(({ title, results }, group) => {
    const rows = results.filter(({ name }) => COLOURS[name]);
    const longest = Math.max(...rows.map(({ median }) => median));
    const bars = rows.map(({ name, median }, row) => {
      const [y, width] = [group * GROUP + 56 + row * ROW, Math.round((median / longest) * BAR_WIDTH)];
      return `<text x="12" y="${y + 11}">${name.split(",")[0]}</text><rect x="${LEFT}" y="${y}" width="${width}" height="14" fill="${COLOURS[name]}"/><text x="${LEFT + width + 6}" y="${y + 11}">${figure(median)} ms</text>`;
    });
    return `<text x="12" y="${group * GROUP + 49}" font-weight="bold">${asText(title)}</text>\n${bars.join("\n")}`;
  });
  const height = tables.length * GROUP + 34;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 660 ${height}" width="660" font-family="sans-serif" font-size="12" fill="#1f2328">
<title>Median time of each job</title><rect width="660" height="${height}" fill="#fff"/>
<text x="12" y="20">Median time; shorter is better. Each job has its own scale.</text>
${groups.join("\n")}
</svg>
`;
}
