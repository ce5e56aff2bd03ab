import type { Command } from "commander";
import { bareReport } from "../crawl/report.js";
import { messageOf, UsageError } from "../errors.js";
import type { CrawlOptions, Progress, RunReport } from "../index.js";
import { action, type Invocation, repeatable, showReport, stopSignal, wholeNumber } from "./command.js";
import { formatProgress } from "./format.js";
import { log, showLive } from "./terminal.js";

export function addSiteFlags(command: Command): Command {
  return command
    .option("--site <name>", "the site's name (default: made from its URL)")
    .option("--include <pattern>", "crawl these paths, not the start URL's folder; may be repeated", repeatable)
    .option("--exclude <pattern>", 'leave out these paths; may be repeated; "" clears the list', repeatable)
    .option("--depth <n>", 'follow at most this many links from a start URL; "" for no limit')
    .option("--concurrency <n>", "the most requests at once (default: 8)", wholeNumber("--concurrency"))
    .option("--plugin <file>", 'a plug-in module; may be repeated; "" clears the list', repeatable)
    .option(
      "--set <name=value>",
      "any other setting, as in reindex.indexingIntervalDays=7; may be repeated",
      repeatable,
    )
    .option("--public", "let anyone search the site, even if it looks private")
    .option("--no-public", "take --public back");
}

export type Flags = CrawlOptions & { plugin?: string[]; set?: string[] };

/** The flags as the library's options. A value of `--set` that starts with [ or { is JSON. */
export function toOptions({ plugin, set = [], ...flags }: Flags): CrawlOptions {
  const options: Record<string, unknown> = { ...flags, ...(plugin && { plugins: plugin }) };
  for (const assignment of set) {
    const [, name, part, text = ""] = /^([a-z]\w*)(?:\.([\w-]+))?=(.*)$/is.exec(assignment) ?? [];
    if (!name) throw new UsageError(`--set: write ${JSON.stringify(assignment)} as name=value.`);
    try {
      const value = /^[[{]/.test(text) ? JSON.parse(text) : text || null;
      options[name] = part ? { ...(options[name] as object), [part]: value } : value;
    } catch (error) {
      throw new UsageError(`--set: the value of ${name} is not JSON (${messageOf(error)}).`);
    }
  }
  return options;
}

function onProgress(progress: Progress): void {
  showLive(formatProgress(progress));
}

async function crawl(invocation: Invocation<Flags>): Promise<void> {
  const { freshdex, args } = invocation;
  const flags = toOptions(invocation.flags);
  const { mode, force, dryRun, ...siteFlags } = flags;
  const options = { ...flags, signal: stopSignal(), onProgress };
  const namesOne = args.length > 0 || Object.keys(siteFlags).length > 0;
  for (const { name } of namesOne ? [] : await freshdex.orphans()) {
    log(
      `${name} is no longer in the settings file, so it is neither crawled nor searched. "freshdex delete ${name}" erases it.`,
    );
  }
  for await (const report of namesOne ? [await freshdex.crawl(args[0], options)] : freshdex.crawlAll(options)) {
    await showReport(invocation, report);
  }
}

export function addCrawlCommands(program: Command): void {
  const crawlCommand = program
    .command("crawl")
    .description("crawl a site, or all of them, at the cost of what changed")
    .argument("[url|site]", "a start URL or a site's name")
    .option(
      "--mode <mode>",
      "full (default), minimal (new URLs and the first two levels), none (apply the settings) or adaptive",
    )
    .option("--force", "download every page, whatever its validators say")
    .option("--dry-run", "list what would change, and change nothing");
  action(addSiteFlags(crawlCommand), crawl, (error): RunReport => {
    const { site = crawlCommand.args[0] ?? "", mode = "full" } = crawlCommand.opts();
    return bareReport(site, mode, "failed", messageOf(error));
  });

  action<{ site?: string }>(
    program
      .command("notify")
      .description("fetch just these URLs now")
      .argument("<url...>")
      .option("--site <name>", "only for this site"),
    async (invocation) => {
      for (const report of await invocation.freshdex.notify(invocation.args, invocation.flags))
        await showReport(invocation, report);
    },
  );

  action<{ site?: string }>(
    program
      .command("approve")
      .description("carry out held removals")
      .argument("[site]")
      .option("--site <name>", "the site"),
    async (invocation) =>
      showReport(invocation, await invocation.freshdex.approve(invocation.args[0] ?? invocation.flags.site)),
  );
}
