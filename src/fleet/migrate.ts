// Copies an embedded store into the fleet's database, table by table.
import { UsageError } from "../errors.js";
import { unpackIds } from "../freshness/packed-ids.js";
import { putLinkTargets } from "../store/links.js";
import type { Lease } from "../store/locks.js";
import { type Sql, type SqlValue, statement } from "../store/sql.js";
import { type Store, TABLES_BY_SITE } from "../store/store.js";

type Row = Record<string, SqlValue>;

/** `sites` comes last: until it is there, the fleet sees nothing, and an interrupted copy can simply begin again. */
const TABLES = [...TABLES_BY_SITE, "changes", "marks", "sites"];
const ROWS_AT_ONCE = 200;

async function copyTable(from: Sql, to: Sql, table: string): Promise<void> {
  const limit = table === "sites" ? -1 : ROWS_AT_ONCE;
  const [{ sql: definition = "" } = {}] = await from.all<{ sql: string }>(
    "SELECT sql FROM sqlite_schema WHERE name = ?",
    table,
  );
  const hasRowid = !definition.includes("WITHOUT ROWID");
  const select = hasRowid
    ? `SELECT rowid AS _at, * FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ${limit}`
    : `SELECT * FROM ${table} LIMIT ${limit} OFFSET ?`;
  for (let position = 0; ; ) {
    const rows = await from.all<Row>(select, position);
    const last = rows.at(-1);
    if (!last) return;
    position = hasRowid ? Number(last._at) : position + rows.length;
    const columns = Object.keys(last).filter((column) => column !== "_at");
    const insert = `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?").join(", ")})`;
    const links = rows.flatMap(({ site_id, id, links: packed }) =>
      table === "urls" && packed
        ? [putLinkTargets(to, Number(site_id), [{ id: Number(id), targets: unpackIds(String(packed)) }])]
        : [],
    );
    await to.write([
      { sql: insert, rows: rows.map((row) => columns.map((column) => row[column] ?? null)) },
      ...(links[0] ? [{ sql: links[0].sql, rows: links.flatMap((each) => each.rows) }] : []),
    ]);
  }
}

/** Keeps every site's lock meanwhile, so that what is copied is of one moment. The embedded store stays as it is. */
export async function copyStore(embedded: Store, to: Sql): Promise<void> {
  const sites = await embedded.sql.all<{ id: number; name: string }>("SELECT id, name FROM sites");
  if (sites.length === 0) throw new UsageError("--data: this folder holds no site. Name the one to move.");
  if ((await to.all("SELECT 1 FROM sites LIMIT 1")).length > 0) {
    throw new UsageError("database: it already has sites. Migrate into an empty one, before any worker starts.");
  }
  const leases: Lease[] = [];
  try {
    for (const { id, name } of sites) {
      const lease = await embedded.lock(id, "a migration", Date.now());
      if ("heldBy" in lease) throw new Error(`${name} is busy with ${lease.heldBy}. Stop that first.`);
      leases.push(lease);
    }
    await to.write([statement(`TRUNCATE ${TABLES}, link_targets, leases`)]);
    for (const table of TABLES) await copyTable(embedded.sql, to, table);
    for (const [table, column] of [
      ["sites", "id"],
      ["changes", "sequence"],
      ["errors", "sequence"],
    ] as const) {
      const [{ seq = 0 } = {}] = await embedded.sql.all<{ seq: number }>(
        "SELECT seq FROM sqlite_sequence WHERE name = ?",
        table,
      );
      await to.all("SELECT setval(pg_get_serial_sequence(?, ?), ?, false)", table, column, seq + 1);
    }
    await to.tidy();
  } finally {
    await Promise.all(leases.map((lease) => lease.release()));
  }
}
