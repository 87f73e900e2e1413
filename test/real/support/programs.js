// The programs that setup.mjs installs, each in a folder of its own. They live outside the repository, where clones share
// them and an unprivileged user can run them.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

function from(source, ...packages) {
  const prefix = join(tmpdir(), `tabwire-${packages.join("-").replace(/[=@]/g, "-")}`);
  /** `receipt` is written last, so an install that was interrupted has none. */
  return { source, packages, prefix, receipt: join(prefix, ".installed") };
}

export const GITEA = from("conda", "gitea=1.25.5");
export const JUPYTER = from("conda", "jupyterlab=4.6.4", "ipykernel=7.4.0", "python=3.12");
export const DJANGO = from("conda", "django=6.0.3", "python=3.12");
export const TIDDLYWIKI = from("npm", "tiddlywiki@5.4.1");
// Debian serves only its latest build, so these have no pin. The last three hold files that WordPress links to.
export const WORDPRESS = from(
  "debian",
  "wordpress",
  "wordpress-theme-twentytwentyone",
  "libjs-cropper",
  "libjs-underscore",
  "php-getid3",
);

export const PROGRAMS = [GITEA, JUPYTER, DJANGO, TIDDLYWIKI, WORDPRESS];

/** `path`, where `proof` of its install exists. */
export function installed(path, proof = path) {
  if (!existsSync(proof)) throw new Error(`${path} is not installed. Run: node test/real/setup.mjs`);
  return path;
}

export const pathIn = ({ prefix, receipt }, path) => join(installed(prefix, receipt), path);

export const binOf = (program) => pathIn(program, "bin");
