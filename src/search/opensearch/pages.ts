// Where the feeder gets a page's terms: from the crawl that has just analysed it, or else from its stored text.
import { readDocuments } from "../../store/documents.js";
import { latestChange } from "../../store/logs.js";
import { type Sql, statement } from "../../store/sql.js";
import { indexEntry } from "../entry.js";
import { type AnalysedPage, analysedPage, putPages, THESE_PAGES } from "./tables.js";

const KEPT_CHARS = 64_000_000;
const ANALYSED_AT_ONCE = 50;
const OVERTAKEN = "a crawl has changed the page";

const sizeOf = ({ text, extra }: AnalysedPage): number => text.length + extra.length;

export class Pages {
  readonly #sql: Sql;
  /** By stamp, oldest first. A page whose transaction failed has a stamp that the store never names. */
  readonly #kept = new Map<string, AnalysedPage>();
  #keptChars = 0;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  keep(pages: AnalysedPage[]): void {
    for (const page of pages) {
      this.#kept.set(page.stamp, page);
      this.#keptChars += sizeOf(page);
    }
    for (const stamp of this.#kept.keys()) {
      if (this.#keptChars <= KEPT_CHARS) break;
      this.#take(stamp);
    }
  }

  /** Each page as it stands now, or only its id if it is gone. With `restore`, our tables get what is analysed anew. */
  async *read(siteId: number, ids: number[], restore = false): AsyncGenerator<[number, AnalysedPage?]> {
    const rows = await this.#sql.all<{ id: number; stamp: string }>(
      `SELECT id, stamp FROM search_pages WHERE ${THESE_PAGES}`,
      siteId,
      JSON.stringify(ids),
    );
    const unread = new Set(ids);
    for (const { id, stamp } of rows) {
      const page = this.#take(stamp);
      if (page && unread.delete(id)) yield [id, page];
    }
    for (const rest = [...unread]; rest.length > 0; ) {
      const some = rest.splice(0, ANALYSED_AT_ONCE);
      const readAt = await latestChange(this.#sql);
      const documents = await readDocuments(this.#sql, siteId, some);
      const pages = documents.map((document) => analysedPage(document.id, indexEntry(document)));
      if (restore) await this.#restore(siteId, pages, readAt);
      for (const id of some) yield [id, pages.find((page) => page.id === id)];
    }
  }

  #take(stamp: string): AnalysedPage | undefined {
    const page = this.#kept.get(stamp);
    this.#kept.delete(stamp);
    this.#keptChars -= page ? sizeOf(page) : 0;
    return page;
  }

  /** Leaves alone the pages that a crawl has written since they were read. */
  async #restore(siteId: number, pages: AnalysedPage[], readAt: number): Promise<void> {
    if (pages.length === 0) return;
    const changed = `SELECT id FROM changes WHERE ${THESE_PAGES} AND sequence > ?`;
    const values = [siteId, JSON.stringify(pages.map(({ id }) => id)), readAt];
    try {
      await this.#sql.write([
        // Every transaction of a crawl locks this row too.
        statement("SELECT FROM sites WHERE id = ? FOR UPDATE", siteId),
        { ...statement(`SELECT WHERE NOT EXISTS (${changed})`, ...values), orFail: OVERTAKEN },
        ...putPages(siteId, pages),
      ]);
    } catch (error) {
      const overtaken = new Set((await this.#sql.all<{ id: number }>(changed, ...values)).map(({ id }) => id));
      if (overtaken.size === 0) throw error;
      await this.#restore(
        siteId,
        pages.filter(({ id }) => !overtaken.has(id)),
        readAt,
      );
    }
  }
}
