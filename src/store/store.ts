import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { DrySession } from "./dry-session.js";
import { type LockAttempt, lockHolder, takeLock } from "./file-lock.js";
import { deleteSiteLinks } from "./links.js";
import { logRemovalOfAll } from "./logs.js";
import type { IndexWriter, Session } from "./session.js";
import { describeSite, findSite, insertSite, type SiteDescription, type StoredSite } from "./sites.js";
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
const TABLES_BY_SITE = [
  "urls",
  "bodies",
  "link_texts",
  "documents",
  "document_parts",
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
  readonly #folder: string;

  constructor(sql: Sql, index: IndexWriter, folder: string) {
    this.sql = sql;
    this.#index = index;
    this.#folder = folder;
  }

  /** Creates the site on first use, takes its lock, and only then saves its description. */
  async begin(description: SiteDescription, { mode, brief = false }: Purpose, now: number): Promise<Opening> {
    const { name } = description.settings;
    if (!brief && !(await findSite(this.sql, name))) await this.sql.write([insertSite(description)]);
    const { id } = await this.#existing(name);
    const lock = await this.#lock(id, holderName(brief ? BRIEF_WORK : `a ${mode} run`, now), !brief);
    if ("heldBy" in lock) return lock;
    try {
      const opening = [
        describeSite(id, description),
        statement(
          "INSERT INTO runs (site_id, token, mode, started_at) SELECT id, lock_token, ?, ? FROM sites WHERE id = ?",
          mode,
          now,
          id,
        ),
        ...this.#index.create(id),
      ];
      const newToken = statement("UPDATE sites SET lock_token = lock_token + 1 WHERE id = ?", id);
      await this.sql.write([newToken, ...(brief ? [] : opening)], { urgent: brief });
      return { session: new SqlSession(this.sql, await this.#existing(name), this.#index, lock.release) };
    } catch (error) {
      lock.release();
      throw error;
    }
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
    return lockHolder(this.#lockPath(siteId));
  }

  /** Erases a site. Gives the holder instead, if a run has it. */
  async delete(siteId: number, now: number): Promise<string | null> {
    const lock = await this.#lock(siteId, holderName("its deletion", now), true);
    if ("heldBy" in lock) return lock.heldBy;
    try {
      await this.sql.write([
        ...this.#index.drop(siteId),
        deleteSiteLinks(siteId),
        logRemovalOfAll(siteId, now),
        ...TABLES_BY_SITE.map((table) => statement(`DELETE FROM ${table} WHERE site_id = ?`, siteId)),
        statement("DELETE FROM sites WHERE id = ?", siteId),
      ]);
      await this.sql.tidy();
      return null;
    } finally {
      lock.release();
    }
  }

  /** Changes a site's stored settings, for its next run. */
  describe(siteId: number, description: SiteDescription): Promise<void> {
    return this.sql.write([describeSite(siteId, description)]);
  }

  async #lock(siteId: number, holder: string, patient: boolean): Promise<LockAttempt> {
    for (const deadline = performance.now() + PATIENCE_MS; ; await setTimeout(5)) {
      const lock = takeLock(this.#lockPath(siteId), holder);
      if (!("heldBy" in lock && lock.heldBy.startsWith(BRIEF_WORK) && patient && performance.now() < deadline))
        return lock;
    }
  }

  async #existing(name: string): Promise<StoredSite> {
    const site = await findSite(this.sql, name);
    if (!site) throw new Error(`the site ${name} has been deleted`);
    return site;
  }

  #lockPath(siteId: number): string {
    return join(this.#folder, "locks", String(siteId));
  }
}

function holderName(work: string, now: number): string {
  return `${work} by process ${process.pid} on ${hostname()}, started ${new Date(now).toISOString()}`;
}
