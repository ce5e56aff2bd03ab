// A lock that the operating system holds, through SQLite's own file locking, and so releases when its process dies.
// Unlike a stored process id, it is right across containers and after a reboot.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Lease, Locks } from "./locks.js";
import { type Sql, statement } from "./sql.js";
import { type Connection, connect } from "./sqlite-file.js";

/** Long enough to outlast a process that only looks whether the lock is taken. */
const PATIENCE_MS = 10;

function begin(path: string, command: string, timeout: number): Connection | null {
  const db = connect(path, { timeout });
  try {
    db.exec(command);
    return db;
  } catch (error) {
    db.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return null;
    throw error;
  }
}

function holderOf(path: string): string {
  return (existsSync(`${path}.holder`) && readFileSync(`${path}.holder`, "utf8")) || "another process";
}

export class FileLocks implements Locks {
  readonly #sql: Sql;
  readonly #folder: string;

  constructor(sql: Sql, folder: string) {
    this.#sql = sql;
    this.#folder = folder;
  }

  async take(siteId: number, holder: string): Promise<Lease | { heldBy: string }> {
    const path = join(this.#folder, String(siteId));
    mkdirSync(this.#folder, { recursive: true });
    const db = begin(path, "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE", PATIENCE_MS);
    if (!db) return { heldBy: holderOf(path) };
    try {
      writeFileSync(`${path}.holder`, holder);
    } catch {
      // The name is a courtesy. On a full disk the write below reports the cause.
    }
    try {
      await this.#sql.write([statement("UPDATE sites SET lock_token = lock_token + 1 WHERE id = ?", siteId)], {
        urgent: true,
      });
      const [site] = await this.#sql.all<{ token: number }>(
        "SELECT lock_token AS token FROM sites WHERE id = ?",
        siteId,
      );
      return { token: site?.token ?? 0, signal: new AbortController().signal, release: async () => void db.close() };
    } catch (error) {
      db.close();
      throw error;
    }
  }

  async holder(siteId: number): Promise<string | null> {
    const path = join(this.#folder, String(siteId));
    return !existsSync(path) || begin(path, "PRAGMA schema_version", 0)?.close() ? null : holderOf(path);
  }

  async askToStop(): Promise<boolean> {
    return false;
  }
}
