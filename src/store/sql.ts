export type SqlValue = string | number | Uint8Array | null;

/** One statement, run once for each row of parameters. */
export interface Statement {
  sql: string;
  rows: SqlValue[][];
  /** Rolls the transaction back with this message when the statement changes nothing. */
  orFail?: string;
}

export function statement(sql: string, ...params: SqlValue[]): Statement {
  return { sql, rows: [params] };
}

/** The narrow door to the database. Reads see every write that has resolved. */
export interface Sql {
  all<Row>(sql: string, ...params: SqlValue[]): Promise<Row[]>;
  /** One transaction. An urgent one goes ahead of those still waiting. Byte arrays are handed over, not lent. */
  write(statements: Statement[], options?: { urgent?: boolean }): Promise<void>;
  /** Gives freed space back, and with it the last traces of erased text. */
  tidy(): Promise<void>;
  close(): Promise<void>;
}
