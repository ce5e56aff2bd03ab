import type { Command } from "commander";
import type { QueryReport, ReportOptions } from "../index.js";
import { action, wholeNumber } from "./command.js";
import { NO_SITES } from "./format.js";
import { bold, log, plain } from "./terminal.js";

function list(heading: string, rows: ({ count: number } & ({ query: string } | { url: string }))[]): string[] {
  const lines = rows.map((row) => `${String(row.count).padStart(9)}  ${plain("url" in row ? row.url : row.query)}`);
  return lines.length > 0 ? [`  ${heading}`, ...lines] : [];
}

function formatQueries({ site, days, queries, withoutResults, clicks }: QueryReport): string {
  const sum = (kind: "queries" | "withoutResults" | "clicks") => days.reduce((total, day) => total + day[kind], 0);
  return [
    `${bold(site)} since ${days[0]?.day}`,
    ...list(`queries: ${sum("queries")}`, queries),
    ...list(`without results: ${sum("withoutResults")}`, withoutResults),
    ...list(`clicks: ${sum("clicks")}`, clicks),
    ...(queries.length + clicks.length === 0 ? ["  Nothing has been searched for over HTTP."] : []),
  ].join("\n");
}

export function addQueriesCommand(program: Command): void {
  action<ReportOptions>(
    program
      .command("queries")
      .description("show what visitors searched for, did not find, and clicked")
      .argument("[site]")
      .option("--site <name>", "only this site")
      .option("--days <n>", "how many days, today included (default: 30)", wholeNumber("--days"))
      .option("--limit <n>", "the length of each list (default: 20)", wholeNumber("--limit")),
    async ({ freshdex, args, flags, show }) => {
      const named = args[0] ?? flags.site;
      const sites = named === undefined ? (await freshdex.sites()).map(({ name }) => name) : [named];
      if (sites.length === 0) log(NO_SITES);
      for (const site of sites) await show(await freshdex.analytics.report({ ...flags, site }), formatQueries);
    },
  );
}
