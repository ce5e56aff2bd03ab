import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../errors.js";
import { Fts5Engine } from "../search/fts5.js";
import { FileLocks } from "../store/file-lock.js";
import { Sqlite } from "../store/sqlite.js";
import { Store } from "../store/store.js";
import type { Backing } from "./backing.js";

export function databaseIn(folder: string): string {
  return join(resolve(folder), "freshdex.db");
}

/** SQLite and FTS5, in a data folder that the first write creates. */
export function openEmbedded(folder: string): Backing {
  if (folder.trim() === "" || (existsSync(folder) && !statSync(folder).isDirectory())) {
    throw new UsageError(`--data: ${JSON.stringify(folder)} is not a folder. Name a folder, new or existing.`);
  }
  const sql = new Sqlite(databaseIn(folder));
  const engine = new Fts5Engine(sql);
  return {
    store: new Store(sql, engine, new FileLocks(sql, join(resolve(folder), "locks"))),
    engine,
    close: () => sql.close(),
  };
}
