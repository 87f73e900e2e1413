// Clients in other languages count their requests in 64 bits, and JSON.parse rounds whole numbers past 2^53.
import { parse } from "lossless-json";

type Identified = { id?: unknown; method?: unknown; params?: unknown } | null | undefined;

/** The objects of a message that hold a request's id: each request, and the params of each cancellation. */
function idHolders(message: unknown): Identified[] {
  const requests = (Array.isArray(message) ? message : [message]) as Identified[];
  return requests.flatMap((request) =>
    request?.method === "$/cancelRequest" ? [request, request.params as Identified] : [request],
  );
}

const isRounded = (holder: Identified): boolean => Number.isInteger(holder?.id) && !Number.isSafeInteger(holder?.id);

/** Parses a message, with a bigint for each id that a number cannot hold. */
export function parseMessage(text: string): unknown {
  const message: unknown = JSON.parse(text);
  const holders = idHolders(message);
  if (!holders.some(isRounded)) return message;
  const exact = idHolders(parse(text, null, (digits) => (/^-?\d{16,40}$/.test(digits) ? BigInt(digits) : Number(digits))));
  for (const [index, holder] of holders.entries()) if (holder && isRounded(holder)) holder.id = exact[index]?.id;
  return message;
}
