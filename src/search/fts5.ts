import { type Sql, type SqlValue, type Statement, statement } from "../store/sql.js";
import type { Candidates, Clause, Engine, Profile, Retrieval, SiteStatistics } from "./engine.js";
import { type IndexEntry, inlinkEntry } from "./entry.js";
import { TERM_SIGNS } from "./keys.js";

export interface Inlinks {
  id: number;
  depth: number;
  count: number;
  texts: string[];
}

/** Pages that one boost can lift. Low ids go first: they lie nearest the start page. */
const BOOSTED_PAGES = 100;
/** A frequency is counted this far, then estimated from how far along the ids that took. */
const COUNTED_PAGES = 200;
/** bm25() reads each term's whole list, however few pages it scores. Past this many matches, boosts and ids decide. */
const SCORABLE_MATCHES = 20_000;
const SCANNED_COMPLETIONS = 500;

function tablesOf(siteId: number) {
  const prefix = `search_${siteId}`;
  return {
    text: `${prefix}_text`,
    vocabulary: `${prefix}_vocabulary`,
    pages: `${prefix}_pages`,
    totals: `${prefix}_totals`,
    inlinks: `${prefix}_inlinks`,
    inlinkText: `${prefix}_inlink_text`,
  };
}

/** Terms hold no quotes, so quoting keeps every one of them from being read as an operator. */
function expression(clause: Clause): string {
  if (typeof clause === "string") return `"${clause}"`;
  if ("phrase" in clause) return `${clause.field ? `${clause.field}:` : ""}"${clause.phrase.join(" ")}"`;
  if ("any" in clause) return `(${clause.any.map(expression).join(" OR ")})`;
  if ("all" in clause) return `(${clause.all.map(expression).join(" AND ")})`;
  return `(${expression(clause.keep)} NOT ${expression(clause.without)})`;
}

/** FTS5 starts a new segment whenever a row's id is lower than the last. */
function byId<Item extends { id: number }>(items: Item[]): Item[] {
  return items.toSorted((a, b) => a.id - b.id);
}

/** The embedded engine: each site has tables of its own. Writes are statements, to commit along with crawl state. */
export class Fts5Engine implements Engine {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  create(siteId: number): Statement[] {
    const { text, vocabulary, pages, totals, inlinks, inlinkText } = tablesOf(siteId);
    const options = `content='', contentless_delete=1, tokenize="ascii tokenchars '${TERM_SIGNS}'"`;
    return [
      `VIRTUAL TABLE IF NOT EXISTS ${text} USING fts5(text, extra, ${options})`,
      `VIRTUAL TABLE IF NOT EXISTS ${vocabulary} USING fts5vocab(${text}, row)`,
      `VIRTUAL TABLE IF NOT EXISTS ${inlinkText} USING fts5(text, detail=none, ${options})`,
      `TABLE IF NOT EXISTS ${pages} (id INTEGER PRIMARY KEY, stemming TEXT, words INTEGER, digest BLOB)`,
      `TABLE IF NOT EXISTS ${inlinks} (id INTEGER PRIMARY KEY, depth INTEGER, count INTEGER, digest BLOB)`,
      `TABLE IF NOT EXISTS ${totals} (stemming TEXT PRIMARY KEY, pages INTEGER, words INTEGER) WITHOUT ROWID`,
      `TRIGGER IF NOT EXISTS ${pages}_added AFTER INSERT ON ${pages} BEGIN
         INSERT INTO ${totals} VALUES (new.stemming, 1, new.words)
         ON CONFLICT DO UPDATE SET pages = pages + 1, words = words + new.words;
       END`,
      `TRIGGER IF NOT EXISTS ${pages}_removed AFTER DELETE ON ${pages} BEGIN
         UPDATE ${totals} SET pages = pages - 1, words = words - old.words WHERE stemming = old.stemming;
       END`,
    ].map((definition) => statement(`CREATE ${definition}`));
  }

  drop(siteId: number): Statement[] {
    return Object.values(tablesOf(siteId)).map((table) => statement(`DROP TABLE IF EXISTS ${table}`));
  }

  put(siteId: number, items: { id: number; entry: IndexEntry }[]): Statement[] {
    const { text, pages } = tablesOf(siteId);
    const sorted = byId(items);
    return [
      { sql: `DELETE FROM ${pages} WHERE id = ?`, rows: sorted.map(({ id }) => [id]) },
      {
        sql: `INSERT INTO ${pages} VALUES (?, ?, ?, ?)`,
        rows: sorted.map(({ id, entry }) => [id, entry.stemming, entry.words, entry.digest]),
      },
      {
        sql: `INSERT OR REPLACE INTO ${text} (rowid, text, extra) VALUES (CAST(? AS INTEGER), ?, ?)`,
        rows: sorted.map(({ id, entry }) => [id, entry.text, entry.extra]),
      },
    ];
  }

  /** What other pages say of a page. It ranks the page but never makes it match, and outlives a new `put`. */
  putInlinks(siteId: number, items: Inlinks[]): Statement[] {
    const { inlinks, inlinkText } = tablesOf(siteId);
    const entries = byId(items).map((item) => ({ ...item, ...inlinkEntry(item.texts) }));
    return [
      {
        sql: `INSERT OR REPLACE INTO ${inlinks} VALUES (?, ?, ?, ?)`,
        rows: entries.map(({ id, depth, count, digest }) => [id, depth, count, digest]),
      },
      {
        sql: `INSERT OR REPLACE INTO ${inlinkText} (rowid, text) VALUES (CAST(? AS INTEGER), ?)`,
        rows: entries.map(({ id, terms }) => [id, terms]),
      },
    ];
  }

