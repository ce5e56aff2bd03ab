import type { Command } from "commander";
import { groupBy } from "../group-by.js";
import type { DoctorOptions, DoctorReport } from "../index.js";
import { plural } from "../plural.js";
import { action, repeatable, wholeNumber } from "./command.js";
import { bold, clearLive, dim, plain, showLive } from "./terminal.js";

type Group = DoctorReport["groups"][number];

const PATTERNS_SHOWN = 8;
const WORST_FIRST: Group["verdict"][] = ["faulty", "suspect", "healthy"];

function total<Key extends string>(groups: Record<Key, number>[], key: Key): number {
  return groups.reduce((sum, group) => sum + group[key], 0);
}

function percent(part: number, whole: number): string {
  const share = part === 0 ? 0 : (100 * part) / whole;
  return share > 0 && share < 1 ? "under 1%" : `${Math.round(share)}%`;
}

function formatCost(groups: Group[], site: DoctorReport): string {
  const pages = total(groups, "pagesAgain");
  const shares = `${percent(pages, site.pages)} of the pages seen, ${percent(total(groups, "bytesAgain"), site.bytes)} of their bytes`;
  return pages === 0 ? "downloads no page again" : `downloads about ${plural(pages, "page")} again: ${shares}`;
}

/** Groups with the same findings are shown together: a large site has hundreds, and few handlers. */
function formatAlike(groups: [Group, ...Group[]], site: DoctorReport): string {
  const [{ verdict, findings }] = groups;
  const lines = groups.slice(0, PATTERNS_SHOWN).map(({ pattern, pages, sampled }) => {
    return `${bold(pattern)}  ${verdict}  ${dim(`${plural(pages, "page")}, ${sampled} sampled`)}`;
  });
  if (groups.length > PATTERNS_SHOWN) lines.push(`and ${groups.length - PATTERNS_SHOWN} more like them`);
  lines.push(`  A recrawl ${formatCost(groups, site)}.`);
  for (const { severity, code, problem, cost, fix, urls } of findings) {
    lines.push(`  ${bold(`${severity} ${code}`)}: ${problem}`, `    Cost: ${cost}`, `    Fix: ${fix}`);
    lines.push(`    ${dim(`Seen at ${urls[0]}`)}`);
  }
  return lines.join("\n");
}

function formatDiagnosis(site: DoctorReport): string {
  const worstFirst = site.groups.toSorted((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
  const alike = groupBy(worstFirst, ({ findings }) =>
    String(findings.map(({ code, severity }) => code + severity).sort()),
  );
  const { unsampled } = site;
  const summary = [
    `${bold(site.url)}: ${plain(site.message)}`,
    `With nothing changed, a recrawl ${formatCost(site.groups, site)}.`,
    `Estimated from ${plural(site.requests, "request")}${site.complete ? "" : "; the site may have more pages than were seen"}.`,
  ];
  if (unsampled.length > 0) {
    const size = `${plural(unsampled.length, "group")} of ${plural(total(unsampled, "pages"), "URL")}`;
    summary.push(`Not sampled: ${size}, such as ${plain(unsampled[0]?.pattern ?? "")}. Use --include to examine them.`);
  }
  return [...[...alike.values()].map((groups) => formatAlike(groups, site)), summary.join("\n")].join("\n\n");
}

export function addDoctorCommand(program: Command): void {
  action<DoctorOptions>(
    program
      .command("doctor")
      .description("find out why a site's unchanged pages are downloaded again, or its edits missed")
      .argument("<url|site>", "any URL, or a site's name")
      .option("--include <pattern>", "examine these paths, not the URL's folder; may be repeated", repeatable)
      .option("--exclude <pattern>", "leave out these paths; may be repeated", repeatable)
      .option("--concurrency <n>", "the most requests at once (default: 8)", wholeNumber("--concurrency")),
    async ({ freshdex, args: [target = ""], flags, show }) => {
      if (process.stderr.isTTY) showLive(`Sampling ${target}`);
      await show(await freshdex.doctor(target, flags).finally(clearLive), formatDiagnosis);
    },
  );
}
