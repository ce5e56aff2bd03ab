// The queue of notified URLs. A row leaves it in the same transaction as the work that it asked for.
import type { Sql, Statement } from "./sql.js";

export interface Notice {
  url: string;
  /** Counts the times that the URL has been notified, so that one arriving during the fetch is not taken as done. */
  version: number;
  tries: number;
}

/** Done, or to be tried again at `retryAt`. */
export type NoticeOutcome = Notice & { retryAt: number | null };

export function queueNotices(notices: readonly { siteId: number; url: string }[], now: number): Statement {
  return {
    sql: `INSERT INTO notifications (site_id, url, version, tries, queued_at, due_at) VALUES (?, ?, 1, 0, ?, ?)
          ON CONFLICT (site_id, url) DO UPDATE
          SET version = notifications.version + 1, tries = 0, queued_at = excluded.queued_at, due_at = excluded.due_at`,
    rows: notices.map(({ siteId, url }) => [siteId, url, now, now]),
  };
}

export function settleNotices(siteId: number, outcomes: readonly NoticeOutcome[]): Statement[] {
  const where = "WHERE site_id = ? AND url = ? AND version = ?";
  return [
    {
      sql: `DELETE FROM notifications ${where}`,
      rows: outcomes.flatMap(({ url, version, retryAt }) => (retryAt === null ? [[siteId, url, version]] : [])),
    },
    {
      sql: `UPDATE notifications SET tries = tries + 1, due_at = ? ${where}`,
      rows: outcomes.flatMap(({ url, version, retryAt }) =>
        retryAt === null ? [] : [[retryAt, siteId, url, version]],
      ),
    },
  ];
}

/** Newest first, so that one edit does not wait behind a bulk import. */
export function dueNotices(sql: Sql, siteId: number, now: number, limit: number): Promise<Notice[]> {
  return sql.all(
    "SELECT url, version, tries FROM notifications WHERE site_id = ? AND due_at <= ? ORDER BY due_at DESC LIMIT ?",
    siteId,
    now,
    limit,
  );
}

export async function sitesWithDueNotices(sql: Sql, now: number): Promise<number[]> {
  const rows = await sql.all<{ id: number }>(
    "SELECT id FROM sites WHERE EXISTS (SELECT 1 FROM notifications WHERE site_id = sites.id AND due_at <= ?)",
    now,
  );
  return rows.map(({ id }) => id);
}

export async function countNotices(sql: Sql, siteId: number): Promise<number> {
  const [row] = await sql.all<{ queued: number }>(
    "SELECT count(*) AS queued FROM notifications WHERE site_id = ?",
    siteId,
  );
  return row?.queued ?? 0;
}
