// The programs that come from conda-forge. They live outside the repository, where clones share them and an
// unprivileged user can run them.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

function pinned(...packages) {
  const prefix = join(tmpdir(), `tabwire-${packages.join("-").replaceAll("=", "-")}`);
  /** `receipt` is written last, so an install that was interrupted has none. */
  return { packages, prefix, receipt: join(prefix, ".installed") };
}

export const GITEA = pinned("gitea=1.25.5");
export const JUPYTER = pinned("jupyterlab=4.6.4", "ipykernel=7.4.0", "python=3.12");

/** `path`, where `proof` of its install exists. */
export function installed(path, proof = path) {
  if (!existsSync(proof)) throw new Error(`${path} is not installed. Run: node test/real/setup.mjs`);
  return path;
}

export const binOf = ({ prefix, receipt }) => join(installed(prefix, receipt), "bin");
