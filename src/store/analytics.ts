import type { Sql, Statement } from "./sql.js";

/** One row counts one query or URL on one UTC day. The day's total has the subject "", so it outlives any trimming. */
export const ANALYTICS_SCHEMA = `
  CREATE TABLE analytics (
    site_id INTEGER NOT NULL,
    day TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    count INTEGER NOT NULL,
    UNIQUE (site_id, day, kind, subject)
  );
`;

export const TOTAL = "";

/** A query without results is counted as both a `query` and a `miss`. */
export type CountKind = "query" | "miss" | "click";

/** What one site has to add for one day and kind. */
export interface Tally {
  siteId: number;
  day: string;
  kind: CountKind;
  counts: Map<string, number>;
}

/** Adds the tallies, keeping the commonest subjects of each, and forgets the days before `firstDay`. */
export function addTallies(tallies: readonly Tally[], subjectsKept: number, firstDay: string): Statement[] {
  return [
    {
      // Through `sites`, so that nothing is written for a site that has been deleted meanwhile.
      sql: `INSERT INTO analytics (site_id, day, kind, subject, count) SELECT id, ?, ?, ?, ? FROM sites WHERE id = ?
        ON CONFLICT (site_id, day, kind, subject) DO UPDATE SET count = analytics.count + excluded.count`,
      rows: tallies.flatMap(({ siteId, day, kind, counts }) =>
        [...counts].map(([subject, count]) => [day, kind, subject, count, siteId]),
      ),
    },
    {
      // Among equals the newest stay, or no query first seen late in a busy day could ever rise.
      sql: `DELETE FROM analytics WHERE rowid IN (
        SELECT rowid FROM analytics WHERE site_id = ? AND day = ? AND kind = ? AND subject <> ''
        ORDER BY count DESC, rowid DESC LIMIT -1 OFFSET ?)`,
      rows: tallies.map(({ siteId, day, kind }) => [siteId, day, kind, subjectsKept]),
    },
    { sql: "DELETE FROM analytics WHERE site_id IN (SELECT id FROM sites) AND day < ?", rows: [[firstDay]] },
  ];
}

export function dailyTotals(sql: Sql, siteId: number, firstDay: string) {
  return sql.all<{ day: string; kind: CountKind; count: number }>(
    "SELECT day, kind, count FROM analytics WHERE site_id = ? AND day >= ? AND subject = ''",
    siteId,
    firstDay,
  );
}

export function commonest(sql: Sql, siteId: number, firstDay: string, kind: CountKind, limit: number) {
  return sql.all<{ subject: string; count: number }>(
    `SELECT subject, SUM(count) AS count FROM analytics WHERE site_id = ? AND day >= ? AND kind = ? AND subject <> ''
     GROUP BY subject ORDER BY 2 DESC, subject LIMIT ?`,
    siteId,
    firstDay,
    kind,
    limit,
  );
}

export async function hasPage(sql: Sql, siteId: number, url: string): Promise<boolean> {
  return (await sql.all("SELECT 1 FROM documents WHERE site_id = ? AND url = ?", siteId, url)).length > 0;
}
