import type { RunReport } from "../crawl/report.js";
import { LIE_REASONS } from "../freshness/trust.js";
import { originOf } from "../site/url.js";
import { recentErrors, recentRuns } from "../store/logs.js";
import type { Store } from "../store/store.js";
import { countHeld } from "../store/urls.js";
import type { KnownSite } from "./directory.js";

export interface SiteSummary {
  name: string;
  startUrls: string[];
  /** Where its pages are. */
  origins: string[];
  private: boolean;
  /** Searchable pages. */
  pages: number;
  crawling: boolean;
}

export interface SiteStatus extends SiteSummary {
  held: number;
  /** Changes with every write to the site's index. */
  indexVersion: number;
  /** The groups of URLs whose validators are not believed, and why. */
  distrusted: { group: string; reason: string; example: string; since: string | null }[];
  /** The run that has the site now. */
  holder: string | null;
  /** The latest run that ended with a report. */
  lastRun: (RunReport & { startedAt: string | null }) | null;
  /** The end of the site's error log, newest first. */
  errors: { at: string | null; url: string | null; message: string }[];
}

const LISTED_ERRORS = 20;

export function isoTime(ms: number | null | undefined): string | null {
  return typeof ms === "number" ? new Date(ms).toISOString() : null;
}

export async function summaryOf(store: Store, { name, startUrls, stored }: KnownSite): Promise<SiteSummary> {
  const homes = Object.values(stored?.memory.homes ?? {});
  const [latest] = stored ? await recentRuns(store.sql, stored.id, 1) : [];
  return {
    name,
    startUrls,
    origins: [...new Set([...homes.map(({ origin }) => origin), ...startUrls.map(originOf)])],
    private: stored?.private ?? false,
    pages: stored?.pages ?? 0,
    // A run without a report is under way, or was killed. Only the lock tells which.
    crawling: latest?.report === null && (await store.holder(stored?.id ?? 0)) !== null,
  };
}

export async function statusOf(store: Store, site: KnownSite): Promise<SiteStatus> {
  const id = site.stored?.id ?? 0;
  const last = (await recentRuns<RunReport>(store.sql, id, 20)).find(({ report }) => report);
  const errors = await recentErrors(store.sql, id, LISTED_ERRORS);
  return {
    ...(await summaryOf(store, site)),
    held: await countHeld(store.sql, id),
    indexVersion: site.stored?.indexVersion ?? 0,
    distrusted: Object.entries(site.stored?.memory.distrusted ?? {}).map(([group, { lie, url, since }]) => {
      return { group, reason: LIE_REASONS[lie], example: url, since: isoTime(since) };
    }),
    holder: await store.holder(id),
    lastRun: last?.report ? { ...last.report, startedAt: isoTime(last.startedAt) } : null,
    errors: errors.map((error) => ({ ...error, at: isoTime(error.at) })),
  };
}
