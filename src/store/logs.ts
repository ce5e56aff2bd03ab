// What happened, in three bounded logs: changes to the index, runs, and errors. None holds page text.
import { type Sql, type Statement, statement } from "./sql.js";

export interface Change {
  id: number;
  url: string;
  kind: "added" | "updated" | "removed";
  reason: string;
  at: number;
}

export interface LoggedError {
  /** Null when the run as a whole failed. */
  url: string | null;
  message: string;
  at: number;
}

export interface LoggedRun<Report> {
  mode: string;
  startedAt: number;
  /** Null while it runs, or if it was killed. */
  report: Report | null;
}

const KEPT_RUNS = 500;
const KEPT_ERRORS = 1_000;
const KEPT_CHANGES_MS = 90 * 86_400_000;

export function appendChanges(siteId: number, changes: readonly Change[]): Statement {
  return {
    sql: "INSERT INTO changes (site_id, id, url, kind, reason, at) VALUES (?, ?, ?, ?, ?, ?)",
    rows: changes.map(({ id, url, kind, reason, at }) => [siteId, id, url, kind, reason, at]),
  };
}

export function appendErrors(siteId: number, errors: readonly LoggedError[]): Statement {
  return {
    sql: "INSERT INTO errors (site_id, url, message, at) VALUES (?, ?, ?, ?)",
    rows: errors.map(({ url, message, at }) => [siteId, url, message, at]),
  };
}

export function trimLogs(siteId: number, now: number): Statement[] {
  const keepNewest = (table: string, order: string, kept: number): Statement =>
    statement(
      `DELETE FROM ${table} WHERE site_id = ? AND ${order} <=
       (SELECT ${order} FROM ${table} WHERE site_id = ? ORDER BY ${order} DESC LIMIT 1 OFFSET ${kept})`,
      siteId,
      siteId,
    );
  return [
    keepNewest("runs", "token", KEPT_RUNS),
    keepNewest("errors", "sequence", KEPT_ERRORS),
    statement(
      "DELETE FROM changes WHERE sequence < (SELECT sequence FROM changes WHERE at >= ? ORDER BY sequence LIMIT 1)",
      now - KEPT_CHANGES_MS,
    ),
  ];
}

export function historyOf(sql: Sql, siteId: number, id: number, limit: number): Promise<Omit<Change, "id" | "url">[]> {
  return sql.all(
    "SELECT kind, reason, at FROM changes WHERE site_id = ? AND id = ? ORDER BY sequence DESC LIMIT ?",
    siteId,
    id,
    limit,
  );
}

export function recentErrors(sql: Sql, siteId: number, limit: number): Promise<LoggedError[]> {
  return sql.all("SELECT url, message, at FROM errors WHERE site_id = ? ORDER BY sequence DESC LIMIT ?", siteId, limit);
}

export async function recentRuns<Report>(sql: Sql, siteId: number, limit: number): Promise<LoggedRun<Report>[]> {
  const rows = await sql.all<LoggedRun<string>>(
    'SELECT mode, started_at AS "startedAt", report FROM runs WHERE site_id = ? ORDER BY token DESC LIMIT ?',
    siteId,
    limit,
  );
  return rows.map((row) => ({ ...row, report: JSON.parse(row.report ?? "null") }));
}
