import type { Inlinks } from "../store/session.js";
import { type Sql, type SqlValue, type Statement, statement } from "../store/sql.js";
import type {
  Candidates,
  Clause,
  Engine,
  Listed,
  Listing,
  Profile,
  Retrieval,
  SiteStatistics,
  TagCounts,
} from "./engine.js";
import { BOOSTED_PAGES } from "./engine.js";
import { type IndexEntry, inlinkEntry } from "./entry.js";
import { TERM_SIGNS } from "./keys.js";
import { walkNear } from "./term-walk.js";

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
    occurrences: `${prefix}_occurrences`,
    pages: `${prefix}_pages`,
    tags: `${prefix}_tags`,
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

/** `scored` has ids, rising, each followed by its score. A lifted page that was not reached is taken for a middling match. */
function ranked(scored: number[], lifted: number[], lifts: Map<number, number>): Candidates["best"] {
  let best = 1;
  for (let at = 1; at < scored.length; at += 2) best = Math.max(best, scored[at] as number);
  const pages: Candidates["best"] = [];
  const add = (id: number, score: number) => pages.push([id, score + (lifts.get(id) ?? 0)]);
  for (let at = 0; at < scored.length; at += 2) add(scored[at] as number, (scored[at + 1] as number) / best);
  for (const id of lifted) if (id > (scored.at(-2) ?? 0)) add(id, 0.7);
  return pages.sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}

