// Brings OpenSearch up to the change log. A page is always written as it stands now, under the number of a change that
// had been committed before it was read. So any process may repeat any step at any time, and none can undo a later one.
import { randomUUID } from "node:crypto";
import { messageOf } from "../../errors.js";
import { latestChange, trimmedChange } from "../../store/logs.js";
import type { Sql } from "../../store/sql.js";
import { unique } from "../clauses.js";
import type { Indices } from "./indices.js";
import type { Pages } from "./pages.js";
import {
  abandonBuild,
  advanceAll,
  advanceSite,
  type Backlog,
  backlogs,
  beginBuild,
  currentIndex,
  type Index,
  markBuild,
  markServed,
  takeTurn,
} from "./progress.js";

const PAGES_AT_ONCE = 1_000;
const RENEW_BUILD_MS = 3_000;

/** The change up to which a site, or without one every site, can be searched. -1 while there is no index. */
export type Fed = (siteId?: number) => number;

export class Feeder {
  /** Names this process in the sites' turns. */
  readonly holder = randomUUID();
  readonly #sql: Sql;
  readonly #indices: Indices;
  readonly #pages: Pages;
  readonly #signal: AbortSignal;

  constructor(sql: Sql, indices: Indices, pages: Pages, signal: AbortSignal) {
    this.#sql = sql;
    this.#indices = indices;
    this.#pages = pages;
    this.#signal = signal;
  }

  /** Feeds what no other process is feeding. */
  async round(): Promise<Fed> {
    const index = await currentIndex(this.#sql);
    const existing = await this.#indices.list();
    if (!index || !existing.has(index.generation) || index.fed < (await trimmedChange(this.#sql))) {
      return (await this.build(index?.generation ?? 0)) ? this.round() : () => -1;
    }
    const served = existing.get(index.generation) === true;
    // A new index gets all that the old one has before searches go to it, whoever's turn it is.
    const fed = await this.#catchUp(index, await latestChange(this.#sql), served);
    const older = [...existing.keys()].filter((generation) => generation < index.generation);
    if (!served || older.length > 0) await this.#indices.serve(index.generation, older);
    await markServed(this.#sql, index.generation);
    return fed;
  }

  /**
   * Makes a new index from the store, for the next round to serve. False while another process is making one.
   * With `replaced`, only if that generation is still the current one.
   */
  async build(replaced?: number): Promise<boolean> {
    const index = await beginBuild(this.#sql);
    if (!index) return false;
    const { generation } = index;
    const renewal = setInterval(() => markBuild(this.#sql, generation, "under way").catch(messageOf), RENEW_BUILD_MS);
    try {
      if (replaced !== undefined && replaced !== ((await currentIndex(this.#sql))?.generation ?? 0)) return true;
      await this.#fill(index);
      await markBuild(this.#sql, generation, "done");
      return true;
    } finally {
      clearInterval(renewal);
      await abandonBuild(this.#sql, generation);
    }
  }

  async #fill(index: Index): Promise<void> {
    const { generation } = index;
    await this.#indices.create(generation);
    try {
      for (const site of await this.#sql.all<{ id: number }>("SELECT id FROM sites ORDER BY id")) {
        await this.#copySite(index, site.id);
      }
      await this.#catchUp(index, await latestChange(this.#sql), false);
      await this.#indices.refresh(generation);
    } catch (error) {
      await this.#indices.delete(generation).catch(messageOf);
      throw error;
    }
  }

  async #copySite({ generation, fed }: Index, siteId: number): Promise<void> {
    for (let after: number | undefined = -1; after !== undefined; ) {
      this.#signal.throwIfAborted();
      const rows: { id: number }[] = await this.#sql.all(
        `SELECT id FROM documents WHERE site_id = ? AND id > ? ORDER BY id LIMIT ${PAGES_AT_ONCE}`,
        siteId,
        after,
      );
      const ids = rows.map(({ id }) => id);
      await this.#indices.write(generation, siteId, fed, this.#pages.read(siteId, ids, true));
      after = ids[PAGES_AT_ONCE - 1];
    }
  }

  /** A site whose pages are refused keeps no other waiting. */
  async #catchUp(index: Index, upTo: number, inTurn: boolean): Promise<Fed> {
    const behind = new Map<number, number>();
    let failure: unknown;
    for (const backlog of await backlogs(this.#sql, index, upTo, this.holder)) {
      const skipped = inTurn && backlog.taken;
      const reached = skipped
        ? undefined
        : await this.#feedSite(index.generation, backlog, inTurn).catch((error: unknown) => {
            failure ??= error;
          });
      if (reached !== backlog.last) behind.set(backlog.siteId, reached ?? backlog.first - 1);
    }
    // Changes may have been trimmed from under us.
    if (index.fed < (await trimmedChange(this.#sql))) return () => index.fed;
    const fed = Math.min(upTo, ...behind.values());
    if (fed > index.fed) await advanceAll(this.#sql, index.generation, fed);
    if (failure) throw failure;
    return (siteId) => (siteId === undefined ? fed : (behind.get(siteId) ?? upTo));
  }

  /** Gives the change that it came to. */
  async #feedSite(generation: number, { siteId, first, last }: Backlog, inTurn: boolean): Promise<number> {
    let fed = first - 1;
    while (fed < last && (!inTurn || (await takeTurn(this.#sql, siteId, this.holder)))) {
      this.#signal.throwIfAborted();
      const changes = await this.#sql.all<{ sequence: number; id: number }>(
        `SELECT sequence, id FROM changes WHERE site_id = ? AND sequence > ? AND sequence <= ?
         ORDER BY sequence LIMIT ${PAGES_AT_ONCE}`,
        siteId,
        fed,
        last,
      );
      const ids = unique(changes.map(({ id }) => id));
      await this.#indices.write(generation, siteId, last, this.#pages.read(siteId, ids));
      await this.#indices.refresh(generation);
      fed = changes.at(-1)?.sequence ?? last;
      await advanceSite(this.#sql, generation, siteId, fed);
    }
    return fed;
  }
}
