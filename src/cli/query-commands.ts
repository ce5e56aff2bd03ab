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

  action<SearchOptions & { filter?: string[]; facet?: string[] }>(
    forSites("search", "search the index")
      .argument("[query...]")
      .option("--limit <n>", "how many hits (default: 10)", wholeNumber("--limit"))
      .option("--offset <n>", "how many hits to skip", wholeNumber("--offset"))
      .option("--filter <name:value>", "only pages with this value, such as type:pdf; may be repeated", repeatable)
      .option("--facet <name>", "count the pages under each value of a filter; may be repeated", repeatable)
      .option("--sort <order>", "relevance (default), or date for the newest first")
      // "-word" is a query, not a flag.
      .allowUnknownOption(),
    async ({ freshdex, args, flags, show }) => {
      const flag = process.argv.includes("--") ? undefined : args.find((arg) => /^--[a-z][\w-]*$/.test(arg));
      if (flag) throw new UsageError(`${flag}: there is no such flag. To search for it, put -- before the query.`);
      const { filter = [], facet: facets = [], ...options } = flags;
      const browse = args.length === 0;
      if (browse && filter.length + facets.length === 0 && !options.sort) {
        throw new UsageError("query: give words to search for, or --filter, --facet or --sort to list pages.");
      }
      const filters = (await import("../search/filters.js")).parseFilters(filter);
      const result = await freshdex.search(args.join(" "), { ...options, filters, facets, browse });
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

  action<SiteChoice & { since?: string }>(
    forSites("changes", "print additions, updates and removals in order, as JSON Lines").option(
      "--since <cursor>",
      'the "cursor" of the last line that you have, or "now"',
    ),
    async ({ freshdex, flags }) => {
      for (let { since } = flags, more = true; more; ) {
        const page = await freshdex.changes({ ...flags, since });
        for (const change of page.changes) await print(toJson(change));
        ({ cursor: since, more } = page);
        if (!more) log(`cursor: ${since}`);
      }
    },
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
