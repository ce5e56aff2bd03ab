import { needsCompaction } from "../freshness/compaction.js";
import type { UrlRecord, UrlRow } from "../freshness/record.js";
import { type Body, readBlocks, readBody, type Slot, writeBodies } from "./bodies.js";
import { deleteDocuments, putDocuments } from "./documents.js";
import { noteEdits } from "./edits.js";
import { linkTexts, putOutlinks } from "./links.js";
import type { Lease } from "./locks.js";
import { appendChanges, appendErrors, type LoggedError, takeTurnAtLog, trimLogs } from "./logs.js";
import { dueNotices, type Notice, settleNotices } from "./notifications.js";
import type { Batch, IndexWriter, Session } from "./session.js";
import { fence, findSite, type StoredSite } from "./sites.js";
import { type Sql, type Statement, statement } from "./sql.js";
import { deleteUrls, highestUrlId, putUrls, relativesOf, selectRows, touchUrls, urlsById, urlsByUrl } from "./urls.js";

const PAGES_GAINED = { added: 1, updated: 0, removed: -1 };

/** Reads, for a run that may or may not write. */
export abstract class SqlReader {
  protected readonly sql: Sql;
  readonly site: StoredSite;

  constructor(sql: Sql, site: StoredSite) {
    this.sql = sql;
    this.site = site;
  }

  async *allUrls(): AsyncIterable<UrlRow[]> {
    for (let after = 0; ; ) {
      const rows = await selectRows(this.sql, "site_id = ? AND id > ? ORDER BY id LIMIT 1000", this.site.id, after);
      const last = rows.at(-1);
      if (!last) return;
      [after] = last;
      yield rows;
    }
  }

  urlsById(ids: number[]): Promise<UrlRecord[]> {
    return urlsById(this.sql, this.site.id, ids);
  }

  urlsByUrl(urls: string[]): Promise<UrlRecord[]> {
    return urlsByUrl(this.sql, this.site.id, urls);
  }

  relativesOf(records: readonly UrlRecord[]): Promise<UrlRecord[]> {
    return relativesOf(this.sql, this.site.id, records);
  }

  highestUrlId(): Promise<number> {
    return highestUrlId(this.sql, this.site.id);
  }

  dueNotices(now: number, limit: number): Promise<Notice[]> {
    return dueNotices(this.sql, this.site.id, now, limit);
  }

  body(id: number, slot: Slot): Promise<Body | null> {
    return readBody(this.sql, this.site.id, id, slot);
  }

  blocks(id: number, slot: Slot): Promise<Int32Array> {
    return readBlocks(this.sql, this.site.id, id, slot);
  }

  linkTexts(ids: number[]): Promise<Map<number, string[]>> {
    return linkTexts(this.sql, this.site.id, ids);
  }
}

export class SqlSession extends SqlReader implements Session {
  readonly #index: IndexWriter;
  readonly #lease: Lease;
  readonly signal: AbortSignal;

  constructor(sql: Sql, site: StoredSite, index: IndexWriter, lease: Lease) {
    // The token is the lease's own: by the time the site was read, a frozen process might have lost it.
    super(sql, { ...site, lockToken: lease.token });
    this.#index = index;
    this.#lease = lease;
    this.signal = lease.signal;
  }

  async commit(batch: Batch): Promise<void> {
    const { id } = this.site;
    const statements = [
      putUrls(id, batch.urls),
      touchUrls(id, batch.touched),
      deleteUrls(id, batch.forgotten),
      ...writeBodies(id, batch.bodies),
      ...putOutlinks(this.sql, id, batch.outlinks),
      ...this.#indexStatements(batch),
      appendErrors(id, batch.errors),
      ...settleNotices(id, batch.notices),
    ];
    if (batch.site) {
      const values = [JSON.stringify(batch.site.memory), Number(batch.site.private), id];
      statements.push(statement("UPDATE sites SET memory = ?, private = ? WHERE id = ?", ...values));
    }
    // A first crawl has no edits: its updates only trim what the site repeats.
    if (this.site.pages > 0 && batch.changes.length > 0) statements.push(...(await noteEdits(this.sql, id, batch)));
    if (batch.changes.length > 0) statements.push(...takeTurnAtLog(this.sql), appendChanges(id, batch.changes));
    return this.#write(statements, batch.urgent).then(() => this.#index.committed?.());
  }

  async tidy(removed: number): Promise<void> {
    const site = await findSite(this.sql, this.site.name);
    if (!site) return;
    const compacts = needsCompaction(site.churn, site.pages, removed);
    if (!compacts && site.indexVersion === this.site.indexVersion) return;
    if (compacts) {
      await this.#write([
        ...this.#index.compact(site.id),
        statement("UPDATE sites SET churn = 0 WHERE id = ?", site.id),
      ]);
    }
    await this.sql.tidy();
  }

  async end(report: object, errors: LoggedError[], now: number): Promise<void> {
    const { id, lockToken } = this.site;
    try {
      await this.#write([
        statement("UPDATE runs SET report = ? WHERE site_id = ? AND token = ?", JSON.stringify(report), id, lockToken),
        appendErrors(id, errors),
        ...trimLogs(id, now),
      ]);
    } finally {
      await this.#lease.release();
    }
  }

  #indexStatements({ documents, inlinks, changes }: Batch): Statement[] {
    if (documents.length + inlinks.length === 0) return [];
    const { id: siteId } = this.site;
    const ordered = documents.toSorted((a, b) => a.id - b.id);
    const puts = ordered.flatMap(({ id, document }) => (document ? [{ id, ...document }] : []));
    const removals = ordered.flatMap(({ id, document }) => (document ? [] : [id]));
    return [
      ...this.#index.remove(siteId, removals),
      ...deleteDocuments(siteId, removals),
      ...this.#index.put(siteId, puts),
      ...putDocuments(siteId, puts),
      ...this.#index.putInlinks(siteId, inlinks),
      statement(
        "UPDATE sites SET index_version = index_version + 1, pages = pages + ?, churn = churn + ? WHERE id = ?",
        changes.reduce((sum, { kind }) => sum + PAGES_GAINED[kind], 0),
        documents.length,
        siteId,
      ),
    ];
  }

  #write(statements: Statement[], urgent = false): Promise<void> {
    const { id, lockToken } = this.site;
    return this.sql.write([fence(id, lockToken), ...statements.filter(({ rows }) => rows.length > 0)], { urgent });
  }
}