/** The embedded engine: each site has tables of its own. Writes are statements, to commit along with crawl state. */
export class Fts5Engine implements Engine {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  create(siteId: number): Statement[] {
    const { text, vocabulary, occurrences, pages, tags, totals, inlinks, inlinkText } = tablesOf(siteId);
    const options = `content='', contentless_delete=1, tokenize="ascii tokenchars '${TERM_SIGNS}'"`;
    return [
      `VIRTUAL TABLE IF NOT EXISTS ${text} USING fts5(text, extra, ${options})`,
      `VIRTUAL TABLE IF NOT EXISTS ${vocabulary} USING fts5vocab(${text}, row)`,
      `VIRTUAL TABLE IF NOT EXISTS ${occurrences} USING fts5vocab(${text}, instance)`,
      `VIRTUAL TABLE IF NOT EXISTS ${inlinkText} USING fts5(text, detail=none, ${options})`,
      `TABLE IF NOT EXISTS ${pages} (id INTEGER NOT NULL UNIQUE, stemming TEXT, words INTEGER, digest BLOB)`,
      `TABLE IF NOT EXISTS ${tags} (id INTEGER PRIMARY KEY, date TEXT, tags TEXT)`,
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
    const { text, pages, tags } = tablesOf(siteId);
    const sorted = byId(items);
    return [
      { sql: `DELETE FROM ${pages} WHERE id = ?`, rows: sorted.map(({ id }) => [id]) },
      {
        sql: `INSERT INTO ${pages} VALUES (?, ?, ?, ?)`,
        rows: sorted.map(({ id, entry }) => [id, entry.stemming, entry.words, entry.digest]),
        bulky: true,
      },
      {
        sql: `INSERT OR REPLACE INTO ${tags} VALUES (?, ?, ?)`,
        rows: sorted.map(({ id, entry }) => [id, entry.date, entry.tags.join("\n")]),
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
    const { text, pages, tags, inlinks, inlinkText } = tablesOf(siteId);
    const rows = ids.toSorted((a, b) => a - b).map((id) => [id]);
    return [text, pages, tags, inlinks, inlinkText].map((table) => ({
      sql: `DELETE FROM ${table} WHERE ${table === pages ? "id" : "rowid"} = ?`,
      rows,
    }));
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

  async completions(siteId: number, prefix: string, limit: number): Promise<string[]> {
    if (!(await this.#seek(siteId, prefix))?.startsWith(prefix)) return [];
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

  nearSpellings(siteId: number, word: string, edits: number): Promise<string[]> {
    return walkNear((from) => this.#seek(siteId, from), word, edits);
  }

  async retrieve(siteId: number, { match, boosts, effort, reranked = 0, limit }: Retrieval): Promise<Candidates> {
    const { text, tags, inlinkText } = tablesOf(siteId);
    const matching = expression(match);
    const first = await this.#firstIds(text, matching, effort === 0 ? limit : reranked + 1);
    if (effort === 0 || first.length <= reranked) {
      return { total: first.length, best: first.slice(0, limit).map((id) => [id, 1]) };
    }
    const lifts = new Map<number, number>();
    for (const { clause, on, weight } of boosts) {
      const ids = await this.#firstIds(on === "page" ? text : inlinkText, expression(clause), BOOSTED_PAGES);
      for (const id of ids) lifts.set(id, (lifts.get(id) ?? 0) + weight);
    }

    // Ids and scores take turns in one flat list.
    const score = (rows: number, scorable: boolean) =>
      this.#array<number>(
        `SELECT '[' || coalesce(group_concat(rowid || ',' || CAST(score * 1e12 AS INTEGER)), '') || ']' AS list
         FROM (SELECT rowid, ${scorable ? `-bm25(${text}, 1, 0.5)` : "1"} AS score FROM ${text}(?) LIMIT ?)`,
        matching,
        rows,
      );
    // One pass counts the matches and finds which of the lifted pages are among them. Lifted ids are mostly low.
    const count = (scoredUpTo: number) => {
      const sought = [...lifts.keys()].filter((id) => id > scoredUpTo);
      return this.#array<number>(
        `SELECT '[' || count(*) || coalesce(',' || group_concat(rowid) FILTER (
           WHERE rowid <= ? AND rowid IN (SELECT value FROM json_each(?))), '') || ']' AS list FROM ${text}(?)`,
        Math.max(0, ...sought),
        JSON.stringify(sought),
        matching,
      );
    };

    // On a small site scoring goes first: if it reaches every match, nothing is left to count.
    const most = Math.max(effort, SCORABLE_MATCHES);
    const [lastId = 0] = await this.#array<number>(`SELECT json_array(max(id)) AS list FROM ${tags}`);
    const early = lastId <= most ? await score(effort, true) : undefined;
    const [total = 0, ...lifted] =
      early && early.length < 2 * effort ? [early.length / 2] : await count(early?.at(-2) ?? 0);
    const scored = early ?? (await score(total <= most ? effort : limit, total <= most));
    return { total, best: ranked(scored, lifted, lifts).slice(0, limit) };
  }

  async list(siteId: number, match: Clause, { order, except, offset, limit }: Listing): Promise<Listed> {
    const { text, tags } = tablesOf(siteId);
    const matching = expression(match);
    const [total = 0] = await this.#array<number>(`SELECT json_array(count(*)) AS list FROM ${text}(?)`, matching);
    const dated = order === "date";
    const pages = await this.#sql.all<Listed["pages"][number]>(
      `SELECT found.rowid AS id, ${dated ? "date" : "'' AS date"}
       FROM ${text}(?) AS found ${dated ? `CROSS JOIN ${tags} AS page ON page.id = found.rowid` : ""}
       WHERE found.rowid NOT IN (SELECT value FROM json_each(?))
       ORDER BY ${dated ? "date DESC, " : ""}found.rowid LIMIT ? OFFSET ?`,
      matching,
      JSON.stringify(except),
      limit,
      offset,
    );
    return { total, pages };
  }

  async tally(siteId: number, match: Clause): Promise<TagCounts> {
    const { text, tags } = tablesOf(siteId);
    const sets = await this.#array<[string, number]>(
      `SELECT json_group_array(json_array(tags, pages)) AS list FROM (
         SELECT tags, count(*) AS pages FROM ${text}(?) AS found CROSS JOIN ${tags} ON id = found.rowid GROUP BY tags)`,
      expression(match),
    );
    const counts: TagCounts = { total: 0, tags: new Map() };
    for (const [set, pages] of sets) {
      counts.total += pages;
      for (const tag of set.split("\n")) counts.tags.set(tag, (counts.tags.get(tag) ?? 0) + pages);
    }
    return counts;
  }

  profiles(siteId: number, ids: number[]): Promise<Profile[]> {
    const { pages, inlinks } = tablesOf(siteId);
    return this.#sql.all<Profile>(
      `SELECT id, stemming, words, page.digest, depth, count AS inlinks, inlink.digest AS inlinkDigest
       FROM ${pages} AS page LEFT JOIN ${inlinks} AS inlink USING (id) WHERE id IN (SELECT value FROM json_each(?))`,
      JSON.stringify(ids),
    );
  }

  /** The table of occurrences gives a term without reading its whole list of pages, as the vocabulary would. */
  async #seek(siteId: number, from: string): Promise<string | undefined> {
    const first = `SELECT term FROM ${tablesOf(siteId).occurrences} WHERE term >= ? LIMIT 1`;
    return (await this.#sql.all<{ term: string }>(first, from))[0]?.term;
  }

  #firstIds(table: string, matching: string, limit: number): Promise<number[]> {
    const select = `SELECT json_group_array(rowid) AS list FROM (SELECT rowid FROM ${table}(?) LIMIT ${limit})`;
    return this.#array(select, matching);
  }

  /** One JSON array crosses from SQLite several times as fast as a row for each value. */
  async #array<Value>(sql: string, ...params: SqlValue[]): Promise<Value[]> {
    const [row] = await this.#sql.all<{ list: string }>(sql, ...params);
    return JSON.parse(row?.list ?? "[]");
  }
}
