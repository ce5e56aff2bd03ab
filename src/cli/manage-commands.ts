import { Argument, type Command } from "commander";
import { action } from "./command.js";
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
}
