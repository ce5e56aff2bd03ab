export type SqlValue = string | number | Uint8Array | null;

/** One statement, run once for each row of parameters. */
export interface Statement {
  sql: string;
  rows: SqlValue[][];
  /** Rolls the transaction back with this message when the statement changes nothing. */
  orFail?: string;
  /** Its rows are large and their order means nothing, so the database may take them in the one that wastes least. */
  bulky?: boolean;
}

export function statement(sql: string, ...params: SqlValue[]): Statement {
  return { sql, rows: [params] };
}

/** An INSERT that replaces the row with the same key, in words that both databases take. */
export function upsert(table: string, key: string[], others: string[]): string {
  const columns = [...key, ...others];
  return `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})
    ON CONFLICT (${key}) DO UPDATE SET ${others.map((column) => `${column} = excluded.${column}`)}`;
}

/** The narrow door to the database. Reads see every write that has resolved. */
export interface Sql {
  readonly dialect: "sqlite" | "postgres";
  all<Row>(sql: string, ...params: SqlValue[]): Promise<Row[]>;
  /** Like `all`, with each row as a list of values: much the faster for many wide rows. */
  tuples(sql: string, ...params: SqlValue[]): Promise<SqlValue[][]>;
  /** One transaction. An urgent one goes ahead of those still waiting. Byte arrays are handed over, not lent. */
  write(statements: Statement[], options?: { urgent?: boolean }): Promise<void>;
  /** A write is about to come. */
  warm?(): void;
  /** Changes whenever the `sites` table may have, by this process or another. */
  sitesVersion(): Promise<string>;
  /** Gives freed space back, and with it the last traces of erased text. */
  tidy(): Promise<void>;
  close(): Promise<void>;
}
