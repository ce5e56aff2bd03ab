// What the admin reads. Every query walks an index from a cursor and stops at a limit, so none grows with the site.
import type { Change } from "./logs.js";
import type { Sql, SqlValue } from "./sql.js";

/** Why a URL is not in the index, in one word. A query uses the index only if it spells this the same. */
const CAUSE = `CASE
  WHEN hold IS NOT NULL THEN 'held'
  WHEN document_id <> id THEN 'duplicate'
  WHEN exclusion IS NOT NULL THEN 'excluded'
  WHEN failed = 1 THEN 'failed'
  WHEN verdict IN ('missing', 'withdrawn') THEN 'dead'
  WHEN verdict IN ('page', 'unreadable') THEN 'skipped'
  WHEN verdict IN ('sitemap', 'sitemap-index') THEN 'sitemap'
  ELSE coalesce(verdict, 'pending') END`;

/** Every value of it, those that most need the owner first. */
export const CAUSES = [
  "failed",
  "held",
  "dead",
  "refused",
  "noindex",
  "disallowed",
  "skipped",
  "duplicate",
  "excluded",
  "redirect",
  "pending",
  "sitemap",
] as const;

export type Cause = (typeof CAUSES)[number];

export const REPORTS_SCHEMA = `
  CREATE INDEX urls_by_cause ON urls (site_id, (${CAUSE}), id) WHERE indexed IS NULL;
  CREATE INDEX urls_notified ON urls (site_id, id) WHERE supplier = 'notified';
`;

const WITH_CAUSE = `FROM urls INDEXED BY urls_by_cause WHERE site_id = ? AND indexed IS NULL AND (${CAUSE}) = ?`;

export interface ListedUrl {
  id: number;
  url: string;
  reason: string;
  checkedAt: number | null;
  documentId: number | null;
}

const LISTED = 'SELECT id, url, reason, checked_at AS "checkedAt", document_id AS "documentId"';

export function urlsLeftOut(sql: Sql, siteId: number, cause: Cause, afterId: number, limit: number) {
  return sql.all<ListedUrl>(`${LISTED} ${WITH_CAUSE} AND id > ? ORDER BY id LIMIT ?`, siteId, cause, afterId, limit);
}

/** Counting stops here. */
const MOST_COUNTED = 10_000;

async function countSome(sql: Sql, rows: string, ...params: SqlValue[]): Promise<number> {
  const select = `SELECT count(*) AS count FROM (SELECT 1 ${rows} LIMIT ${MOST_COUNTED}) AS counted`;
  return (await sql.all<{ count: number }>(select, ...params))[0]?.count ?? 0;
}

export function countLeftOut(sql: Sql, siteId: number, cause: Cause): Promise<number> {
  return countSome(sql, WITH_CAUSE, siteId, cause);
}

const HELD = "FROM urls INDEXED BY urls_held WHERE site_id = ? AND hold IS NOT NULL AND document_id = id";

export function countHeldPages(sql: Sql, siteId: number): Promise<number> {
  return countSome(sql, HELD, siteId);
}

export function heldPages(sql: Sql, siteId: number, afterId: number, limit: number) {
  return sql.all<ListedUrl & { hold: string; heldSince: number }>(
    `${LISTED}, hold, held_since AS "heldSince" ${HELD} AND id > ? ORDER BY id LIMIT ?`,
    siteId,
    afterId,
    limit,
  );
}

/** The URLs that are part of the site only because they were notified. */
export function notifiedUrls(sql: Sql, siteId: number, afterId: number, limit: number) {
  return sql.all<ListedUrl>(
    `${LISTED} FROM urls INDEXED BY urls_notified
     WHERE site_id = ? AND supplier = 'notified' AND id > ? ORDER BY id LIMIT ?`,
    siteId,
    afterId,
    limit,
  );
}

export function waitingNotices(sql: Sql, siteId: number, afterUrl: string, limit: number) {
  return sql.all<{ url: string; tries: number; queuedAt: number }>(
    'SELECT url, tries, queued_at AS "queuedAt" FROM notifications WHERE site_id = ? AND url > ? ORDER BY url LIMIT ?',
    siteId,
    afterUrl,
    limit,
  );
}

export function errorsBefore(sql: Sql, siteId: number, sequence: number, limit: number) {
  return sql.all<{ sequence: number; url: string | null; message: string; at: number }>(
    "SELECT sequence, url, message, at FROM errors WHERE site_id = ? AND sequence < ? ORDER BY sequence DESC LIMIT ?",
    siteId,
    sequence,
    limit,
  );
}

export function indexedPages(sql: Sql, siteId: number, afterUrl: string, limit: number) {
  return sql.all<{ url: string; title: string }>(
    "SELECT url, title FROM documents WHERE site_id = ? AND url > ? ORDER BY url LIMIT ?",
    siteId,
    afterUrl,
    limit,
  );
}

export async function urlNames(sql: Sql, siteId: number, ids: readonly number[]): Promise<Map<number, string>> {
  const rows = await sql.all<{ id: number; url: string }>(
    "SELECT id, url FROM urls WHERE site_id = ? AND id IN (SELECT value FROM json_each(?)) ORDER BY id",
    siteId,
    JSON.stringify(ids),
  );
  return new Map(rows.map(({ id, url }) => [id, url]));
}

/** The log is in the order of all sites' changes, so only its end is looked through. */
const SEARCHED_CHANGES = 5_000;

export function latestChanges(sql: Sql, siteId: number, limit: number) {
  return sql.all<Omit<Change, "id">>(
    `SELECT url, kind, reason, at FROM changes
     WHERE sequence > (SELECT max(sequence) FROM changes) - ${SEARCHED_CHANGES} AND +site_id = ?
     ORDER BY sequence DESC LIMIT ?`,
    siteId,
    limit,
  );
}

/** Of the pages among these ids, decompressed. */
export async function meanPageBytes(sql: Sql, siteId: number, ids: readonly number[]): Promise<number> {
  const [row] = await sql.all<{ mean: number | null }>(
    // In the WHERE clause, the test of `copy` would draw SQLite to the index of every copy.
    `SELECT avg(CASE WHEN copy IS NOT NULL THEN size END) AS mean FROM urls
     WHERE site_id = ? AND id IN (SELECT value FROM json_each(?))`,
    siteId,
    JSON.stringify(ids),
  );
  return row?.mean ?? 0;
}
