// A policy: allow a form's payment of under 100, and leave every other write to a person. It needs an admin token.
//   node examples/approve-small-sums.mjs SESSION URL_OF_THE_PAYMENT
import { connect } from "tabwire/client";

const [session, address] = process.argv.slice(2);
const admin = await connect({ client: "small-sums" });

function isSmall({ method, url, contentType, body, truncated }) {
  const isForm = contentType?.split(";")[0] === "application/x-www-form-urlencoded";
  if (method !== "POST" || url !== address || !isForm || truncated) return false;
  // Of two fields with one name, a server may take either.
  const sums = new URLSearchParams(body).getAll("sum");
  return sums.length === 1 && /^\d+(\.\d\d?)?$/.test(sums[0]) && Number(sums[0]) < 100;
}

for await (const _ of await admin.events({ session, types: ["approval"], since: 0 })) {
  // The session may have closed since, or a person may have answered first.
  const { approvals = [] } = await admin.call("approval.list", { session }).catch(() => ({}));
  for (const { approval } of approvals.filter(isSmall))
    await admin.call("approval.answer", { approval, allow: true }).catch((error) => console.error(error.message));
}
admin.close();
