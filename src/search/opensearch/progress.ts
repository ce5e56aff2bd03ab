// How far each index has followed the change log. An index has a cursor for all sites, and one for each site that is
// further on. They only move forward, and only past what can be searched.
import { type Sql, type Statement, statement } from "../../store/sql.js";
import { LONGEST_LIST } from "./schema.js";

const TURN = "clock_timestamp() + interval '10 seconds'";
const NEW_VERSION = "UPDATE sites SET index_version = index_version + 1 WHERE id = ?";
const BUILD = "clock_timestamp() + interval '15 seconds'";

export interface Index {
  generation: number;
  /** Every change up to this one is in it. */
  fed: number;
}

export interface Backlog {
  siteId: number;
  first: number;
  last: number;
  /** Another process has the site's turn. */
  taken: boolean;
}

/** The newest index that is built. */
export async function currentIndex(sql: Sql): Promise<Index | undefined> {
  const built = "SELECT generation, fed FROM search_indices WHERE building_until IS NULL";
  return (await sql.all<Index>(`${built} ORDER BY generation DESC LIMIT 1`))[0];
}

export function backlogs(sql: Sql, { generation, fed }: Index, upTo: number, holder: string): Promise<Backlog[]> {
  return sql.all(
    `SELECT site_id AS "siteId", min(sequence) AS first, max(sequence) AS last, EXISTS (
       SELECT FROM search_turns WHERE site_id = changes.site_id AND holder <> ? AND until > clock_timestamp()
     ) AS taken
     FROM changes LEFT JOIN (SELECT site_id, fed FROM search_cursors WHERE generation = ?) AS cursor USING (site_id)
     WHERE sequence > ? AND sequence <= ? AND sequence > coalesce(fed, 0) GROUP BY changes.site_id ORDER BY count(*)`,
    holder,
    generation,
    fed,
    upTo,
  );
}

export async function advanceSite(sql: Sql, generation: number, siteId: number, fed: number): Promise<void> {
  // In one statement, so that no crash leaves a search process with what it cached before.
  await sql.all(
    `WITH moved AS (${NEW_VERSION})
     INSERT INTO search_cursors SELECT generation, ?, ? FROM search_indices WHERE generation = ?
     ON CONFLICT (generation, site_id) DO UPDATE SET fed = greatest(search_cursors.fed, excluded.fed)`,
    siteId,
    siteId,
    fed,
    generation,
  );
}

export async function advanceAll(sql: Sql, generation: number, fed: number): Promise<void> {
  await sql.all("UPDATE search_indices SET fed = ? WHERE generation = ? AND fed < ?", fed, generation, fed);
}

/**
 * The site's removed pages that a search might still find. Undefined until an index is served. Those past the longest
 * list get no hit either, but count in totals until OpenSearch catches up.
 */
export async function unfedRemovals(sql: Sql, siteId: number): Promise<number[] | undefined> {
  const [row] = await sql.all<{ ids: number[] }>(
    `SELECT to_json(ARRAY(
       SELECT id FROM changes WHERE kind = 'removed' AND site_id = ? AND sequence > known.fed LIMIT ${LONGEST_LIST}
     )) AS ids FROM (
       SELECT min(greatest(built.fed, cursor.fed)) AS fed FROM search_indices AS built
       LEFT JOIN search_cursors AS cursor ON cursor.generation = built.generation AND site_id = ?
       WHERE building_until IS NULL HAVING bool_or(served)
     ) AS known`,
    siteId,
    siteId,
  );
  return row?.ids;
}

const TAKE_TURN = `INSERT INTO search_turns SELECT ?, ?, ${TURN}
  ON CONFLICT (site_id) DO UPDATE SET holder = excluded.holder, until = excluded.until`;

/** Whoever writes a site's pages feeds them, having analysed them already. Turns save work; nothing else rests on them. */
export function seizeTurn(siteId: number, holder: string): Statement {
  return statement(TAKE_TURN, siteId, holder);
}

/** Takes or prolongs a site's turn, unless another process has it. */
export async function takeTurn(sql: Sql, siteId: number, holder: string): Promise<boolean> {
  const free = "search_turns.holder = excluded.holder OR search_turns.until < clock_timestamp()";
  return (await sql.all(`${TAKE_TURN} WHERE ${free} RETURNING 1`, siteId, holder)).length > 0;
}

/** Undefined while another build is under way. Generations go by the clock, so they outrank an earlier database's. */
export async function beginBuild(sql: Sql): Promise<Index | undefined> {
  await sql.all("DELETE FROM search_indices WHERE building_until < clock_timestamp()");
  const [index] = await sql.all<Index>(
    `INSERT INTO search_indices SELECT
       greatest(extract(epoch FROM clock_timestamp()) * 1000, (SELECT max(generation) + 1 FROM search_indices)),
       (SELECT coalesce(max(sequence), 0) FROM changes), ${BUILD}
     ON CONFLICT DO NOTHING RETURNING generation, fed`,
  );
  return index;
}

export async function markBuild(sql: Sql, generation: number, state: "under way" | "done"): Promise<void> {
  const marked = await sql.all(
    `UPDATE search_indices SET building_until = ${state === "done" ? "NULL" : BUILD}
     WHERE generation = ? AND building_until IS NOT NULL RETURNING 1`,
    generation,
  );
  if (marked.length === 0) throw new Error("another process has taken over the rebuilding of the index");
}

export async function abandonBuild(sql: Sql, generation: number): Promise<void> {
  await sql.all("DELETE FROM search_indices WHERE generation = ? AND building_until IS NOT NULL", generation);
}

/** Notes that searches go to this index now, and has every search process drop what it cached of the one before. */
export async function markServed(sql: Sql, generation: number): Promise<void> {
  const marked = await sql.all(
    `WITH older AS (DELETE FROM search_indices WHERE generation < ?)
     UPDATE search_indices SET served = true WHERE generation = ? AND NOT served RETURNING 1`,
    generation,
    generation,
  );
  if (marked.length === 0) return;
  // One at a time, to hold no site's row while waiting for another's.
  for (const { id } of await sql.all<{ id: number }>("SELECT id FROM sites WHERE pages > 0")) {
    await sql.all(NEW_VERSION, id);
  }
}
