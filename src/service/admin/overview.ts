import type { RunReport } from "../../crawl/report.js";
import { recentRuns } from "../../store/logs.js";
import { latestChanges, meanPageBytes } from "../../store/reports.js";
import type { Sql } from "../../store/sql.js";
import { highestUrlId } from "../../store/urls.js";
import type { KnownSite } from "../directory.js";
import type { KeeperParts } from "../keeper.js";
import { isoTime, statusOf } from "../status.js";

const LISTED_CHANGES = 8;
const SAMPLED_URLS = 1_000;

export async function overviewOf({ store, runner, now }: KeeperParts, site: KnownSite) {
  const { errors, distrusted, lastmod, indexVersion, lastRun, ...status } = await statusOf(store, site, now());
  const own = runner.active.find((run) => run.site === site.name && !run.dryRun);
  const changes = await latestChanges(store.sql, site.stored?.id ?? 0, LISTED_CHANGES);
  return {
    ...status,
    crawling: status.crawling || own !== undefined,
    readOnly: site.described?.fromConfig ?? true,
    lastRun,
    /** The run that this instance has under way. */
    run: own ? { mode: own.mode, startedAt: isoTime(own.startedAt), progress: own.progress } : null,
    changes: changes.map(({ kind, at, ...change }) => ({ ...change, change: kind, at: isoTime(at) })),
  };
}

/** Newest first. What a 304 saved is estimated from the mean size of a sample of the site's pages. */
export async function runsOf(sql: Sql, siteId: number, limit: number) {
  const highest = await highestUrlId(sql, siteId);
  const count = Math.min(highest, SAMPLED_URLS);
  const sample = Array.from({ length: count }, (_, index) => Math.ceil(((index + 1) * highest) / count));
  const pageBytes = await meanPageBytes(sql, siteId, sample);
  return (await recentRuns<RunReport>(sql, siteId, limit)).flatMap(({ startedAt, report }) =>
    report ? { ...report, startedAt: isoTime(startedAt), bytesSaved: Math.round(report.notModified * pageBytes) } : [],
  );
}
