import { Argument, type Command } from "commander";
import { action, stopSignal } from "./command.js";
import { formatSite } from "./format.js";
import { plain } from "./terminal.js";

export function addManageCommands(program: Command): void {
  action<{ renew?: boolean }>(
    program
      .command("key")
      .description("print the admin token or a site's key")
      .addArgument(new Argument("<use>").choices(["admin", "search", "notify"]))
      .argument("[site]")
      .option("--renew", "make a new one, which ends the old"),
    async ({ freshdex: { keys }, args: [use, site], flags, show }) => {
      const key = use === "search" || use === "notify" ? await keys.forSite(use, site, flags) : await keys.admin(flags);
      await show({ key }, () => key);
    },
  );

  action(
    program.command("delete").description("erase all that is stored of a site").argument("<site>"),
    async ({ freshdex, args: [site = ""], show }) => {
      await freshdex.delete(site);
      await show({ deleted: site }, () => `Deleted ${plain(site)}.`);
    },
  );

  action<{ force?: boolean }>(
    program
      .command("backup")
      .description("copy all that is stored to one file, also while serving")
      .argument("<file>")
      .option("--force", "replace the file if it exists"),
    async ({ freshdex, args: [file = ""], flags, show }) =>
      show(
        await freshdex.backup(file, { ...flags, signal: stopSignal() }),
        ({ file, bytes }) => `Wrote ${plain(file)} (${(bytes / 1e6).toFixed(1)} MB).`,
      ),
  );

  action(
    program.command("restore").description("fill an empty data folder from a backup").argument("<file>"),
    async ({ freshdex, args: [file = ""], show }) => {
      await freshdex.restore(file, { signal: stopSignal() });
      await show(await freshdex.sites(), (sites) => ["Restored.", ...sites.map(formatSite)].join("\n"));
    },
  );
}
