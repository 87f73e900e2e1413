// Starts TiddlyWiki's own server on an empty wiki.
import { join } from "node:path";
import { pathIn, TIDDLYWIKI } from "./programs.js";
import { reserve, restClient, serve, write } from "./servers.js";

// What its "server" edition holds, less the code highlighter.
const EDITION = {
  plugins: ["tiddlywiki/tiddlyweb", "tiddlywiki/filesystem"],
  themes: ["tiddlywiki/vanilla", "tiddlywiki/snowwhite"],
};

/** `tiddler(title)` reads one from the server, `titles()` lists all but the system's, and `put(title, fields)` stores one. */
export async function startTiddlyWiki() {
  const script = pathIn(TIDDLYWIKI, "node_modules/tiddlywiki/tiddlywiki.js");
  const { home, port, url } = await reserve("tiddlywiki");
  write(join(home, "tiddlywiki.info"), JSON.stringify(EDITION));
  const api = restClient(url, { "x-requested-with": "TiddlyWiki" });
  const args = [script, home, "--listen", "host=127.0.0.1", `port=${port}`];
  const stop = await serve(process.execPath, args, { home, ready: () => api("/status") });
  const pathOf = (title) => `/recipes/default/tiddlers/${encodeURIComponent(title)}`;
  return {
    url,
    stop,
    tiddler: (title) => api(pathOf(title)),
    titles: async () => (await api("/recipes/default/tiddlers.json")).map(({ title }) => title),
    put: (title, fields) => api(pathOf(title), { title, ...fields }, "PUT"),
  };
}
