// Starts Django's admin on the small shop in django/, each time with a copy of one SQLite database.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DJANGO, pathIn } from "./programs.js";
import { cookieHeader, cookiesOf, output, reserve, restClient, serve, template } from "./servers.js";

const PROJECT = fileURLToPath(new URL("django", import.meta.url));
const DATABASE = "shop.sqlite3";

export const ADMIN = { name: "keeper", password: "correct horse battery" };

const environment = (home) => ({
  PYTHONPATH: PROJECT,
  PYTHONDONTWRITEBYTECODE: "1",
  DJANGO_SETTINGS_MODULE: "shop.settings",
  SHOP_DATABASE: join(home, DATABASE),
});

/**
 * `sql(statement, ...values)` gives rows as objects, with `?` for each value. `signIn()` gives a `storageState` in which
 * the administrator is signed in.
 */
export async function startDjango() {
  const python = pathIn(DJANGO, "bin/python");
  const seeded = await template(DJANGO, [PROJECT, fileURLToPath(import.meta.url)], (folder) =>
    output(python, [join(PROJECT, "seed.py"), ADMIN.name, ADMIN.password], environment(folder)),
  );
  const { home, port, url } = await reserve("django");
  copyFileSync(join(seeded, DATABASE), join(home, DATABASE));
  const env = environment(home);
  const args = ["-m", "django", "runserver", "--noreload", "--insecure", "--skip-checks", `127.0.0.1:${port}`];
  const stop = await serve(python, args, { home, env, ready: () => restClient(url)("/admin/login/") });

  const sql = async (statement, ...values) =>
    JSON.parse(await output(python, [join(PROJECT, "query.py"), statement, JSON.stringify(values)], env));

  async function signIn({ name, password } = ADMIN) {
    const form = `${url}/admin/login/`;
    const [token] = cookiesOf(await fetch(form), url);
    const body = new URLSearchParams({ username: name, password, csrfmiddlewaretoken: token.value });
    const response = await fetch(form, { method: "POST", body, headers: { cookie: cookieHeader([token]) }, redirect: "manual" });
    if (response.status !== 302) throw new Error(`Django did not sign ${name} in: ${response.status}`);
    return { cookies: cookiesOf(response, url) };
  }

  return { url, stop, sql, signIn };
}
