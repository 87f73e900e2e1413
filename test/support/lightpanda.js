import { spawn } from "node:child_process";
import { once } from "node:events";

/** The program of the PyPI package `lightpanda`, in the version that .ci/run installs. */
const LIGHTPANDA = process.env.TEST_LIGHTPANDA || "lightpanda";

/** The real Lightpanda on a free loopback port, with its telemetry off. */
export async function startLightpanda(args = []) {
  const child = spawn(LIGHTPANDA, ["serve", "--host", "127.0.0.1", "--port", "0", ...args], {
    stdio: ["ignore", "ignore", "pipe"],
    env: { ...process.env, LIGHTPANDA_DISABLE_TELEMETRY: "true" },
  });
  const exited = once(child, "exit");
  let output = "";
  const port = await new Promise((found, failed) => {
    child.stderr.on("data", (text) => {
      output = (output + text).slice(-5000);
      const match = /address=127\.0\.0\.1:(\d+)\s/.exec(output);
      if (match) found(Number(match[1]));
    });
    exited.then(
      () => failed(new Error(`Lightpanda exited: ${output}`)),
      (error) => failed(new Error(`TEST_LIGHTPANDA must name the program of "pip install lightpanda": ${error.message}`)),
    );
  });
  const stop = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  return { url: `ws://127.0.0.1:${port}/`, port, pid: child.pid, stop };
}