  remove(siteId: number, ids: number[]): Statement[] {
    const { text, pages, inlinks, inlinkText } = tablesOf(siteId);
    const rows = ids.toSorted((a, b) => a - b).map((id) => [id]);
    return [text, pages, inlinks, inlinkText].map((table) => ({ sql: `DELETE FROM ${table} WHERE rowid = ?`, rows }));
  }

  /** Merges the index into one segment, which also takes the terms of removed pages off the disk. */
  compact(siteId: number): Statement[] {
    const { text, inlinkText } = tablesOf(siteId);
    return [text, inlinkText].map((table) => statement(`INSERT INTO ${table} (${table}) VALUES ('optimize')`));
  }

  async statistics(siteId: number): Promise<SiteStatistics> {
    const { totals } = tablesOf(siteId);
    const exists = await this.#sql.all("SELECT 1 FROM sqlite_schema WHERE name = ?", totals);
    const rows = exists.length
      ? await this.#sql.all<{ stemming: string; pages: number; words: number }>(
          `SELECT * FROM ${totals} WHERE pages > 0 ORDER BY pages DESC, stemming`,
        )
      : [];
    return {
      pages: rows.reduce((sum, row) => sum + row.pages, 0),
      words: rows.reduce((sum, row) => sum + row.words, 0),
      stemmings: rows.map((row) => row.stemming),
    };
  }

  frequencies(siteId: number, clauses: Clause[]): Promise<number[]> {
    const { text, pages } = tablesOf(siteId);
    return this.#array(
      `SELECT json_group_array((
         SELECT iif(count(*) < ${COUNTED_PAGES}, count(*), count(*) * (SELECT max(id) FROM ${pages}) / max(id))
         FROM (SELECT rowid AS id FROM ${text}(term.value) LIMIT ${COUNTED_PAGES})
       )) AS list FROM json_each(?) AS term`,
      JSON.stringify(clauses.map(expression)),
    );
  }

  completions(siteId: number, prefix: string, limit: number): Promise<string[]> {
    return this.#array(
      `SELECT json_group_array(term) AS list FROM (
         SELECT term FROM (
           SELECT term, doc FROM ${tablesOf(siteId).vocabulary} WHERE term >= ? AND term <= ? LIMIT ${SCANNED_COMPLETIONS}
         ) ORDER BY doc DESC, term LIMIT ?)`,
      prefix,
      `${prefix}\u{10ffff}`,
      limit,
    );
  }

  async retrieve(siteId: number, { match, boosts, effort, limit }: Retrieval): Promise<Candidates> {
    const { text, inlinkText } = tablesOf(siteId);
    const matching = expression(match);
    const lifts = new Map<number, number>();
    for (const { clause, on, weight } of boosts) {
      const ids = await this.#array<number>(
        `SELECT json_group_array(rowid) AS list
         FROM (SELECT rowid FROM ${on === "page" ? text : inlinkText}(?) LIMIT ${BOOSTED_PAGES})`,
        expression(clause),
      );
      for (const id of ids) lifts.set(id, (lifts.get(id) ?? 0) + weight);
    }

    // One pass counts the matches and finds which of the lifted pages are among them.
    const [total = 0, ...lifted] = await this.#array<number>(
      `SELECT '[' || count(*) || coalesce(',' || group_concat(rowid) FILTER (
         WHERE rowid IN (SELECT value FROM json_each(?))), '') || ']' AS list FROM ${text}(?)`,
      JSON.stringify([...lifts.keys()]),
      matching,
    );
    if (total === 0) return { total, ids: [] };

    const scorable = total <= Math.max(effort, SCORABLE_MATCHES);
    const scored = await this.#array<[number, number]>(
      `SELECT json_group_array(json_array(rowid, CAST(score * 1e12 AS INTEGER))) AS list
       FROM (SELECT rowid, ${scorable ? `-bm25(${text}, 1, 0.5)` : "1"} AS score FROM ${text}(?) LIMIT ?)`,
      matching,
      scorable ? effort : limit,
    );
    const best = scored.reduce((most, [, score]) => Math.max(most, score), 1);
    // A lifted page that was not reached is taken for a middling match.
    const scores = new Map(lifted.map((id) => [id, 0.7 + (lifts.get(id) ?? 0)]));
    for (const [id, score] of scored) scores.set(id, score / best + (lifts.get(id) ?? 0));
    const ranked = [...scores].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
    return { total, ids: ranked.slice(0, limit).map(([id]) => id) };
  }

  list(siteId: number, match: Clause, page: { except: number[]; offset: number; limit: number }): Promise<number[]> {
    return this.#array(
      `SELECT json_group_array(rowid) AS list FROM (
         SELECT rowid FROM ${tablesOf(siteId).text}(?) WHERE rowid NOT IN (SELECT value FROM json_each(?))
         ORDER BY rowid LIMIT ? OFFSET ?)`,
      expression(match),
      JSON.stringify(page.except),
      page.limit,
      page.offset,
    );
  }

  profiles(siteId: number, ids: number[]): Promise<Profile[]> {
    const { pages, inlinks } = tablesOf(siteId);
    return this.#sql.all<Profile>(
      `SELECT id, words, page.digest, depth, count AS inlinks, inlink.digest AS inlinkDigest
       FROM ${pages} AS page LEFT JOIN ${inlinks} AS inlink USING (id) WHERE id IN (SELECT value FROM json_each(?))`,
      JSON.stringify(ids),
    );
  }

  /** One JSON array crosses from SQLite several times as fast as a row for each value. */
  async #array<Value>(sql: string, ...params: SqlValue[]): Promise<Value[]> {
    const [row] = await this.#sql.all<{ list: string }>(sql, ...params);
    return JSON.parse(row?.list ?? "[]");
  }
}
