#!/usr/bin/env node
import { Command } from "commander";
import { messageOf, TabwireError } from "../rpc/errors.js";
import { VERSION } from "../rpc/product.js";
import { addServeCommands } from "./serve.js";

const program = new Command("tabwire")
  .description('Drive Chromium through a Tabwire gateway. Begin with "tabwire open URL", which starts one if none is running.')
  .version(VERSION)
  .showHelpAfterError("Add --help for usage.")
  .configureHelp({ subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}` });

// A reader such as `head` may leave before the output ends. The servers have a browser to close first.
process.stdout.on("error", () => ["serve", "mcp"].includes(process.argv[2] ?? "") || process.exit());
process.stderr.on("error", () => {});

try {
  addServeCommands(program);
  // The gateway starts sooner without the other commands.
  if (process.argv[2] !== "serve") (await import("./commands.js")).addClientCommands(program);
  await program.parseAsync();
} catch (error) {
  const [{ errorText }, { forTerminal }, { inCommandTerms }] = await Promise.all([
    import("./text/errors.js"),
    import("./remote.js"),
    import("./commands.js"),
  ]);
  if (!(error instanceof TabwireError) || process.argv[2] === "serve") console.error(`tabwire: ${messageOf(error)}`);
  else if (process.argv.includes("--json")) console.log(JSON.stringify({ error }));
  else console.error(forTerminal(errorText(error, inCommandTerms)));
  process.exitCode = 1;
}
