import { hostname } from "node:os";
import { setTimeout } from "node:timers/promises";
import { DrySession } from "./dry-session.js";
import { deleteSiteLinks } from "./links.js";
import type { Lease, Locks } from "./locks.js";
import { logRemovalOfAll, takeTurnAtLog } from "./logs.js";
import type { IndexWriter, Session } from "./session.js";
import { describeSite, fence, findSite, insertSite, type SiteDescription, type StoredSite } from "./sites.js";
import { type Sql, statement } from "./sql.js";
import { SqlSession } from "./sql-session.js";

export type Opening = { session: Session } | { heldBy: string };

export interface Purpose {
  mode: string;
  /** Taking notifications: it is not logged as a run, and a run that wants the site waits for it. */
  brief?: boolean;
}

const BRIEF_WORK = "notifications";
const PATIENCE_MS = 30_000;
export const TABLES_BY_SITE = [
  "urls",
  "bodies",
  "link_texts",
  "documents",
  "document_parts",
  "edits",
  "notifications",
  "runs",
  "errors",
  "keys",
  "analytics",
];

/** Hands out a site's store to one run at a time. */
export class Store {
  readonly sql: Sql;
  readonly #index: IndexWriter;
  readonly #locks: Locks;

  constructor(sql: Sql, index: IndexWriter, locks: Locks) {
    this.sql = sql;
    this.#index = index;
    this.#locks = locks;
  }

  /** Creates the site on first use, takes its lock, and only then saves its description. */
  async begin(description: SiteDescription, { mode, brief = false }: Purpose, now: number): Promise<Opening> {
    const { name } = description.settings;
    const { id } = await (brief ? this.#existing(name) : this.#created(description));
    const lease = await this.lock(id, brief ? BRIEF_WORK : `a ${mode} run`, now);
    if ("heldBy" in lease) return lease;
    try {
      const logRun = statement(
        "INSERT INTO runs (site_id, token, mode, started_at) VALUES (?, ?, ?, ?)",
        id,
        lease.token,
        mode,
        now,
      );
      if (!brief)
        await this.sql.write([
          fence(id, lease.token),
          describeSite(id, description),
          logRun,
          ...this.#index.create(id),
        ]);
      return { session: new SqlSession(this.sql, await this.#existing(name), this.#index, lease) };
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  /** Stores a site's description for a run that another process is to make. */
  async ensure(description: SiteDescription): Promise<StoredSite> {
    const site = await this.#created(description);
    await this.describe(site.id, description);
    return site;
  }

  /** Writes nothing and takes no lock, but does not start while another run would change the store under it. */
  async beginDry(description: SiteDescription): Promise<Opening> {
    const { name } = description.settings;
    const found = await findSite(this.sql, name);
    const heldBy = found && (await this.holder(found.id));
    if (heldBy && !heldBy.startsWith(BRIEF_WORK)) return { heldBy };
    const blank = { id: 0, name, memory: {}, private: false, lockToken: 0, indexVersion: 0, pages: 0, churn: 0 };
    return { session: new DrySession(this.sql, found ?? { ...description, ...blank }) };
  }

  /** Who is running on the site, or null. */
  async holder(siteId: number): Promise<string | null> {
    return this.#locks.holder(siteId);
  }

  /** Resolves once all that is committed, of the site or of all, can be searched, or with why it cannot be yet. */
  async searchable(siteId?: number): Promise<string | null> {
    return (await this.#index.searchable?.(siteId)) ?? null;
  }

  askToStop(siteId: number): Promise<boolean> {
    return this.#locks.askToStop(siteId);
  }

  /** Erases a site. Gives the holder instead, if a run has it. */
  async delete(siteId: number, now: number): Promise<string | null> {
    const lock = await this.lock(siteId, "its deletion", now);
    if ("heldBy" in lock) return lock.heldBy;
    try {
      await this.sql.write([
        ...this.#index.drop(siteId),
        deleteSiteLinks(this.sql, siteId),
        ...takeTurnAtLog(this.sql),
        logRemovalOfAll(siteId, now),
        ...TABLES_BY_SITE.map((table) => statement(`DELETE FROM ${table} WHERE site_id = ?`, siteId)),
        statement("DELETE FROM sites WHERE id = ?", siteId),
      ]);
      await Promise.all([this.sql.tidy(), this.searchable(siteId)]);
      return null;
    } finally {
      await lock.release();
    }
  }

  /** Changes a site's stored settings, for its next run. */
  describe(siteId: number, description: SiteDescription): Promise<void> {
    return this.sql.write([describeSite(siteId, description)]);
  }

  /** Waits for brief work to end, unless this is brief work too. */
  async lock(siteId: number, work: string, now: number): Promise<Lease | { heldBy: string }> {
    const holder = `${work} by process ${process.pid} on ${hostname()}, started ${new Date(now).toISOString()}`;
    for (const deadline = performance.now() + (work === BRIEF_WORK ? 0 : PATIENCE_MS); ; await setTimeout(5)) {
      const lease = await this.#locks.take(siteId, holder);
      if (!("heldBy" in lease) || !lease.heldBy.startsWith(BRIEF_WORK) || performance.now() >= deadline) return lease;
    }
  }

  async #created(description: SiteDescription): Promise<StoredSite> {
    const { name } = description.settings;
    if (!(await findSite(this.sql, name))) await this.sql.write([insertSite(description)]);
    return this.#existing(name);
  }

  async #existing(name: string): Promise<StoredSite> {
    const site = await findSite(this.sql, name);
    if (!site) throw new Error(`the site ${name} has been deleted`);
    return site;
  }
}
