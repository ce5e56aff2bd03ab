#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { messageOf, UsageError } from "../errors.js";
import { VERSION } from "../version.js";
import { addCommonFlags, EXIT } from "./command.js";
import { addCrawlCommands } from "./crawl-commands.js";
import { addDoctorCommand } from "./doctor-command.js";
import { addFleetCommands } from "./fleet-commands.js";
import { boundHeapGrowth } from "./heap.js";
import { addManageCommands } from "./manage-commands.js";
import { addQueriesCommand } from "./queries-command.js";
import { addQueryCommands } from "./query-commands.js";
import { addServeCommand } from "./serve-command.js";
import { log } from "./terminal.js";

boundHeapGrowth();

// A reader such as `head` may close the pipe when it has had enough.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") log(`freshdex: ${error.message}`);
  process.exit(error.code === "EPIPE" ? undefined : EXIT.failed);
});

const program = new Command("freshdex")
  .description("Self-hosted site search that stays fresh.")
  .version(VERSION, "--version")
  .enablePositionalOptions()
  .configureOutput({ outputError: (text) => log(`${text.replace(/^error/, "freshdex").trim()} (see --help)`) })
  .exitOverride();
addCommonFlags(program);
addCrawlCommands(program);
addServeCommand(program);
addQueryCommands(program);
addQueriesCommand(program);
addDoctorCommand(program);
addManageCommands(program);
addFleetCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  else {
    log(`freshdex: ${messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}
