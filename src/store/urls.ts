import { newRecord, type UrlRecord, type UrlRow } from "../freshness/record.js";
import { type Sql, type SqlValue, type Statement, upsert } from "./sql.js";

const FIELDS = Object.keys(newRecord(0, "")) as (keyof UrlRecord)[];
const COLUMNS = FIELDS.map((field) => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
const SELECT = `SELECT ${COLUMNS} FROM urls`;
const CHANGING = COLUMNS.slice(2);
// The URL is in the row but never changes, so its index is left alone.
const UPSERT = `${upsert("urls", ["site_id", "id"], ["url", ...CHANGING]).replace("url = excluded.url,", "")}
  WHERE excluded.fetch_sequence >= urls.fetch_sequence`;

const BLANK = newRecord(0, "");
const FLAG_COLUMNS = FIELDS.flatMap((field, column) => (typeof BLANK[field] === "boolean" ? [column] : []));

/** Rows that match a condition on the `urls` table. */
export async function selectRows(sql: Sql, condition: string, ...params: SqlValue[]): Promise<UrlRow[]> {
  const rows = (await sql.tuples(`${SELECT} WHERE ${condition}`, ...params)) as UrlRow[];
  for (const row of rows) for (const column of FLAG_COLUMNS) row[column] = Boolean(row[column]);
  return rows;
}

async function selectUrls(sql: Sql, condition: string, ...params: SqlValue[]): Promise<UrlRecord[]> {
  return (await selectRows(sql, condition, ...params)).map((row) => {
    const record: Record<keyof UrlRecord, unknown> = newRecord(0, "");
    for (const [column, field] of FIELDS.entries()) record[field] = row[column];
    return record as UrlRecord;
  });
}

export function urlsById(sql: Sql, siteId: number, ids: readonly number[]): Promise<UrlRecord[]> {
  return selectUrls(sql, "site_id = ? AND id IN (SELECT value FROM json_each(?))", siteId, JSON.stringify(ids));
}

export function urlsByUrl(sql: Sql, siteId: number, urls: readonly string[]): Promise<UrlRecord[]> {
  return selectUrls(sql, "site_id = ? AND url IN (SELECT value FROM json_each(?))", siteId, JSON.stringify(urls));
}

export function putUrls(siteId: number, records: readonly UrlRecord[]): Statement {
  const rows = records.map((record) => {
    const row: SqlValue[] = [siteId];
    for (const field of FIELDS) {
      const value = record[field];
      row.push(typeof value === "boolean" ? Number(value) : value);
    }
    return row;
  });
  return { sql: UPSERT, rows };
}

/** Records in which nothing changed but that they were checked: one statement for each reason. */
export function touchUrls(siteId: number, records: readonly UrlRecord[]): Statement {
  const groups = new Map<string, { at: number; ids: number[] }>();
  for (const { id, reason, checkedAt } of records) {
    const group = groups.get(reason) ?? { at: checkedAt ?? 0, ids: [] };
    group.ids.push(id);
    groups.set(reason, group);
  }
  return {
    sql: "UPDATE urls SET reason = ?, checked_at = ? WHERE site_id = ? AND id IN (SELECT value FROM json_each(?))",
    rows: [...groups].map(([reason, { at, ids }]) => [reason, at, siteId, JSON.stringify(ids)]),
  };
}

export function deleteUrls(siteId: number, ids: readonly number[]): Statement {
  return { sql: "DELETE FROM urls WHERE site_id = ? AND id = ?", rows: ids.map((id) => [siteId, id]) };
}

export async function countHeld(sql: Sql, siteId: number): Promise<number> {
  const [row] = await sql.all<{ held: number }>(
    "SELECT count(*) AS held FROM urls INDEXED BY urls_held WHERE site_id = ? AND hold IS NOT NULL AND document_id = id",
    siteId,
  );
  return row?.held ?? 0;
}

export async function highestUrlId(sql: Sql, siteId: number): Promise<number> {
  const [row] = await sql.all<{ id: number | null }>("SELECT max(id) AS id FROM urls WHERE site_id = ?", siteId);
  return row?.id ?? 0;
}

const MOST_RELATIVES = 1_000;

/** The records that these stand for, share content with, or compete with as duplicates. */
export async function relativesOf(sql: Sql, siteId: number, records: readonly UrlRecord[]): Promise<UrlRecord[]> {
  const among = (condition: string, values: unknown[]): Promise<UrlRecord[]> =>
    selectUrls(
      sql,
      `site_id = ? AND ${condition} IN (SELECT value FROM json_each(?)) LIMIT ${MOST_RELATIVES}`,
      siteId,
      JSON.stringify(values),
    );
  const ids = records.map(({ id }) => id);
  const found = await Promise.all([
    among(
      "copy",
      records.flatMap(({ copy }) => copy ?? []),
    ),
    among("document_id <> id AND document_id", ids),
    among("canonical", [...ids, ...records.flatMap(({ canonical }) => canonical ?? [])]),
    among(
      "id",
      records.flatMap(({ canonical, documentId }) => [canonical ?? 0, documentId ?? 0]),
    ),
  ]);
  return found.flat();
}
