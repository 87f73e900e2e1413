import { homedir } from "node:os";
import { join } from "node:path";

/** Where Tabwire keeps the token, the gateway's address and the profiles. */
export const homeFolder = (): string =>
  process.env.TABWIRE_HOME || join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "tabwire");
