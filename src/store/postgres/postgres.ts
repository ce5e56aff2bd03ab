import pg from "pg";
import { messageOf } from "../../errors.js";
import { MIGRATIONS, newerFormat } from "../migrations.js";
import type { Sql, SqlValue, Statement } from "../sql.js";
import { type Query, toQueries, toQuery, translateSchema } from "./dialect.js";

const SCHEMA = "freshdex";
/** A frozen process loses its open transaction, and the locks in it, well before its lease runs out. */
const FROZEN_TRANSACTION_MS = 10_000;
const NUMERIC_TYPES: number[] = [pg.types.builtins.INT8, pg.types.builtins.NUMERIC];

/** What only a fleet needs. Like the shared steps, a released one is never edited. */
const FLEET_MIGRATIONS: readonly string[] = [
  `CREATE TABLE leases (
     site_id BIGINT PRIMARY KEY, token BIGINT NOT NULL, holder TEXT NOT NULL,
     until TIMESTAMPTZ NOT NULL, stop BOOLEAN NOT NULL
   );`,
];

export class Postgres implements Sql {
  readonly dialect = "postgres";
  readonly pool: pg.Pool;
  /** The server and database, without credentials. */
  readonly name: string;

  constructor(url: string) {
    const { host, pathname } = new URL(url);
    this.name = `PostgreSQL at ${host}${pathname}`;
    this.pool = new pg.Pool({
      connectionString: url,
      application_name: "freshdex",
      options: `-c search_path=${SCHEMA} -c jit=off`,
      idle_in_transaction_session_timeout: FROZEN_TRANSACTION_MS,
      connectionTimeoutMillis: 10_000,
      keepAlive: true,
      max: 12,
      types: {
        getTypeParser: (type: number, format?: "text" | "binary") =>
          NUMERIC_TYPES.includes(type) ? Number : pg.types.getTypeParser(type, format),
      },
    });
    // A connection that breaks fails the query that is on it, and the pool opens another. Unheard, it ends the process.
    this.pool.on("error", messageOf).on("connect", (client) => client.on("error", messageOf));
  }

  /** Brings the tables up to date. `indexSteps` are the search engine's. A newer format is refused untouched. */
  async migrate(indexSteps: readonly string[]): Promise<void> {
    const tracks = { store: MIGRATIONS.map(translateSchema), fleet: FLEET_MIGRATIONS, index: indexSteps };
    const pending = async (client: pg.PoolClient): Promise<[string, readonly string[], number][]> => {
      const exists = (await client.query("SELECT to_regclass('versions') AS found")).rows[0].found;
      const rows: { track: string; steps: number }[] = exists
        ? (await client.query("SELECT * FROM versions")).rows
        : [];
      return Object.entries(tracks).flatMap(([track, steps]): [string, readonly string[], number][] => {
        const taken = rows.find((row) => row.track === track)?.steps ?? 0;
        if (taken > steps.length) throw newerFormat(this.name, taken, steps.length);
        return taken < steps.length ? [[track, steps, taken]] : [];
      });
    };
    await this.#transaction("open", async (client) => {
      if ((await pending(client)).length === 0) return;
      await client.query(`SELECT pg_advisory_xact_lock(hashtext('freshdex migration'));
        CREATE SCHEMA IF NOT EXISTS ${SCHEMA};
        CREATE TABLE IF NOT EXISTS versions (track TEXT PRIMARY KEY, steps INT NOT NULL)`);
      for (const [track, steps, taken] of await pending(client)) {
        for (const step of steps.slice(taken)) await client.query(step);
        await client.query("INSERT INTO versions VALUES ($1, $2) ON CONFLICT (track) DO UPDATE SET steps = $2", [
          track,
          steps.length,
        ]);
      }
    });
  }

  all<Row>(sql: string, ...params: SqlValue[]): Promise<Row[]> {
    return this.#read(toQuery(sql, params));
  }

  tuples(sql: string, ...params: SqlValue[]): Promise<SqlValue[][]> {
    return this.#read({ ...toQuery(sql, params), rowMode: "array" });
  }

  async #read<Row>(query: Query & { rowMode?: "array" }): Promise<Row[]> {
    try {
      return (await this.pool.query(query)).rows;
    } catch (error) {
      throw this.#failure("read from", error);
    }
  }

  write(statements: Statement[]): Promise<void> {
    // Rendered before anything is awaited, since the caller may reuse what it passed.
    const steps = statements.flatMap((statement) =>
      toQueries(statement).map((query) => ({ query, orFail: statement.orFail })),
    );
    return this.#transaction("write to", async (client) => {
      for (const { query, orFail } of steps) {
        if ((await client.query(query)).rowCount === 0 && orFail) throw new Error(orFail);
      }
    });
  }

  async sitesVersion(): Promise<string> {
    // Every write to a row gives it a new xmin.
    const [row] = await this.all<{ version: string }>(
      "SELECT md5(coalesce(string_agg(xmin::text, ',' ORDER BY id), '')) AS version FROM sites",
    );
    return row?.version ?? "";
  }

  async tidy(): Promise<void> {
    // Autovacuum frees the space, but planning should not wait for it after a first crawl.
    await this.all("ANALYZE (SKIP_LOCKED) urls, documents, document_parts").catch(messageOf);
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  async #transaction(verb: string, work: (client: pg.PoolClient) => Promise<void>): Promise<void> {
    let client: pg.PoolClient | undefined;
    try {
      client = await this.pool.connect();
      await client.query("BEGIN");
      await work(client);
      await client.query("COMMIT");
      client.release();
    } catch (error) {
      // Closing the connection rolls back, whatever state it is in.
      client?.release(true);
      throw this.#failure(verb, error);
    }
  }

  #failure(verb: string, error: unknown): Error {
    return new Error(`cannot ${verb} ${this.name}: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`);
  }
}
