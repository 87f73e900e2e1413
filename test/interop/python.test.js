import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { onTestFinished, test } from "vitest";
import { FAULTS } from "../clients/faults.js";
import { FAULT_FLAGS, playFaults } from "../support/faults.js";
import { useGateway } from "../support/fixture.js";
import { cleanEnv, ROOT } from "../support/gateway.js";
import { PYTHON } from "../support/python.js";

const world = useGateway(FAULT_FLAGS);

function pythonPuppet() {
  const child = spawn(PYTHON, [`${ROOT}test/interop/puppet.py`], { env: cleanEnv(), stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => child.kill());
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const asking = (command) => async (params) => {
    child.stdin.write(`${JSON.stringify([command, params])}\n`);
    const { value, done } = await answers.next();
    if (done) throw new Error(`Python ended during "${command}". TEST_PYTHON must name one that has the client installed.`);
    return JSON.parse(value);
  };
  return Object.fromEntries(["connect", "start", "finish", "cancel", "listen", "next"].map((name) => [name, asking(name)]));
}

test.each(Object.keys(FAULTS))("%s", (name) => playFaults(world, pythonPuppet(), FAULTS[name]), 60_000);
