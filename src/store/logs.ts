// What happened, in three bounded logs: changes to the index, runs, and errors. None holds page text.
import { DAY_MS } from "../freshness/guard.js";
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
const KEPT_CHANGES = 5_000_000;
const KEPT_CHANGES_MS = 90 * DAY_MS;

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

const LATEST = "(SELECT max(sequence) FROM changes)";

function trimBefore(sequence: string, parameter: number): Statement {
  return statement(
    `INSERT INTO marks (name, value) SELECT 'trimmed', sequence FROM changes WHERE sequence < ${sequence}
     ORDER BY sequence DESC LIMIT 1 ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE excluded.value > marks.value`,
    parameter,
  );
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
    trimBefore(`${LATEST} - ?`, KEPT_CHANGES),
    // The newest row always stays: it tells how far the log has come.
    trimBefore(
      `coalesce((SELECT sequence FROM changes WHERE at >= ? ORDER BY sequence LIMIT 1), ${LATEST})`,
      now - KEPT_CHANGES_MS,
    ),
    statement("DELETE FROM changes WHERE sequence <= (SELECT value FROM marks WHERE name = 'trimmed')"),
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

export interface LoggedChange extends Change {
  sequence: number;
  siteId: number;
}

/** Of these sites, or of all when null. */
export function changesAfter(
  sql: Sql,
  sequence: number,
  siteIds: number[] | null,
  limit: number,
): Promise<LoggedChange[]> {
  // The plus keeps SQLite to the log's own order, where an index by site would have it sort all of a site's rows.
  const ofSites = siteIds ? "AND +site_id IN (SELECT value FROM json_each(?))" : "";
  return sql.all(
    `SELECT sequence, site_id AS "siteId", id, url, kind, reason, at FROM changes
     WHERE sequence > ? ${ofSites} ORDER BY sequence LIMIT ?`,
    sequence,
    ...(siteIds ? [JSON.stringify(siteIds)] : []),
    limit,
  );
}

/** The log has lost the changes up to this one. */
export async function trimmedChange(sql: Sql): Promise<number> {
  return (await sql.all<{ value: number }>("SELECT value FROM marks WHERE name = 'trimmed'"))[0]?.value ?? 0;
}

export async function latestChange(sql: Sql): Promise<number> {
  return (
    (await sql.all<{ sequence: number | null }>("SELECT max(sequence) AS sequence FROM changes"))[0]?.sequence ?? 0
  );
}

/**
 * Comes just before a transaction's changes, which come last. With one at a time from here to the commit, a reader
 * never sees a later change before an earlier one. SQLite has only one writer anyway.
 */
export function takeTurnAtLog({ dialect }: Sql): Statement[] {
  return dialect === "postgres" ? [statement("SELECT pg_advisory_xact_lock(hashtext('freshdex changes'))")] : [];
}

/** For a site that is being deleted, so that whoever follows the log drops its pages too. */
export function logRemovalOfAll(siteId: number, now: number): Statement {
  return statement(
    `INSERT INTO changes (site_id, id, url, kind, reason, at)
     SELECT site_id, id, url, 'removed', 'the site was deleted', ? FROM documents WHERE site_id = ?`,
    now,
    siteId,
  );
}
