// Results as a person reads them. Every crawled string passes through `plain`, `bold` or `dim`.

import type {
  Explanation,
  Hit,
  NotifyReport,
  Progress,
  RunReport,
  SearchResult,
  SiteStatus,
  SiteSummary,
} from "../index.js";
import { plural } from "../plural.js";
import { bold, dim, plain } from "./terminal.js";

function size(bytes: number): string {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function formatProgress({ site, visited, queued, added, updated, errors, bytes }: Progress): string {
  const failed = errors > 0 ? `, ${errors} failed` : "";
  return `${visited} checked, ${queued} waiting: ${added} added, ${updated} updated${failed}, ${size(bytes)} (${site})`;
}

export function formatReport(report: RunReport | NotifyReport): string {
  const { added, updated, unchanged, removed, held, requests, notModified, bytes, changes } = report;
  const lines = (changes ?? []).map(({ change, url, reason }) => `${change.padEnd(8)}${plain(url)}  ${dim(reason)}`);
  if ("urls" in report)
    lines.push(...report.urls.map(({ state, url, reason }) => `${state.padEnd(10)}${plain(url)}  ${dim(reason)}`));
  lines.push(`${bold(report.site)}: ${report.outcome}${changes ? " (dry run: nothing was changed)" : ""}`);
  lines.push(`  ${plain(report.message)}`);
  if (report.outcome === "locked") return lines.join("\n");
  lines.push(
    `  ${added} added, ${updated} updated, ${unchanged} unchanged, ${removed} removed, ${held} held`,
    `  ${plural(requests, "request")} (${notModified} not modified), ${size(bytes)}, ${(report.durationMs / 1000).toFixed(1)} s`,
  );
  return lines.join("\n");
}

function formatHit({ title, url, section, snippet, highlights, date }: Hit): string {
  let marked = "";
  let at = 0;
  for (const [start, end] of highlights) {
    marked += plain(snippet.slice(at, start)) + bold(snippet.slice(start, end));
    at = end;
  }
  const heading = section && section.heading !== title ? ` › ${section.heading}` : "";
  const link = section?.anchor ? `${url}#${section.anchor}` : url;
  return `${bold((title || url) + heading)}\n${dim(date ? `${link}  ${date}` : link)}\n${marked}${plain(snippet.slice(at))}\n`;
}

export function formatResults({ total, hits, didYouMean, facets = {} }: SearchResult): string {
  const shown = hits.length < total ? `, ${hits.length} shown` : "";
  const counts = Object.entries(facets).map(
    ([name, values]) => `${bold(name)}: ${plain(values.map(({ value, count }) => `${value} (${count})`).join(", "))}`,
  );
  return [
    ...(didYouMean ? [`Showing results for ${bold(didYouMean)}\n`] : []),
    ...hits.map(formatHit),
    total === 0 ? "No pages found." : `${plural(total, "page")} found${shown}.`,
    ...counts,
  ].join("\n");
}

export function formatExplanation(page: Explanation): string {
  const facts: [string, string | number | null][] = [
    ["site", page.site],
    ["state", page.state === "held" ? `held, ${page.searchable ? "still served" : "hidden from search"}` : page.state],
    ["because", page.reason],
    ["depth", page.depth],
    ["checked", page.checkedAt],
    ["indexed", page.indexedAt],
    ["ETag", page.etag],
    ["Last-Modified", page.lastModified],
    ...page.history.map(({ at, change, reason }): [string, string] => ["history", `${at} ${change}: ${reason}`]),
    ...page.linkedFrom.map(({ url, text }): [string, string] => ["linked from", text ? `${url} "${text}"` : url]),
  ];
  const lines = facts.flatMap(([name, value]) => (value === null ? [] : `  ${name.padEnd(14)}${plain(String(value))}`));
  return [bold(page.url), ...lines].join("\n");
}

export const NO_SITES = "There are no sites yet. Start with: freshdex crawl URL";

export function formatSite(site: SiteSummary): string {
  const marks = `${site.private ? ", private" : ""}${site.crawling ? ", being crawled" : ""}`;
  return `${bold(site.name)}  ${plain(site.startUrls.join(" "))}  ${plural(site.pages, "page")}${marks}`;
}

export function formatStatus(site: SiteStatus): string {
  const { held, holder, lastRun: run, errors } = site;
  const lines = [
    holder && `now: ${holder}`,
    held > 0 && `${plural(held, "page")} held: "freshdex approve" removes them`,
    run ? `last run: ${run.startedAt}, ${run.mode}, ${run.outcome}. ${run.message}` : "no run has finished yet",
    run && `  ${run.added} added, ${run.updated} updated, ${run.unchanged} unchanged, ${run.removed} removed`,
    ...site.distrusted.map(({ group, reason }) => `not believed: ${group} ${reason}`),
    site.queued > 0 && `${plural(site.queued, "notified URL")} waiting`,
    ...site.next.map(({ mode, at, reason }) => `next ${mode} run under "serve": ${at} (${reason})`),
    errors.length > 0 && "latest errors:",
    ...errors.map(({ at, url, message }) => `  ${at} ${url ? `${url}: ` : ""}${message}`),
  ];
  return [formatSite(site), ...lines.flatMap((line) => (line ? `  ${plain(line)}` : []))].join("\n");
}
