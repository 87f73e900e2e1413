// The log of CDP traffic, for working on Tabwire: TABWIRE_DEBUG=cdp prints a line for each message on stderr.
// A message may hold a password, a cookie or a page's text anywhere, so none of its content is printed: only its time,
// its method and its size.
const isOn = process.env.TABWIRE_DEBUG?.split(",").includes("cdp");

interface Message {
  id?: number;
  method?: string;
  sessionId?: string;
  error?: { code?: number };
}

function print(arrow: string, { id, method, sessionId, error }: Message, length: number): void {
  // `cdp.send` lets a client write the method's name.
  const name = method && (/^[A-Za-z]{1,40}\.[A-Za-z]{1,60}$/.test(method) ? method : "(not a method)");
  const parts = [performance.now().toFixed(1), arrow, sessionId?.slice(0, 4) ?? "root", id && `#${id}`, name];
  console.error(["cdp", ...parts, error && `error ${error.code}`, `${length} chars`].filter(Boolean).join(" "));
}

export const logTraffic: typeof print | undefined = isOn ? print : undefined;
