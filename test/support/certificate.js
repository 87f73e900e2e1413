import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A self-signed one for loopback. `path` holds it with its key. */
export function certificate(folder, addresses = ["127.0.0.1"]) {
  const [key, cert, both] = ["key", "cert", "both"].map((name) => join(folder, `${name}.pem`));
  const subject = ["-subj", "/CN=localhost", "-addext", `subjectAltName=${addresses.map((address) => `IP:${address}`)}`];
  execFileSync(
    "openssl",
    ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-keyout", key, "-out", cert, ...subject],
    { stdio: "ignore" },
  );
  writeFileSync(both, Buffer.concat([readFileSync(cert), readFileSync(key)]));
  return { path: both, ca: readFileSync(cert) };
}
