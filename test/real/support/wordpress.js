// Starts Debian's WordPress in PHP's own server, each time with a MariaDB of its own on a copy of one data folder.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { pathIn, WORDPRESS } from "./programs.js";
import { cookieHeader, cookiesOf, output, reserve, restClient, serve, template, write } from "./servers.js";

const SCRIPTS = fileURLToPath(new URL("wordpress", import.meta.url));
const [PHP, MARIADB] = ["/usr/bin/php", "/usr/sbin/mariadbd"];

export const ADMIN = { name: "keeper", password: "correct horse battery" };

const environment = (home, url) => ({
  WORDPRESS_SETTINGS: join(SCRIPTS, "settings.php"),
  WORDPRESS_SOCKET: join(home, "socket"),
  WORDPRESS_CONTENT: join(home, "site/wp-content"),
  WORDPRESS_URL: url,
});

const query = async (env, database, statement, values = []) =>
  JSON.parse(await output(PHP, [join(SCRIPTS, "query.php"), statement, JSON.stringify(values), database], env));

/** It has no port and no accounts: its socket is in a folder that only this user can enter. */
function startDatabase(home, env) {
  const args = [
    "--no-defaults",
    `--user=${userInfo().username}`,
    `--datadir=${join(home, "data")}`,
    `--tmpdir=${home}`,
    `--socket=${env.WORDPRESS_SOCKET}`,
    "--skip-networking",
    "--skip-grant-tables",
    // A small log makes the folder quick to copy, and no test needs its data after a crash.
    "--innodb-log-file-size=4M",
    "--innodb-flush-log-at-trx-commit=0",
  ];
  return serve(MARIADB, args, { home, keep: true, ready: () => query(env, "", "SELECT 1") });
}

/** The folder that is served: links to the program, round a `wp-content` that takes this instance's uploads. */
function laySite(program, home) {
  const site = join(home, "site");
  mkdirSync(join(site, "wp-content/plugins"), { recursive: true });
  const shared = [...readdirSync(program).filter((name) => name !== "wp-content"), "wp-content/themes"];
  for (const name of shared) symlinkSync(join(program, name), join(site, name));
  return site;
}

async function install(program, folder) {
  // Debian's own file looks for the settings in /etc.
  renameSync(
    write(join(folder, "wp-config.php"), "<?php require getenv('WORDPRESS_SETTINGS');\n"),
    join(program, "wp-config.php"),
  );
  // A socket's path must be short, which the template's is not.
  const home = mkdtempSync(join(tmpdir(), "tabwire-wordpress-"));
  try {
    const env = environment(home, "http://127.0.0.1");
    laySite(program, home);
    mkdirSync(join(home, "data"));
    const stop = await startDatabase(home, env);
    await query(env, "", "CREATE DATABASE wordpress CHARACTER SET utf8mb4")
      .then(() => output(PHP, [join(SCRIPTS, "install.php"), program, ADMIN.name, ADMIN.password], env))
      .finally(stop);
    cpSync(join(home, "data"), join(folder, "data"), { recursive: true });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/**
 * `sql(statement, ...values)` gives rows as objects, with `?` for each value. `signIn()` gives the administrator's REST
 * `api`, and a `storageState` in which they are signed in. `uploads` is the folder of the media library.
 */
export async function startWordPress() {
  if (![PHP, MARIADB].every(existsSync)) throw new Error("WordPress needs the PHP and MariaDB packages that .ci/run names.");
  const program = pathIn(WORDPRESS, "usr/share/wordpress");
  const installed = await template(WORDPRESS, [SCRIPTS, fileURLToPath(import.meta.url)], (folder) => install(program, folder));
  const { home, port, url } = await reserve("wordpress");
  cpSync(installed, home, { recursive: true });
  const env = environment(home, url);
  const args = ["-q", "-S", `127.0.0.1:${port}`, "-t", laySite(program, home)];

  const servers = [];
  async function stop() {
    while (servers.length > 0) await servers.pop()();
    rmSync(home, { recursive: true, force: true });
  }
  try {
    servers.push(await startDatabase(home, env));
    servers.push(await serve(PHP, args, { home, env, keep: true, ready: () => restClient(url)("/wp-login.php") }));
  } catch (error) {
    await stop();
    throw error;
  }

  async function signIn({ name, password } = ADMIN) {
    const body = new URLSearchParams({ log: name, pwd: password });
    const response = await fetch(`${url}/wp-login.php`, { method: "POST", body, redirect: "manual" });
    if (response.status !== 302) throw new Error(`WordPress did not sign ${name} in: ${response.status}`);
    const cookies = cookiesOf(response, url);
    const cookie = cookieHeader(cookies);
    const nonce = await restClient(url, { cookie })("/wp-admin/admin-ajax.php?action=rest-nonce");
    return { api: restClient(`${url}/?rest_route=/wp/v2`, { cookie, "x-wp-nonce": nonce }), storageState: { cookies } };
  }

  const sql = (statement, ...values) => query(env, "wordpress", statement, values);
  return { url, stop, sql, signIn, uploads: join(env.WORDPRESS_CONTENT, "uploads") };
}
