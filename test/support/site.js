import { once } from "node:events";
import { createServer } from "node:http";

// saw(x) in any frame appends x to `seen` in the top page.
const PRELUDE = `<!doctype html><meta charset=utf-8><script nonce=t>
window.seen = [];
addEventListener("message", (event) => { seen[seen.length] = event.data });
function saw(what) { if (top === self) seen[seen.length] = what; else top.postMessage(what, "*") }
</script>`;

/** Pages on loopback. `other` is the same server under another site's name. */
export async function startSite() {
  const pages = new Map();
  const site = { requests: [] };
  const server = createServer((request, response) => {
    const page = pages.get(request.url.split("?")[0]);
    if (site.requests.length < 10_000) site.requests.push(`${request.headers.host.split(":")[0]}${request.url}`);
    if (typeof page === "function") return page(request, response);
    response.writeHead(page ? 200 : 404, { "content-type": "text/html", "cache-control": "no-store", ...page?.headers });
    response.end(PRELUDE + (page?.html ?? "Not found"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.origin = `http://127.0.0.1:${server.address().port}`;
  site.other = site.origin.replace("127.0.0.1", "localhost");
  /** Serves HTML or a handler, and returns its path. */
  site.add = (content, headers) => {
    const path = `/p${pages.size}`;
    pages.set(path, typeof content === "function" ? content : { html: content, headers });
    return path;
  };
  site.page = (content, headers) => site.origin + site.add(content, headers);
  site.crossPage = (content, headers) => site.other + site.add(content, headers);
  site.close = () => {
    server.close();
    server.closeAllConnections();
  };
  return site;
}
