// Starts Gitea, JupyterLab and Node-RED, each on a free loopback port, with a fresh data folder and no outside traffic.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { binOf, GITEA, installed, JUPYTER } from "./programs.js";
import { cookiesOf, reserve, restClient, serve, write } from "./servers.js";

const NODE_RED = fileURLToPath(new URL("../node_modules/node-red/red.js", import.meta.url));

const idOfNobody = (flag) => Number(execFileSync("id", [flag, "nobody"]));

const giteaSettings = ({ home, port, url }) => `
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[openid]
ENABLE_OPENID_SIGNIN = false
ENABLE_OPENID_SIGNUP = false
[log]
LEVEL = Warn
`;

/** `apiAs({name, password})` is the REST API for one account, and `register` makes one. */
export async function startGitea() {
  const command = join(binOf(GITEA), "gitea");
  const place = await reserve("gitea");
  const { home, url } = place;
  const settings = write(join(home, "app.ini"), giteaSettings(place));
  // Gitea refuses to run as root.
  const user = process.getuid() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : undefined;
  if (user) for (const path of [home, settings]) chownSync(path, user.uid, user.gid);
  const ready = () => restClient(url)("/api/v1/version");
  const stop = await serve(command, ["web", "--config", settings], { home, ready, user });

  const apiAs = ({ name, password }) => restClient(`${url}/api/v1`, { authorization: `Basic ${btoa(`${name}:${password}`)}` });

  /** Gives the account's API, and a `storageState` in which it is signed in. */
  async function register(name, password = randomUUID()) {
    const body = new URLSearchParams({ user_name: name, email: `${name}@example.com`, password, retype: password });
    const response = await fetch(`${url}/user/sign_up`, { method: "POST", body, redirect: "manual" });
    if (response.status !== 303) throw new Error(`Gitea did not register ${name}: ${response.status}`);
    return { api: apiAs({ name, password }), storageState: { cookies: cookiesOf(response, url) } };
  }

  return { url, stop, apiAs, register, database: join(home, "data/gitea.db") };
}

const jupyterSettings = ({ port }, root, token) => ({
  ServerApp: {
    ip: "127.0.0.1",
    port,
    port_retries: 0,
    root_dir: root,
    allow_root: true,
    jpserver_extensions: { jupyter_lsp: false },
  },
  IdentityProvider: { token },
  LabApp: {
    open_browser: false,
    news_url: null,
    check_for_updates_class: "jupyterlab.NeverCheckForUpdate",
    extension_manager: "readonly",
  },
});

/** `url` carries the token, and `root` is the folder that the file browser shows. */
export async function startJupyter() {
  const command = join(binOf(JUPYTER), "jupyter-lab");
  const place = await reserve("jupyter");
  const { home, url } = place;
  const [root, token] = [join(home, "work"), randomUUID()];
  mkdirSync(root);
  const settings = write(join(home, "settings.json"), JSON.stringify(jupyterSettings(place, root, token)));
  write(
    join(home, ".jupyter/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"),
    JSON.stringify({ fetchNews: "false", checkForUpdates: false }),
  );
  const api = restClient(`${url}/api`, { authorization: `token ${token}` });
  const stop = await serve(command, ["--config", settings], { home, ready: () => api("/status") });
  return { url: `${url}/lab?token=${token}`, stop, api, root };
}

const nodeRedSettings = ({ port }) => ({
  uiHost: "127.0.0.1",
  uiPort: port,
  flowFile: "flows.json",
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { autoInstall: false, palette: { allowInstall: false }, modules: { allowInstall: false } },
  editorTheme: { tours: false, palette: { catalogues: [] }, projects: { enabled: false } },
});

/** `api` is the admin API. */
export async function startNodeRed() {
  const script = installed(NODE_RED);
  const place = await reserve("node-red");
  const { home, url } = place;
  const settings = write(join(home, "settings.js"), `module.exports = ${JSON.stringify(nodeRedSettings(place))};`);
  const api = restClient(url);
  const args = [script, "--userDir", home, "--settings", settings];
  const stop = await serve(process.execPath, args, { home, ready: () => api("/flows") });
  return { url, stop, api };
}
