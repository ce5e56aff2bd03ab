import type { RunReport } from "../../crawl/report.js";
import { recentRuns } from "../../store/logs.js";
import { countHeldPages, latestChanges, meanPageBytes } from "../../store/reports.js";
import type { Sql } from "../../store/sql.js";
import { highestUrlId } from "../../store/urls.js";
import type { KnownSite } from "../directory.js";
import type { KeeperParts } from "../keeper.js";
import { isoTime, standingOf } from "../status.js";

const LISTED_CHANGES = 8;
/** On a large site each is a page of the database to read, and all must fit in its cache. */
const SAMPLED_URLS = 200;

/** Asked for twice a second during a run. Unlike `status`, it counts nothing to the end. */
export async function overviewOf({ store, runner, now }: KeeperParts, site: KnownSite) {
  const siteId = site.stored?.id ?? 0;
  const standing = await standingOf(store, site, now());
  const own = runner.runOf(site.name);
  const changes = await latestChanges(store.sql, siteId, LISTED_CHANGES);
  return {
    ...standing,
    crawling: standing.crawling || own !== undefined,
    readOnly: site.described?.fromConfig ?? true,
    held: await countHeldPages(store.sql, siteId),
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
