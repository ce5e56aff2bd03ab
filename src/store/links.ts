// Links by target. A row for each link would rewrite much of a B-tree with every commit, so each source is one row
// of a full-text index whose words are the ids of its targets.
import { decompressText } from "../extract/compress.js";
import { type Sql, type Statement, statement, upsert } from "./sql.js";

/** A page's links. `texts` is compressed, with one line for each of the first targets. */
export interface Outlinks {
  id: number;
  targets: readonly number[];
  texts: Uint8Array | null;
}

const IDS_PER_SITE = 2 ** 32;
const OF_SITE = "rowid > CAST(? AS INTEGER) AND rowid < CAST(? AS INTEGER)";

function siteRange(siteId: number): [number, number] {
  return [siteId * IDS_PER_SITE, (siteId + 1) * IDS_PER_SITE];
}

/** PostgreSQL has arrays, and an index for them, in place of the full-text table. */
export function putLinkTargets({ dialect }: Sql, siteId: number, pages: readonly Omit<Outlinks, "texts">[]): Statement {
  const [base] = siteRange(siteId);
  if (dialect === "postgres") {
    const rows = pages.map(({ id, targets }) => [siteId, id, `{${targets.map((target) => base + target)}}`]);
    return { sql: upsert("link_targets", ["site_id", "id"], ["targets"]), rows };
  }
  return {
    sql: "INSERT OR REPLACE INTO link_targets (rowid, targets) VALUES (CAST(? AS INTEGER), ?)",
    rows: pages.map(({ id, targets }) => [base + id, targets.join(" ")]),
  };
}

export function putOutlinks(sql: Sql, siteId: number, pages: readonly Outlinks[]): Statement[] {
  const ordered = pages.toSorted((a, b) => a.id - b.id);
  return [
    putLinkTargets(sql, siteId, ordered),
    {
      sql: upsert("link_texts", ["site_id", "id"], ["texts"]),
      rows: ordered.flatMap(({ id, texts }) => (texts ? [[siteId, id, texts]] : [])),
    },
    {
      sql: "DELETE FROM link_texts WHERE site_id = ? AND id = ?",
      rows: ordered.flatMap(({ id, texts }) => (texts ? [] : [[siteId, id]])),
    },
  ];
}

export function deleteSiteLinks({ dialect }: Sql, siteId: number): Statement {
  if (dialect === "postgres") return statement("DELETE FROM link_targets WHERE site_id = ?", siteId);
  return { sql: `DELETE FROM link_targets WHERE ${OF_SITE}`, rows: [siteRange(siteId)] };
}

/** The ids of the URLs that link to this one, earliest found first. */
export async function sourcesOf(sql: Sql, siteId: number, target: number, limit: number): Promise<number[]> {
  if (sql.dialect === "postgres") {
    const select = "SELECT id FROM link_targets WHERE targets @> ? ORDER BY id LIMIT ?";
    return (await sql.all<{ id: number }>(select, `{${siteRange(siteId)[0] + target}}`, limit)).map(({ id }) => id);
  }
  const rows = await sql.all<{ rowid: number }>(
    `SELECT rowid FROM link_targets WHERE link_targets MATCH ? AND ${OF_SITE} ORDER BY rowid LIMIT ?`,
    String(target),
    ...siteRange(siteId),
    limit,
  );
  return rows.map(({ rowid }) => rowid % IDS_PER_SITE);
}

/** For each of these sources that has any, the text of its links, in their order. */
export async function linkTexts(sql: Sql, siteId: number, ids: readonly number[]): Promise<Map<number, string[]>> {
  const rows = await sql.all<{ id: number; texts: Uint8Array }>(
    "SELECT id, texts FROM link_texts WHERE site_id = ? AND id IN (SELECT value FROM json_each(?))",
    siteId,
    JSON.stringify(ids),
  );
  return new Map(rows.map(({ id, texts }) => [id, decompressText(texts).split("\n")]));
}
