import type { Command } from "commander";
import { UsageError } from "../errors.js";
import type { SearchOptions, SiteChoice } from "../index.js";
import { action, repeatable, wholeNumber } from "./command.js";
import { formatExplanation, formatResults, formatSite, formatStatus, NO_SITES } from "./format.js";
import { log, print, toJson } from "./terminal.js";

export function addQueryCommands(program: Command): void {
  const forSites = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option("--site <name>", "only this site; may be repeated", repeatable);

  action<SearchOptions>(
    forSites("search", "search the index")
      .argument("<query...>")
      .option("--limit <n>", "how many hits (default: 10)", wholeNumber("--limit"))
      .option("--offset <n>", "how many hits to skip", wholeNumber("--offset"))
      // "-word" is a query, not a flag.
      .allowUnknownOption(),
    async ({ freshdex, args, flags, show }) => {
      const flag = process.argv.includes("--") ? undefined : args.find((arg) => /^--[a-z][\w-]*$/.test(arg));
      if (flag) throw new UsageError(`${flag}: there is no such flag. To search for it, put -- before the query.`);
      const result = await freshdex.search(args.join(" "), flags);
      if (result.total === 0 && (await freshdex.sites()).length === 0) log(NO_SITES);
      await show(result, formatResults);
    },
  );

  action<SiteChoice>(
    forSites("explain", "say why a URL is or is not in the index").argument("<url>"),
    async ({ freshdex, args, flags, show }) => show(await freshdex.explain(args[0] ?? "", flags), formatExplanation),
  );

  action<SiteChoice>(
    forSites("status", "show each site's last run, held pages and errors").argument("[site]"),
    async ({ freshdex, args, flags, show }) =>
      show(
        await freshdex.status({ site: args[0] ?? flags.site }),
        (sites) => sites.map(formatStatus).join("\n\n") || NO_SITES,
      ),
  );

  action(program.command("sites").description("list the sites"), async ({ freshdex, show }) =>
    show(await freshdex.sites(), (sites) => sites.map(formatSite).join("\n") || NO_SITES),
  );

  action<SiteChoice>(
    forSites("export", "print every searchable page as JSON Lines").argument("[site]"),
    async ({ freshdex, args, flags }) => {
      for await (const page of freshdex.export({ site: args[0] ?? flags.site })) await print(toJson(page));
    },
  );
}
