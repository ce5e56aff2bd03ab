import type { RunReport } from "../crawl/report.js";
import { judgeLastmod, UNTRIED } from "../freshness/adaptive.js";
import { LIE_REASONS } from "../freshness/trust.js";
import { originOf } from "../site/url.js";
import { recentErrors, recentRuns } from "../store/logs.js";
import { countNotices } from "../store/notifications.js";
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
  /** Notified URLs that are waiting. */
  queued: number;
  /** What the lastmod of its sitemaps has proved to be. */
  lastmod: ReturnType<typeof judgeLastmod>;
  /** When the latest complete full run began. */
  freshAsOf: string | null;
  /** The runs that `serve` would make next. */
  next: { mode: string; at: string | null; reason: string }[];
  /** The run that has the site now. */
  holder: string | null;
  /** The latest run that ended with a report. */
  lastRun: (RunReport & { startedAt: string | null }) | null;
  /** The end of the site's error log, newest first. */
  errors: { at: string | null; url: string | null; message: string }[];
}

const LISTED_ERRORS = 20;
/** Runs that were killed left no report. */
const SEARCHED_RUNS = 20;

export function isoTime(ms: number | null | undefined): string | null {
  return typeof ms === "number" ? new Date(ms).toISOString() : null;
}

export function originsOf({ startUrls, stored }: KnownSite): string[] {
  const homes = Object.values(stored?.memory.homes ?? {});
  return [...new Set([...homes.map(({ origin }) => origin), ...startUrls.map(originOf)])];
}

export async function summaryOf(store: Store, site: KnownSite): Promise<SiteSummary> {
  const { name, startUrls, stored } = site;
  const [latest] = stored ? await recentRuns(store.sql, stored.id, 1) : [];
  return {
    name,
    startUrls,
    origins: originsOf(site),
    private: stored?.private ?? false,
    pages: stored?.pages ?? 0,
    // A run without a report is under way, or was killed. Only the lock tells which.
    crawling: latest?.report === null && (await store.holder(stored?.id ?? 0)) !== null,
  };
}

/** The part of a site's status that costs the same on a site of any size. */
export async function standingOf(store: Store, site: KnownSite, now: number) {
  const id = site.stored?.id ?? 0;
  const last = (await recentRuns<RunReport>(store.sql, id, SEARCHED_RUNS)).find(({ report }) => report);
  const { appointmentsOf } = await import("./agenda.js");
  return {
    ...(await summaryOf(store, site)),
    freshAsOf: isoTime(site.stored?.memory.completeAt),
    next: appointmentsOf(site).map(({ mode, at, reason }) => ({ mode, at: isoTime(Math.max(at, now)), reason })),
    holder: await store.holder(id),
    lastRun: last?.report ? { ...last.report, startedAt: isoTime(last.startedAt) } : null,
  };
}

export async function statusOf(store: Store, site: KnownSite, now: number): Promise<SiteStatus> {
  const id = site.stored?.id ?? 0;
  const memory = site.stored?.memory;
  const errors = await recentErrors(store.sql, id, LISTED_ERRORS);
  return {
    ...(await standingOf(store, site, now)),
    held: await countHeld(store.sql, id),
    indexVersion: site.stored?.indexVersion ?? 0,
    distrusted: Object.entries(memory?.distrusted ?? {}).map(([group, { lie, url, since }]) => {
      return { group, reason: LIE_REASONS[lie], example: url, since: isoTime(since) };
    }),
    queued: await countNotices(store.sql, id),
    lastmod: judgeLastmod(memory?.lastmod ?? UNTRIED),
    errors: errors.map((error) => ({ ...error, at: isoTime(error.at) })),
  };
}
