// Chromium takes in the body of a response that may not be stored only as the page reads it. After `await fetch("/save")`
// and a look at the status, the request would never be seen to end. So a copy of such a body is read in the page's place.
import { replaceProperty } from "../../main-world/replace.js";

const { apply } = Reflect;
/** What is read stays in memory for the page, so a long or endless body is given up. */
const MAX_BYTES = 1_000_000;

// Taken before the page's timers are followed, so that ours is none of them.
const later = setTimeout.bind(window);
const { clone } = Response.prototype;

async function readCopy(response: Response): Promise<void> {
  const reader = (apply(clone, response, []) as Response).body?.getReader();
  for (let bytes = 0; reader && bytes < MAX_BYTES; ) {
    const { done, value } = await reader.read();
    if (done) return;
    bytes += value.length;
  }
  await reader?.cancel();
}

/** Returns the function to give each response as the page gets it. */
export function finishUnreadBodies(): (response: Response) => void {
  // To copy a response replaces its stream, which would break one that the page already holds.
  const held = new WeakSet<object>();
  replaceProperty(Response.prototype, "body", "get", (real, self, args) => {
    const stream = apply(real, self, args);
    held.add(self as Response);
    return stream;
  });
  return (response) =>
    void later(() => {
      if (!response.bodyUsed && !held.has(response)) readCopy(response).catch(() => {});
    });
}
