import { createRequire } from "node:module";
import type Database from "better-sqlite3";
import { MIGRATIONS, newerFormat } from "./migrations.js";
import { inPackingOrder, PAGE_BYTES } from "./page-packing.js";
import type { Sql, SqlValue, Statement } from "./sql.js";

export type Connection = Database.Database;

export function connect(path: string, options: Database.Options = {}): Connection {
  const Sqlite: typeof Database = createRequire(import.meta.url)("better-sqlite3");
  return new Sqlite(path, { timeout: 60_000, ...options });
}

/** How many migrations the database has taken. Throws, having written nothing, if that is more than we know. */
export function schemaVersion(db: Connection): number {
  const version = db.pragma("user_version", { simple: true }) as number;
  if (version > MIGRATIONS.length) throw newerFormat(db.name, version, MIGRATIONS.length);
  return version;
}

export function migrate(db: Connection): void {
  if (schemaVersion(db) === MIGRATIONS.length) return;
  db.pragma(`page_size = ${PAGE_BYTES}`);
  db.pragma("auto_vacuum = INCREMENTAL");
  db.pragma("journal_mode = WAL");
  db.transaction(() => {
    // Read again under the write lock: another process may have migrated meanwhile.
    for (const step of MIGRATIONS.slice(schemaVersion(db))) db.exec(step);
    db.pragma(`user_version = ${MIGRATIONS.length}`);
  }).immediate();
}

/** Prepares each statement once, forgetting them all when there are too many. */
export function statementCache(db: Connection): (sql: string) => Database.Statement {
  const prepared = new Map<string, Database.Statement>();
  return (sql) => {
    let found = prepared.get(sql);
    if (!found) {
      if (prepared.size >= 500) prepared.clear();
      found = db.prepare(sql);
      prepared.set(sql, found);
    }
    return found;
  };
}

export function transactor(db: Connection): (statements: Statement[]) => void {
  const prepare = statementCache(db);
  return db.transaction((statements: Statement[]) => {
    for (const { sql, rows, orFail, bulky } of statements) {
      const prepared = rows.length > 0 ? prepare(sql) : null;
      for (const row of bulky ? inPackingOrder(rows) : rows) {
        if (prepared?.run(row).changes === 0 && orFail) throw new Error(orFail);
      }
    }
  }).immediate;
}

/** An empty database that spills to a nameless temporary file, and is gone when it is closed or its process dies. */
export function scratchDatabase(): Pick<Sql, "all" | "write" | "close"> {
  const db = connect("");
  migrate(db);
  const prepare = statementCache(db);
  const transact = transactor(db);
  return {
    all: async <Row>(sql: string, ...params: SqlValue[]) => prepare(sql).all(params) as Row[],
    write: async (statements) => transact(statements),
    close: async () => void db.close(),
  };
}
