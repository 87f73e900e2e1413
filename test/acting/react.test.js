import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { failure, refIn, useGateway } from "../support/fixture.js";
import { ROOT } from "../support/gateway.js";

const world = useGateway();

const APP = `
import { useState } from "react";
import { createRoot } from "react-dom/client";

function App() {
  const [state, setState] = useState({ name: "old", pin: "1", day: "", level: "0", tint: "#000000", size: "S", gift: false, file: "", rows: ["Ash", "Elm"] });
  window.state = state;
  const set = (change) => setState({ ...state, ...change });
  const bind = (key) => ({ "aria-label": key, value: state[key], onChange: (event) => set({ [key]: event.target.value }) });
  return <div>
    <input {...bind("name")} /> <input {...bind("day")} type="date" /> <input {...bind("level")} type="range" /> <input {...bind("tint")} type="color" />
    <input {...bind("pin")} onChange={(event) => /^\\d*$/.test(event.target.value) && set({ pin: event.target.value })} />
    <select {...bind("size")}><option>S</option><option>L</option></select>
    <input aria-label="gift" type="checkbox" checked={state.gift} onChange={(event) => set({ gift: event.target.checked })} />
    <input aria-label="file" type="file" onChange={(event) => set({ file: event.target.files[0].name })} />
    {state.rows.map((row, index) => <div key={index}><b>{row}</b> <span onClick={() => set({ rows: state.rows.filter((each) => each !== row) })}>Drop</span></div>)}
  </div>;
}
createRoot(document.querySelector("section")).render(<App />);`;

test("controlled inputs of real React take every kind of value, and index-keyed rows are not confused", async () => {
  const [bundle] = buildSync({
    stdin: { contents: APP, loader: "jsx", resolveDir: ROOT },
    jsx: "automatic",
    bundle: true,
    minify: true,
    write: false,
  }).outputFiles;
  const page = await world.open(
    `<section></section><script src="${world.site.add((_, response) => response.end(bundle.text))}"></script>`,
  );
  await page.call("page.wait", { text: "Elm" });
  const text = await page.text();
  expect(text.match(/clickable/g)).toHaveLength(2);
  const act = (method, name, params) => page.call(`input.${method}`, { ref: refIn(text, name), waitMs: 0, ...params });
  for (const [name, value] of Object.entries({ name: "Ada", day: "2027-04-21", level: "70", tint: "#336699" }))
    await act("fill", name, { value });
  await act("type", "name", { text: " L" });
  await act("select", "size", { options: ["L"] });
  await act("check", "gift", { checked: true });
  await act("upload", "file", { files: [{ name: "a.txt", data: "" }] });
  expect((await failure(act("fill", "pin", { value: "abc" }))).kind).toBe("INVALID_VALUE");
  await act("click", "Drop");
  expect((await failure(act("click", "Drop"))).kind).toBe("STALE_REF");
  expect(await page.eval("state")).toEqual({
    name: "Ada L",
    pin: "1",
    day: "2027-04-21",
    level: "70",
    tint: "#336699",
    size: "L",
    gift: true,
    file: "a.txt",
    rows: ["Elm"],
  });
});
