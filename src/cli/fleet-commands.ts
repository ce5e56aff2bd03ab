import { once } from "node:events";
import type { Command } from "commander";
import { plural } from "../plural.js";
import { action, parallelOption, stopSignal } from "./command.js";
import { formatReport } from "./format.js";
import { log, plain } from "./terminal.js";

export function addFleetCommands(program: Command): void {
  action<{ parallel?: number }>(
    program
      .command("worker")
      .description("in a fleet: take runs and notifications off the queue")
      .addOption(parallelOption()),
    async ({ freshdex, flags, show }) => {
      const stopped = once(stopSignal(), "abort");
      freshdex.onReport((report) => void show(report, formatReport));
      await freshdex.work({ ...flags, onError: log });
      log("Working until Ctrl-C.");
      await stopped;
    },
  );

  action(
    program.command("migrate").description("move the data folder into the fleet, with no recrawl"),
    async ({ freshdex, show }) =>
      show(await freshdex.migrate(), (sites) =>
        sites.map(({ site, pages }) => `${plain(site)}: ${plural(pages, "page")} moved`).join("\n"),
      ),
  );

  action(
    program.command("reindex").description("in a fleet: rebuild the OpenSearch index from the database"),
    async ({ freshdex, show }) => {
      await freshdex.reindex();
      await show({ rebuilt: true }, () => "The index has been rebuilt.");
    },
  );
}
