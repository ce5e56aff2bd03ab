// Every report is a table that is read a stretch at a time, so one pager and one CSV writer serve them all.
import { UsageError } from "../../errors.js";
import { LIE_REASONS } from "../../freshness/trust.js";
import { sourcesOf } from "../../store/links.js";
import * as stored from "../../store/reports.js";
import type { Sql } from "../../store/sql.js";
import { type Analytics, KEPT_SUBJECTS } from "../analytics.js";
import type { KnownSite } from "../directory.js";
import type { DoctorReport } from "../doctor/index.js";
import { isoTime } from "../status.js";

export type Row = Record<string, string | number | string[] | null>;

export interface Stretch {
  rows: Row[];
  /** The cursor to go on from, or null at the end. */
  next: string | null;
}

export interface Reading {
  sql: Sql;
  analytics: Pick<Analytics, "report">;
  site: KnownSite;
  siteId: number;
  diagnosis: DoctorReport | undefined;
  cause: stored.Cause | undefined;
  /** Empty at the start. */
  after: string;
  limit: number;
}

interface Report {
  columns: string[];
  read(reading: Reading): Promise<Stretch>;
}

const LISTED_SOURCES = 50;

function numberIn(cursor: string): number {
  if (/^\d{0,15}$/.test(cursor)) return Number(cursor);
  throw new UsageError('after: give the "next" of this report\'s last answer.');
}

/** `found` is read with one row to spare, which tells whether there is more. */
function stretch<Found>(found: Found[], limit: number, cursorOf: (last: Found) => string | number) {
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { found: found.slice(0, limit), next: last ? String(cursorOf(last)) : null };
}

/** Reads several lists as one. Its cursor is the list's number, and that list's own cursor. */
async function inTurn(reading: Reading, lists: Report["read"][]): Promise<Stretch> {
  const [first = "", ...rest] = reading.after.split(":");
  const rows: Row[] = [];
  for (let index = numberIn(first), after = rest.join(":"); index < lists.length; index++, after = "") {
    if (rows.length >= reading.limit) return { rows, next: `${index}:` };
    const some = await lists[index]?.({ ...reading, after, limit: reading.limit - rows.length });
    rows.push(...(some?.rows ?? []));
    if (some?.next) return { rows, next: `${index}:${some.next}` };
  }
  return { rows, next: null };
}

function whole(rows: Row[], { after, limit }: Reading): Stretch {
  const end = numberIn(after) + limit;
  return { rows: rows.slice(end - limit, end), next: end < rows.length ? String(end) : null };
}

async function leftOut({ sql, siteId, after, limit }: Reading, cause: stored.Cause) {
  return stretch(await stored.urlsLeftOut(sql, siteId, cause, numberIn(after), limit + 1), limit, ({ id }) => id);
}

function queries(list: "queries" | "withoutResults"): Report {
  return {
    columns: ["query", "count"],
    read: async (reading) =>
      whole((await reading.analytics.report({ site: reading.site.name, limit: KEPT_SUBJECTS }))[list], reading),
  };
}

async function waiting({ sql, siteId, after, limit }: Reading): Promise<Stretch> {
  const { found, next } = stretch(await stored.waitingNotices(sql, siteId, after, limit + 1), limit, ({ url }) => url);
  const rows = found.map(({ url, tries, queuedAt }) => {
    const reason = tries > 0 ? `try ${tries} failed, and it will be tried again` : "it is waiting to be fetched";
    return { url, state: "queued", reason, at: isoTime(queuedAt) };
  });
  return { rows, next };
}

async function keptUnlinked({ sql, siteId, after, limit }: Reading): Promise<Stretch> {
  const urls = await stored.notifiedUrls(sql, siteId, numberIn(after), limit + 1);
  const { found, next } = stretch(urls, limit, ({ id }) => id);
  const rows = found.map(({ url, reason, checkedAt }) => ({ url, state: "unlinked", reason, at: isoTime(checkedAt) }));
  return { rows, next };
}

export const REPORTS = {
  held: {
    columns: ["url", "state", "reason", "since"],
    async read({ sql, siteId, after, limit }) {
      const held = await stored.heldPages(sql, siteId, numberIn(after), limit + 1);
      const { found, next } = stretch(held, limit, ({ id }) => id);
      const rows = found.map(({ url, hold, reason, heldSince }) => {
        return { url, state: hold === "gone" ? "hidden" : "served", reason, since: isoTime(heldSince) };
      });
      return { rows, next };
    },
  },
  "dead-links": {
    columns: ["url", "reason", "linkedFrom"],
    async read(reading) {
      const { sql, siteId } = reading;
      const { found, next } = await leftOut(reading, "dead");
      const rows: Row[] = [];
      for (const { id, url, reason } of found) {
        const sources = await stored.urlNames(sql, siteId, await sourcesOf(sql, siteId, id, LISTED_SOURCES));
        if (sources.size > 0) rows.push({ url, reason, linkedFrom: [...sources.values()] });
      }
      return { rows, next };
    },
  },
  "not-indexed": {
    columns: ["url", "cause", "reason"],
    read: (reading) =>
      inTurn(
        reading,
        (reading.cause ? [reading.cause] : stored.CAUSES).map((cause) => async (part) => {
          const { found, next } = await leftOut(part, cause);
          return { rows: found.map(({ url, reason }) => ({ url, cause, reason })), next };
        }),
      ),
  },
  duplicates: {
    columns: ["url", "original", "reason"],
    async read(reading) {
      const { found, next } = await leftOut(reading, "duplicate");
      const ids = found.map(({ documentId }) => documentId ?? 0);
      const originals = await stored.urlNames(reading.sql, reading.siteId, ids);
      const rows = found.map(({ url, documentId, reason }) => {
        return { url, original: originals.get(documentId ?? 0) ?? null, reason };
      });
      return { rows, next };
    },
  },
  notified: {
    columns: ["url", "state", "reason", "at"],
    read: (reading) => inTurn(reading, [waiting, keptUnlinked]),
  },
  errors: {
    columns: ["url", "message", "at"],
    async read({ sql, siteId, after, limit }) {
      const errors = await stored.errorsBefore(sql, siteId, numberIn(after) || Number.MAX_SAFE_INTEGER, limit + 1);
      const { found, next } = stretch(errors, limit, ({ sequence }) => sequence);
      return { rows: found.map(({ url, message, at }) => ({ url, message, at: isoTime(at) })), next };
    },
  },
  doctor: {
    columns: ["group", "severity", "problem", "fix", "url"],
    async read(reading) {
      const caught = Object.entries(reading.site.stored?.memory.distrusted ?? {}).map(([group, { lie, url }]) => {
        const problem = `The server ${LIE_REASONS[lie]}, so crawls no longer believe it here.`;
        return { group, severity: "fault", problem, fix: null, url };
      });
      const examined = (reading.diagnosis?.groups ?? []).flatMap(({ pattern, findings }) =>
        findings.map(({ severity, problem, cost, fix, urls }) => {
          return { group: pattern, severity, problem: `${problem} ${cost}`, fix, url: urls[0] ?? null };
        }),
      );
      return whole([...caught, ...examined], reading);
    },
  },
  "top-queries": queries("queries"),
  "no-results": queries("withoutResults"),
  pages: {
    columns: ["url", "title"],
    async read({ sql, siteId, after, limit }) {
      const { found, next } = stretch(await stored.indexedPages(sql, siteId, after, limit + 1), limit, (at) => at.url);
      return { rows: found, next };
    },
  },
} satisfies Record<string, Report>;

export type ReportName = keyof typeof REPORTS;
