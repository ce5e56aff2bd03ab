import type { RunReport } from "../../crawl/report.js";
import { recentRuns } from "../../store/logs.js";
import { countHeldPages, latestChanges, meanPageBytes } from "../../store/reports.js";
import type { Sql } from "../../store/sql.js";
import { highestUrlId } from "../../store/urls.js";
import { appointmentsOf } from "../agenda.js";
import type { KnownSite } from "../directory.js";
import type { KeeperParts } from "../keeper.js";
import { isoTime, summaryOf } from "../status.js";

const LISTED_CHANGES = 8;
/** Runs that were killed left no report. */
const SEARCHED_RUNS = 20;
/** On a large site each is a page of the database to read, and all must fit in its cache. */
const SAMPLED_URLS = 200;

/** Asked for twice a second during a run. Unlike `status`, it counts nothing to the end. */
export async function overviewOf({ store, runner, now }: KeeperParts, site: KnownSite) {
  const siteId = site.stored?.id ?? 0;
  const summary = await summaryOf(store, site);
  const own = runner.active.find((run) => run.site === site.name && !run.dryRun);
  const last = (await recentRuns<RunReport>(store.sql, siteId, SEARCHED_RUNS)).find(({ report }) => report);
  const changes = await latestChanges(store.sql, siteId, LISTED_CHANGES);
  return {
    ...summary,
    crawling: summary.crawling || own !== undefined,
    readOnly: site.described?.fromConfig ?? true,
    held: await countHeldPages(store.sql, siteId),
    freshAsOf: isoTime(site.stored?.memory.completeAt),
    next: appointmentsOf(site).map((due) => ({ ...due, at: isoTime(Math.max(due.at, now())) })),
    holder: await store.holder(siteId),
    lastRun: last?.report ? { ...last.report, startedAt: isoTime(last.startedAt) } : null,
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
